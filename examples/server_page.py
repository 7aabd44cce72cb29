"""A product page rendered on the server, with no script: `uvicorn examples.server_page:app --port 3000`.

It needs WHYSO_URL, WHYSO_SECRET_KEY and a placement named `product`. The `user` cookie stands for your own
session: set it only for a visitor who has consented.
"""

import os
from html import escape
from typing import Annotated, Any
from urllib.parse import urlencode

import httpx
from fastapi import BackgroundTasks, Cookie, FastAPI
from fastapi.responses import HTMLResponse

app = FastAPI()
whyso = httpx.Client(
    base_url=os.environ["WHYSO_URL"],
    headers={"Authorization": f"Bearer {os.environ['WHYSO_SECRET_KEY']}"},
    timeout=2,
)


@app.get("/product", response_class=HTMLResponse)
def product(
    later: BackgroundTasks, id: str, via: str | None = None, user: Annotated[str | None, Cookie()] = None
) -> str:
    """`via` is the id of the list that led here."""
    events: list[dict[str, Any]] = [{"event": "click", "item_id": id, "recommendation_id": via}]
    try:
        query = {"placement": "product", "like": id, "user_id": user, "detail": "brief"}
        answer = whyso.post("/v1/recommendations", json=query).raise_for_status().json()
    except httpx.HTTPError:
        cards = ""  # the page must not fail with Whyso
    else:
        cards = "".join(card(item, answer["recommendation_id"]) for item in answer["items"])
        # A server cannot tell whether the list was scrolled to, so this counts every page that has it.
        events.append({"event": "impression", "recommendation_id": answer["recommendation_id"]})
    if user:
        later.add_task(whyso.post, "/v1/events", json=[event | {"user_id": user} for event in events])
    return f"<!doctype html><title>Shop</title><h1>{escape(id)}</h1><ul>{cards}</ul>"


def card(item: dict[str, Any], recommendation_id: str) -> str:
    """The summary says why the item is here, and whether the shop promotes it."""
    href = "/product?" + urlencode({"id": item["item_id"], "via": recommendation_id})
    return f'<li><a href="{escape(href)}">{escape(item["label"])}</a><p>{escape(item["summary"])}</p></li>'
