"""`whyso demo` as a command, and what its storefront's backend lets through."""

import stat
import subprocess
from pathlib import Path
from uuid import uuid4

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.events import item
from tests.support.site import WHYSO
from tests.web.servers import Demo
from whyso_demo.sample.traffic import VISITOR

REVIEW = {"item_id": "plain", "text": "The grip is lovely.", "user_id": "anon:1", "rating": 5}


def test_the_demo_prints_the_sample_visitors_recommendations_and_serves(demo):
    printed = " ".join(demo.output.read_text().split())
    assert " 1. " in printed and "You viewed Ridge Boot" in printed
    assert demo.get("recommendations", user_id=VISITOR)["items"][0]["label"] in printed
    assert f"storefront {demo.url}/ console {demo.url}/console" in printed
    assert demo.key not in printed
    assert "<title>Whyso demo" in httpx.get(demo.url, trust_env=False).text


def test_the_readme_quotes_what_the_demo_prints(demo):
    printed = " ".join(demo.output.read_text().split())
    quoted = (Path(__file__).parents[2] / "README.md").read_text().split("```")[3].split("...")
    assert "You viewed" in "".join(quoted)
    assert [part for part in quoted if " ".join(part.split()) not in printed] == []


def test_a_data_folder_gets_no_sample_keeps_its_domain_and_stays_on_loopback(tmp_path):
    demo = Demo(tmp_path, on_data=True, WHYSO_HOST="127.0.0.2")
    demo.data.mkdir()
    (demo.data / "last-domain").write_text("movies\n")
    with demo:
        assert demo.get("status")["items"] == 0
        assert "director" in demo.get("domain")["relations"]


def test_an_import_finds_a_running_demo_and_shows_in_its_storefront(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo = Demo(tmp_path, "--domain", "movies")
    del demo.env["WHYSO_SECRET_KEY"]
    (tmp_path / "films.csv").write_text("id,title,genre\nm1,Red Kite,Drama\n")
    with demo:
        subprocess.run([WHYSO, "import", "items", "films.csv"], env=demo.env, check=True)
        page.goto(demo.url)
        page.get_by_role("navigation").get_by_role("link", name="Drama").click()
        page.get_by_role("link", name="Red Kite").click()
        expect(page.get_by_role("button", name="Not for sale")).to_be_disabled()
    [kept] = (file for file in (tmp_path / "whyso-data").iterdir() if file.stat().st_size)
    assert (kept.name, stat.S_IMODE(kept.stat().st_mode)) == ("secret-key", 0o600)


def test_without_a_storefront_the_root_leads_to_the_console(site):
    assert "<title>Whyso console" in site.http.get("/", follow_redirects=True).text
    assert site.http.get("/shop/site").status_code == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example", "Origin": "http://localhost.rebound.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_the_backend_answers_only_its_own_pages(demo, headers):
    assert demo.http.get("/shop/site", headers=headers).status_code == 403
    assert demo.http.post("/shop/reviews", json=REVIEW, headers=headers).status_code == 403
    assert "grip" not in demo.votes("plain")


def test_even_a_listed_origin_cannot_use_the_backend(page, shop, demo):
    page.goto(shop.publish(""))
    assert page.evaluate("url => fetch(url).then((answer) => answer.status)", f"{demo.url}/shop/site") == 403


def test_nobody_reviews_as_an_account(demo):
    assert demo.http.post("/shop/reviews", json=REVIEW | {"user_id": VISITOR}).status_code == 422


def test_a_review_of_spaces_is_refused(demo):
    assert demo.http.post("/shop/reviews", json=REVIEW | {"text": " \n "}).status_code == 422


def test_the_backend_shows_no_hidden_item(demo):
    demo.send(item("unlisted", hidden=True))
    assert demo.http.get("/shop/products?id=unlisted").json() == []


def test_the_backend_shows_no_private_attribute(demo):
    answer = demo.http.get("/shop/products?id=plain").text
    assert "Mallory" in answer and "41.5" not in answer


def test_the_backend_sells_no_size_that_is_sold_out(demo):
    line = {"item_id": "ridge-boot", "variant_id": "ridge-boot-9", "quantity": 1}
    order = {"user_id": "anon:sizes", "order_id": str(uuid4()), "lines": [line]}
    assert demo.http.post("/shop/orders", json=order).status_code == 409
    assert demo.http.post("/shop/orders", json=order | {"market": "de"}).json() == [159]


@pytest.mark.parametrize("path", ["/", "/console"])
def test_our_pages_send_a_strict_policy(demo, path):
    policy = demo.http.get(path).headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self'; style-src 'self'" in policy and "unsafe" not in policy


def test_the_widget_is_one_module_and_is_compressed_only_for_those_who_ask(demo):
    small, plain = (
        demo.http.get("/widget/elements.js", headers={"Accept-Encoding": each})
        for each in ("gzip", "identity")
    )
    assert small.text == plain.text and "\nimport " not in plain.text
    assert small.num_bytes_downloaded < plain.num_bytes_downloaded / 3


def test_an_unchanged_file_is_not_sent_again(demo):
    tag = demo.http.get("/widget.js").headers["ETag"]
    assert demo.http.get("/widget.js", headers={"If-None-Match": tag}).status_code == 304
