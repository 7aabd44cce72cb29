"""Loads the encoder when it is first needed: a command waits for it, and a service goes on without it."""

import logging
import math
import time
from functools import cache
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from whyso.errors import WhysoError
from whyso_reviews.miners.model.download import converted_folder, fetch_encoder

if TYPE_CHECKING:
    from whyso_reviews.miners.model.encoder import Encoder

logger = logging.getLogger(__name__)

FETCHING = "the sentence encoder is being fetched"
_RETRY_SECONDS = 60
_PATIENCE_SECONDS = 20
"""How long the first review waits. On a fast network that is enough, and nothing is left unread."""


def load_encoder(named: Path | None) -> "Encoder":
    """The process's one encoder. Waits for it to be fetched, and raises WhysoError if it cannot be."""
    return _loaded(fetch_encoder(named))


@cache
def _loaded(folder: Path) -> "Encoder":
    from whyso_reviews.miners.model.encoder import Encoder

    return Encoder(folder)


class BackgroundLoader:
    """Gives the encoder if it is on this machine. Otherwise it fetches it in a thread, and gives None."""

    def __init__(self, named: Path | None) -> None:
        self._named = named
        self._retry_at = 0.0
        self._patience = _PATIENCE_SECONDS
        self.problem = FETCHING
        """Why the last call gave None."""

    def __call__(self) -> "Encoder | None":
        if not converted_folder(self._named) and time.monotonic() >= self._retry_at:
            self._retry_at = math.inf
            fetching = Thread(target=self._fetch, name="encoder", daemon=True)
            fetching.start()
            fetching.join(self._patience)
            self._patience = 0
        folder = converted_folder(self._named)
        return _loaded(folder) if folder else None

    def _fetch(self) -> None:
        try:
            fetch_encoder(self._named)
        except Exception as error:
            is_foreseen = isinstance(error, WhysoError)
            self.problem = str(error) if is_foreseen else f"cannot convert the sentence encoder: {error}"
            logger.error("Reviews wait unread: %s", self.problem, exc_info=not is_foreseen)
        self._retry_at = time.monotonic() + _RETRY_SECONDS
