"""A worker's HTTP server for probes. It has its own threads, so it can say that the rest is stuck."""

import socket
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import msgspec
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from whyso.stream.heartbeat import Heartbeat


def serve_health(listener: socket.socket, heartbeat: Heartbeat) -> None:
    """Answers `/healthz`, `/readyz` and `/metrics` for as long as the process lives."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            health = heartbeat.health()
            checks = {"/healthz": health.is_healthy, "/readyz": health.is_ready}
            if path == "/metrics":
                self._answer(200, CONTENT_TYPE_LATEST, generate_latest())
            elif path in checks:
                body = msgspec.json.encode(health._asdict())
                self._answer(200 if checks[path] else 503, "application/json", body)
            else:
                self._answer(404, "text/plain", b"A worker answers /healthz, /readyz and /metrics.\n")

        def _answer(self, status: int, content_type: str, body: bytes) -> None:
            self.send_response_only(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            # A probe that gave up would leave a bare traceback among the log's lines.
            with suppress(ConnectionError):
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            """Logs nothing: probes would drown the log."""

    server = ThreadingHTTPServer(listener.getsockname()[:2], Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = listener.dup()
    Thread(target=server.serve_forever, name="health", daemon=True).start()
