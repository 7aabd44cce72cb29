"""The merchant's page says how to test Whyso against a vendor. This follows it, with its own script."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.events import item, order
from tests.support.site import eventually
from tests.web.looking import widget

MANUAL = (Path(__file__).parents[2] / "docs/merchants.md").read_text()
VENDOR = '<div class="vendor" hidden>The vendor recommends</div>'


def test_each_arm_sees_one_list_and_is_credited_with_all_that_it_buys(page, shop, demo):
    def sums():
        arms = demo.get("reports/experiment", name="vendor")["arms"]
        return {arm["arm"]: (arm["visitors"], arm["revenue"]) for arm in arms}

    [script] = re.findall(r"```js\n(.*?)```", MANUAL, re.S)
    page.add_init_script(script)
    demo.send(
        item("never-listed", hidden=True),
        {"event": "placement", "name": "contested", "limit": 2},
        {"event": "experiment", "name": "vendor", "arms": {"whyso": 0.5, "none": 0.5}, "control": "none"},
    )
    shoppers = [f"shopper-{number}" for number in range(20)]
    by_arm = {
        demo.get("recommendations", placement="contested", user_id=each)["arm"]: each for each in shoppers
    }

    for arm, cards in (("whyso", 2), ("none", 0)):
        token = demo.http.post("/v1/tokens", json={"user_id": by_arm[arm]}).json()["token"]
        with page.expect_request("**/v1/events"):
            page.goto(shop.publish(widget(placement="contested", consent="true", token=token) + VENDOR))
        expect(page.locator("whyso-recommendations .card")).to_have_count(cards)
        expect(page.locator(".vendor")).to_be_visible(visible=arm == "none")
        eventually(lambda arm=arm: sums()[arm] == (1, 0), 30)

    # Guests' orders, of an item that no list showed.
    demo.send(
        order("vendor-1", "guest-1", ("never-listed", 30), visitor_id=by_arm["whyso"]),
        order("vendor-2", "guest-2", ("never-listed", 20), visitor_id=by_arm["none"]),
        {"event": "end_experiment", "name": "vendor"},
    )
    assert sums() == {"whyso": (1, 30), "none": (1, 20)}
