"""Lists the reviews whose quotes are hidden. Formats 1 and 2 marked them only in their own rows."""

from collections.abc import Callable

from redis import Redis

from whyso.store import keys
from whyso.store.reviews import REVIEWS
from whyso.store.transaction import Transaction


def list_hidden_quotes(
    redis: Redis, begin: Callable[[], Transaction], commit: Callable[[Transaction], None]
) -> None:
    for review_ids in filter(None, REVIEWS.pages(redis)):
        transaction = begin()
        for row in REVIEWS.read(redis, review_ids):
            if row and row.live and row.quotes_hidden:
                transaction.write("ZADD", keys.OVERRULED, row.live.time, row.live.review.review_id)
        commit(transaction)
