"""Serves the storefront's pages and its backend.

The backend acts with the secret key and asks for none, so only the storefront's own pages may use it.
"""

from pathlib import Path
from zlib import crc32

from fastapi import APIRouter, Depends, HTTPException, Request

from whyso.errors import shown
from whyso.settings import Settings
from whyso.web.app import WebService
from whyso_demo.sample.pictures import pictures
from whyso_demo.storefront import catalogue, customers, orders
from whyso_demo.storefront.client import WhysoClient
from whyso_explain.api.static import application, file_routes, page_headers

_FOLDER = Path(__file__).with_name("shop")
_PAGES = ("/", "/browse", "/item", "/cart", "/orders", "/revenue")
HOSTS = ("127.0.0.1", "localhost")


def storefront(settings: Settings) -> WebService:
    assert settings.access.secret_key, "the supervisor always gives one"
    key = settings.access.secret_key.get_secret_value()
    data_id = crc32(bytes(settings.service.data))

    async def connect(request: Request) -> None:
        request.state.whyso = WhysoClient(request.app, key)
        request.state.data_id = data_id

    files = {f"/shop/pictures/{item_id}.svg": svg.encode for item_id, svg in pictures().items()}
    router = APIRouter(dependencies=[Depends(on_loopback)], include_in_schema=False)
    # An imported catalogue's pictures are on its own hosts.
    headers = page_headers(images="'self' https:")
    router.include_router(file_routes({**application(_FOLDER, _PAGES), **files}, headers))
    needs = [Depends(from_own_pages), Depends(connect)]
    for routes in (catalogue.router, orders.router, customers.router):
        router.include_router(routes, prefix="/shop", dependencies=needs)
    return WebService("storefront", router, lambda: None)


def own_origins(port: int) -> list[str]:
    return [f"http://{host}:{port}" for host in HOSTS]


async def on_loopback(request: Request) -> None:
    """Refuses any other `Host`, such as a name that someone else's DNS points at this machine."""
    host = request.headers.get("host", "")
    if host.partition(":")[0].lower() not in HOSTS:
        raise HTTPException(403, f"the host is {shown(host)}: open the demo at {' or '.join(HOSTS)}")


async def from_own_pages(request: Request) -> None:
    """Refuses a request that another site's page made."""
    own = f"http://{request.headers.get('host')}"
    site = request.headers.get("sec-fetch-site", "none")
    if request.headers.get("origin", own) != own or site not in ("same-origin", "none"):
        raise HTTPException(403, "the demo's backend answers only its own pages: other sites use /v1")
