"""How the shop's backend calls Whyso's HTTP API, with the secret key."""

from typing import Annotated, Any

import httpx
from fastapi import Depends, FastAPI, HTTPException, Request


class WhysoClient:
    """The demo runs inside Whyso's own process. Your shop would leave out `transport`, and give its URL."""

    def __init__(self, app: FastAPI, key: str) -> None:
        self._app = app
        self._key = key

    async def get(self, path: str, **query: Any) -> Any:
        given = {name: value for name, value in query.items() if value is not None}
        return await self._request("GET", path, params=given)

    async def send(self, event: dict[str, Any]) -> None:
        """Returns once the event shows in reads, so that the next page shows what it changed."""
        await self._request("POST", "events", params={"wait": True}, json=event)

    async def _request(self, method: str, path: str, **options: Any) -> Any:
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(self._app),
            base_url="http://whyso/v1",
            headers={"Authorization": f"Bearer {self._key}"},
        ) as http:
            answer = await http.request(method, path, **options)
        if answer.is_error:
            raise HTTPException(answer.status_code, answer.json()["detail"])
        return answer.json()


async def _client_of(request: Request) -> Any:
    return request.state.whyso


Whyso = Annotated[WhysoClient, Depends(_client_of)]
