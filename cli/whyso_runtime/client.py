"""The HTTP client through which commands reach a running Whyso."""

import sys
import time
from collections.abc import Sequence
from typing import Any

import httpx

from whyso.errors import WhysoError
from whyso.settings import Settings
from whyso_runtime.data_folder import key_in_use, url_in_use

PATIENCE_SECONDS = 600
"""How long a bulk job's request waits for a service that answers "busy"."""
BRIEF_SECONDS = 3
"""How long a person's question waits, and a bulk job before it says why it waits."""


class Client:
    def __init__(self, url: str, key: str, patience: float = PATIENCE_SECONDS) -> None:
        self.url = url
        self._patience = patience
        self._http = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=120)

    @classmethod
    def from_settings(cls, settings: Settings, is_bulk: bool) -> "Client":
        key = key_in_use(settings.access, settings.service.data)
        if key is None:
            raise WhysoError(
                f"no secret key in {settings.service.data}: set WHYSO_SECRET_KEY, or WHYSO_DATA "
                "to the folder that `whyso up` uses"
            )
        return cls(url_in_use(settings.service), key, PATIENCE_SECONDS if is_bulk else BRIEF_SECONDS)

    def get(self, path: str, **query: Any) -> Any:
        given = {name: value for name, value in query.items() if value is not None}
        return self.request("GET", path, params=given).json()

    def send(self, events: Sequence[bytes], wait: bool = False) -> Any:
        """Posts events, each as JSON, and returns the receipt, even if all were rejected."""
        body = b"\n".join(events)
        return self.request("POST", "/v1/events", content=body, params={"wait": wait}, allow=422).json()

    def wait_until_settled(self) -> None:
        """Returns once all that was sent shows in reads, which under steady traffic is never."""
        while not self.get("/v1/status")["settled"]:
            time.sleep(0.1)

    def request(self, method: str, path: str, allow: int | None = None, **options: Any) -> httpx.Response:
        """Sends a request, again while the service is busy. Raises WhysoError on any refusal but `allow`."""
        began = time.monotonic()
        said = None
        while True:
            try:
                answer = self._http.request(method, path, **options)
            except httpx.TransportError as error:
                raise WhysoError(
                    f"cannot reach {self.url}: {error}. Start `whyso up`, or set WHYSO_URL"
                ) from None
            if answer.is_success or answer.status_code == allow:
                return answer
            waited = time.monotonic() - began
            detail = detail_of(answer, otherwise=answer.reason_phrase)
            if "Retry-After" not in answer.headers or waited > self._patience:
                cure = ". `whyso doctor` names the cause" if answer.status_code == 503 else ""
                raise WhysoError(f"{self.url} answered {answer.status_code}: {detail}{cure}")
            if waited > BRIEF_SECONDS and detail != said:
                print(f"Waiting, since {self.url} answers {answer.status_code}: {detail}", file=sys.stderr)
                said = detail
            time.sleep(float(answer.headers["Retry-After"]))


def detail_of(refusal: httpx.Response, otherwise: str) -> str:
    """The reason in one of Whyso's refusals, or `otherwise` for a proxy's."""
    is_problem = "problem+json" in refusal.headers.get("Content-Type", "")
    return refusal.json()["detail"] if is_problem else otherwise
