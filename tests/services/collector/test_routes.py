"""Every route that the application has, called with every credential and with none."""

import re

import pytest
from fastapi.routing import iter_route_contexts

from tests.services.collector.callers import WRITE_KEY, call, token_for
from tests.support.application import COLLECTOR, EXPLAIN, SETTINGS
from tests.support.events import click
from tests.support.site import KEY
from whyso.settings import Access
from whyso.web.app import make_app
from whyso.web.credentials import Keyring, Role
from whyso.web.openapi import admitted

OPEN = re.compile(r"/(|healthz|readyz|openapi\.json|widget\.js|console|(widget|console)/[\w.-]+)")
"""The routes that need no credential: probes, and files that hold no site's data."""
READERS, SENDERS, VIEWERS = ({Role.OWNER, role} for role in (Role.USER, Role.WRITER, Role.VIEWER))
SIGNED = ("/v1/webhooks/shopify", "/v1/webhooks/woocommerce")
"""The routes that take a platform's signature, and no credential in its place."""
NOT_THE_OWNERS_ALONE = {
    **{path: set() for path in SIGNED},
    "/v1/events": SENDERS | READERS,
    "/v1/tokens": READERS | {Role.NOBODY},
    **{f"/v1/{read}": READERS for read in ("recommendations", "explanations", "profile")},
    "/v1/cases": READERS | VIEWERS,
    **{f"/v1/{read}": VIEWERS for read in ("reviews", "console/items", "console/item")},
    **{f"/v1/reports/{name}": VIEWERS for name in ("placements", "experiment", "complaints")},
    **{f"/v1/{call}": SENDERS for call in ("batch", "track", "identify", "alias", "page", "screen", "group")},
}
APP = make_app([COLLECTOR, EXPLAIN], SETTINGS)
ROUTES = {
    (method, route.path): route for route in iter_route_contexts(APP.routes) for method in route.methods
}


def allowed(path):
    return set(Role) if OPEN.fullmatch(path) else NOT_THE_OWNERS_ALONE.get(path, {Role.OWNER})


def test_every_route_declares_who_may_call_it():
    assert {path for _, path in ROUTES} >= NOT_THE_OWNERS_ALONE.keys()
    for (_, path), route in ROUTES.items():
        # /metrics has a key of its own, and is open where it has a private port.
        if not OPEN.fullmatch(path) and path != "/metrics":
            assert set(admitted(route)) == allowed(path), f"give {path} a parameter such as `_: Owner`"


@pytest.mark.parametrize("role", Role)
def test_every_route_admits_its_own_callers_and_no_others(shop, role):
    credential = {
        Role.OWNER: KEY,
        Role.WRITER: WRITE_KEY,
        Role.USER: token_for(shop, "anon:u"),
        Role.VIEWER: Keyring(Access(secret_key=KEY)).viewer_key,
    }.get(role)
    for method, path in ROUTES:
        status = call(shop, credential, method, path).status_code
        if role in allowed(path):
            assert status not in (401, 403, 405) and status < 500, (method, path)
        else:
            is_stranger = role is Role.NOBODY or path in ("/metrics", *SIGNED)
            assert status == (401 if is_stranger else 403), (method, path)


def test_no_route_parses_the_body_of_a_stranger(shop):
    for method, path in ROUTES:
        if method == "POST" and path != "/v1/tokens":
            answer = call(shop, None, method, path, {"Content-Type": "application/json"}, content=b"[[],[")
            assert answer.status_code == 401, path


def test_a_wrong_credential_opens_no_route(shop):
    for method, path in ROUTES:
        if not OPEN.fullmatch(path) and path not in SIGNED:
            answer = call(shop, KEY[:-1], method, path)
            assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer"), (method, path)


@pytest.mark.parametrize("path", ["/v1/recommendations", "/v1/explanations", "/v1/profile"])
def test_a_token_reads_its_own_user_and_no_other(shop, path):
    token, options = token_for(shop, "one"), {"item_id": "a"} if path == "/v1/explanations" else {}
    shop.send(click("two", "a"))
    for method, place in (("GET", "params"), ("POST", "json")):
        if (method, path) in ROUTES:
            for user_id, status in (("one", 200), ("two", 403), ("ONE", 403), ("one ", 403)):
                answer = call(shop, token, method, path, **{place: {"user_id": user_id, **options}})
                assert answer.status_code == status, (method, user_id)
    assert call(shop, token, "GET", path, params={"user_id": ["one", "two"], **options}).status_code == 403
