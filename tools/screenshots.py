"""`make screenshots` takes the pictures in docs/images/ again, from the demo's synthetic sample."""

from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page

from tests.web.chromium import chromium
from tests.web.servers import Demo
from whyso_demo.sample.traffic import VISITOR

IMAGES = Path(__file__).parents[1] / "docs" / "images"
MARGIN = 24
SET = "(element, attributes) => Object.entries(attributes).forEach((pair) => element.setAttribute(...pair))"


def save(page: Page, name: str, top: str, bottom: str) -> None:
    """The page from the top of one element to the bottom of another."""
    first, last = (page.locator(selector).first.bounding_box() for selector in (top, bottom))
    assert first and last and page.viewport_size
    y = first["y"] - MARGIN
    height = last["y"] + last["height"] + MARGIN / 2 - y
    page.screenshot(
        path=IMAGES / name, clip={"x": 0, "y": y, "width": page.viewport_size["width"], "height": height}
    )


def take_widget(page: Page, demo: Demo) -> None:
    page.goto(demo.url)
    page.get_by_role("button", name="Yes, personalise").click()
    token = demo.http.post("/v1/tokens", json={"user_id": VISITOR}).json()["token"]
    page.locator("[placement=demo-home]").evaluate(SET, {"token": token, "limit": 6})
    page.get_by_text("Because you viewed").first.wait_for()
    page.wait_for_load_state("networkidle")
    save(page, "widget.png", "whyso-recommendations", ".card")


def take_reviews(page: Page, demo: Demo) -> None:
    page.set_viewport_size({"width": 900, "height": 2400})
    page.goto(f"{demo.url}/item?id=moorland-boot")
    page.locator("whyso-reviews").evaluate(SET, {"filter": "category:Boots"})
    page.locator("whyso-reviews").evaluate("(reviews) => reviews.parentNode.replaceWith(reviews)")
    page.wait_for_load_state("networkidle")
    page.locator(".topic.cons > summary").first.click()
    page.get_by_role("button", name="Find one that does better").click()
    page.locator(".better .card").first.wait_for()
    page.wait_for_load_state("networkidle")
    save(page, "reviews.png", "whyso-reviews", ".topic[open]")


def take_console(page: Page, demo: Demo) -> None:
    page.goto(f"{demo.url}/console#user?id={VISITOR}")
    page.get_by_label("Secret key").fill(demo.key)
    page.keyboard.press("Enter")
    page.locator(".node.end").nth(1).click()  # one that learned links lead to as well
    save(page, "console.png", "section:has(.graph)", ".drawing")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, Demo(Path(folder)) as demo, chromium() as browser:
        page = browser.new_page(viewport={"width": 1100, "height": 1600})
        take_widget(page, demo)
        take_console(page, demo)
        take_reviews(page, demo)
