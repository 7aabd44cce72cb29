"""What the owner changes in the console, and how they take it back."""

from playwright.sync_api import expect

from tests.support.events import click, item, review
from tests.web.looking import assert_accessible, enter


def press(page, name, told):
    page.get_by_role("button", name=name).click()
    expect(page.locator("#notice")).to_contain_text(told)


def test_a_review_is_found_corrected_listed_and_put_back(page, site):
    site.send(item("a"), review("r", "a", text="The pool was lovely."), review("other", "a", text="Fine."))
    enter(page, site, "reviews")
    page.get_by_role("searchbox").fill("POOL")
    page.keyboard.press("Enter")
    expect(page.locator(".review")).to_have_count(1)
    page.get_by_text("Correct how it counts").click()
    page.get_by_label("Count it as").select_option("A complaint")
    press(page, "Save", "On Pool, this review now counts as a complaint.")
    assert site.votes("a") == {"pool": (0, 1)}
    assert_accessible(page)

    page.get_by_role("link", name="Your changes").click()
    press(page, "Take back", "as Whyso read it")
    expect(page.locator(".review")).to_have_count(0)
    assert site.votes("a") == {"pool": (1, 0)}
    press(page, "Undo", "Undone.")
    press(page, "Take back", "as Whyso read it")

    page.get_by_role("link", name="Reviews").click()
    press(page, "Never quote this review", "no longer quoted")
    press(page, "Show them", "quotes again")
    assert site.get("reviews", overruled=True)["reviews"] == []


def test_an_item_is_stopped_and_hidden_from_its_page_and_both_are_undone(page, site):
    site.send(item("a"))
    enter(page, site, "item", id="a")
    press(page, "Hide it everywhere", "shows nothing of it")
    assert site.recommended("u") == []
    press(page, "Show it again", "It shows again.")
    press(page, "Stop recommending it", "in no list")
    assert site.recommended("u") == []
    page.get_by_role("link", name="Your changes").click()
    page.get_by_role("heading", name="Rules for all lists").wait_for()
    press(page, "Lift this rule", "Lifted")
    assert site.recommended("u") == ["a"]


def test_a_user_is_erased_only_once_that_is_confirmed(page, site):
    site.send(item("a"), click("ann", "a"))
    enter(page, site, "user", id="ann")
    page.once("dialog", lambda question: question.dismiss())
    page.get_by_role("button", name="Erase this user").click()
    assert site.clicked("ann") == ["a"]
    page.once("dialog", lambda question: question.accept())
    press(page, "Erase this user", "are erased")
    assert site.clicked("ann") == []
    expect(page.locator(".trail")).to_have_count(0)
