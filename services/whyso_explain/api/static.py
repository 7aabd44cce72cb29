"""Serves the widget's and the console's files."""

import gzip
from collections.abc import Awaitable, Callable, Mapping
from functools import cache, partial
from hashlib import blake2b
from pathlib import Path, PurePosixPath

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from whyso_web import FOLDER
from whyso_web.bundling import bundle

Contents = Mapping[str, Callable[[], bytes]]
"""What is served at each path. It is read at the first request."""

_TYPES = {"": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src {images}; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
# Any site may load the widget's code. What it can then ask for is up to the `origins` setting.
_WIDGET_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Cache-Control": "public, max-age=600, stale-while-revalidate=86400",
}


def page_headers(images: str = "'self'") -> dict[str, str]:
    """For Whyso's own pages: nothing inline, nothing from other hosts, and no markup made from text."""
    return {
        "Content-Security-Policy": _POLICY.format(images=images),
        "Referrer-Policy": "same-origin",
        "Cache-Control": "no-cache",
    }


def application(folder: Path, pages: tuple[str, ...]) -> Contents:
    """A folder's `index.html` at each of the pages, its `main.js` bundled, and its styles and pictures."""
    files = _by_path(folder)
    script = f"/{folder.name}/main.js"
    return {
        **dict.fromkeys(pages, (folder / "index.html").read_bytes),
        **{path: file.read_bytes for path, file in files.items() if file.suffix in (".css", ".svg")},
        script: partial(_bundled, script, files),
    }


def file_routes(contents: Contents, headers: Mapping[str, str]) -> APIRouter:
    """Makes one route for each file, so that no request's path ever reaches the file system."""
    router = APIRouter(include_in_schema=False)
    for path, read in contents.items():
        send = _sender(read, _TYPES[PurePosixPath(path).suffix], headers)
        router.add_api_route(path, send, methods=["GET", "HEAD"])
    return router


def page_routes() -> APIRouter:
    widget: Contents = {
        "/widget.js": (FOLDER / "widget.js").read_bytes,
        "/widget/elements.js": partial(_bundled, "/widget/elements.js", {}),
    }
    router = APIRouter()
    router.include_router(file_routes(widget, _WIDGET_HEADERS))
    router.include_router(file_routes(application(FOLDER / "console", ("/console",)), page_headers()))
    router.add_api_route("/", lambda: RedirectResponse("console"), include_in_schema=False)
    return router


def _by_path(folder: Path) -> dict[str, Path]:
    return {f"/{folder.name}/{file.name}": file for file in folder.iterdir()}


def _bundled(script: str, files: dict[str, Path]) -> bytes:
    """Bundles a script with the modules that it imports, which may be the widget's or the console's."""
    return bundle(script, files | _by_path(FOLDER / "widget") | _by_path(FOLDER / "console")).encode()


def _sender(
    read: Callable[[], bytes], media_type: str, headers: Mapping[str, str]
) -> Callable[[Request], Awaitable[Response]]:
    @cache
    def prepared() -> tuple[bytes, bytes, str]:
        content = read()
        return content, gzip.compress(content), f'W/"{blake2b(content, digest_size=8).hexdigest()}"'

    async def send(request: Request) -> Response:
        content, compressed, tag = prepared()
        sent = {**headers, "ETag": tag, "Vary": "Accept-Encoding", "X-Content-Type-Options": "nosniff"}
        if tag in request.headers.get("If-None-Match", ""):
            return Response(status_code=304, headers=sent)
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            content = compressed
            sent["Content-Encoding"] = "gzip"
        return Response(content, headers=sent, media_type=media_type)

    return send
