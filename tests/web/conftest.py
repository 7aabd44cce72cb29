from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.support.events import click, item, rated, review
from tests.web.chromium import chromium
from tests.web.looking import HOSTILE, HOSTILE_ID
from tests.web.servers import Demo, other_origin

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def _other_origin():
    with other_origin() as shop:
        yield shop


@pytest.fixture(scope="session")
def demo(tmp_path_factory, _other_origin):
    """The sample, and two items of the brand Mallory whose every text is hostile."""
    variables = {
        "WHYSO_ORIGINS": _other_origin.url,
        "WHYSO_REQUESTS_PER_MINUTE": "100000",
        "WHYSO_TEACHING_CLICKS_PER_DAY": "0",  # so that no test changes another's recommendations
    }
    with Demo(tmp_path_factory.mktemp("demo"), **variables) as demo:
        hostile = {"brand": "Mallory", "material": HOSTILE, "cost": 41.5}
        demo.send(
            item(HOSTILE_ID, label=HOSTILE, url=" JavaScript:hacked=1", image="data:text/html,x", **hostile),
            item("plain", label="Plain" + "x" * 200, url="/plain", **hostile),
            *(review(f"<b>{n}", HOSTILE_ID, text=f"The comfort was superb. {HOSTILE}") for n in range(8)),
            *rated("plain", "comfort", 0, 8),
            *rated("plain", "delivery", 8),  # or it would be too poorly reviewed to be offered
            click(HOSTILE, HOSTILE_ID),
        )
        demo.settle()
        yield demo


@pytest.fixture(scope="session")
def viewer_key(demo):
    return demo.run("viewer-key").stdout.strip()


@pytest.fixture
def shop(_other_origin, demo):
    """A site on another origin, with no pages yet."""
    _other_origin.whyso, _other_origin.pages, _other_origin.is_strict = demo.url, {}, True
    return _other_origin


# Not for the session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    """Opens a page for a new visitor. An uncaught error or a breach of the page's policy fails the test."""
    faults = []
    with ExitStack() as stack:

        def open_page(**options):
            context = stack.enter_context(browser.new_context(**options))
            context.set_default_timeout(PATIENCE_MS)
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
            return context.new_page()

        yield open_page
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(params=["light desktop", "dark phone"])
def any_page(request, new_page):
    if request.param == "light desktop":
        return new_page()
    return new_page(color_scheme="dark", viewport={"width": 320, "height": 640}, has_touch=True)
