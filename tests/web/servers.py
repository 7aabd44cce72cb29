"""What the browser visits: the real `whyso demo`, and a shop on another origin."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import guess_type
from threading import Thread

from tests.support.servers import Up
from tests.support.site import eventually


class Demo(Up):
    """`whyso demo`, which is given no data folder unless `on_data`."""

    def __init__(self, folder, *options, on_data=False, **variables):
        super().__init__(folder, *options, command="demo", **variables)
        if not on_data:
            self.command = [part for part in self.command if part not in ("--data", str(self.data))]

    def start(self):
        super().start()
        eventually(lambda: "is serving" in self.output.read_text() or self.process.poll() is not None, 300)
        assert self.process.poll() is None, self.output.read_text()


class Shop(ThreadingHTTPServer):
    """Serves `pages`, by path, under a policy that allows only what the widget's manual asks for."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Pages)
        self.url = f"http://localhost:{self.server_port}"
        self.whyso, self.pages, self.is_strict = "", {}, True

    def publish(self, body, path="/", script='async type="module"'):
        self.pages[path] = f"""<!doctype html><html lang="en"><meta charset="utf-8"><title>Shop</title>
            <meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/shop.css">
            <script {script} src="{self.whyso}/widget.js"></script><main><h1>Shop</h1>{body}</main>"""
        return self.url + path


class _Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        whyso = self.server.whyso
        self.send_response(200)
        self.send_header("Content-Type", guess_type(self.path)[0] or "text/html")
        if self.server.is_strict:
            self.send_header(
                "Content-Security-Policy",
                f"default-src 'self'; script-src {whyso}; connect-src 'self' {whyso}; "
                "require-trusted-types-for 'script'",
            )
        self.end_headers()
        self.wfile.write(self.server.pages.get(self.path, "").encode())

    def do_POST(self):
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def other_origin():
    with Shop() as shop:
        Thread(target=shop.serve_forever).start()
        try:
            yield shop
        finally:
            shop.shutdown()
