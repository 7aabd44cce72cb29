"""The keys in Redis that are not rows of a `Table`."""

PREFIX = "whyso:"

FORMAT = f"{PREFIX}format"
"""String: the version of the stored format."""
VERSIONS = f"{PREFIX}versions"
"""Hash: the latest version of each feed, and the store's `epoch`."""
RESTORING = "restoring"
"""The field of `VERSIONS` that keeps readers and writers out while a backup is being restored."""
MIGRATING = "migrating"
"""The field of `VERSIONS` that names the earlier format which some rows may still be in."""
ERA = "era"
"""The field of `VERSIONS` that counts how often the log's clock has been set back."""
COMMITS = f"{PREFIX}commits"
"""Sorted set: a random token for each of the latest transactions, by its number."""
LATEST_TIME = f"{PREFIX}latest_time"
"""Hash: the `latest` time that Redis's clock has shown, and `doubted_since` while it shows an earlier one."""
SNAPSHOT = f"{PREFIX}snapshot"
"""Hash, while a backup is taken: what each key that has changed since held when the backup began."""
OUTCOMES = f"{PREFIX}outcomes"
"""Hash: how many events were applied, duplicates or dead letters."""
DEAD_LETTERS = f"{PREFIX}dead_letters"
"""Stream: events that could not be read."""
UNKNOWN_ITEMS = f"{PREFIX}unknown_items"
"""Sorted set: ids that are not in the catalogue, by how many events named them."""
EVIDENCE = f"{PREFIX}evidence"
"""Stream: what clicks, orders and logins teach, waiting to be counted into links."""
COUNTING = f"{PREFIX}counting"
"""String: the last entry of the evidence that is being counted, and how many of its items are done."""
RUNS = f"{PREFIX}runs"
"""Hash: the stored run of each item that has been clicked."""
SWEPT = f"{PREFIX}swept"
"""String: the versions of the catalogue and the links that every stored run reflects."""
UNCHECKED = b"?"
"""Ends `SWEPT` until a worker has checked that the stored runs were made with its domain and settings."""
MINER = f"{PREFIX}miner"
"""String: the fingerprint of the miner in use."""
MINED = f"{PREFIX}mined"
"""Hash: how many live reviews each miner's fingerprint is on."""
SOURCES = f"{PREFIX}source:"
"""How the keys start that `source` names."""
UNREAD_REASON = f"{PREFIX}unread_reason"
"""String: why reviews wait for the encoder. It expires unless a worker says it again."""
FOREIGN = f"{PREFIX}foreign"
"""Hash: how many live reviews are not in English, in the field `reviews`."""
OVERRULED = f"{PREFIX}overruled"
"""Sorted set: the live reviews with a corrected vote or a hidden quote, by when they were written."""
TRIALS = f"{PREFIX}trials"
"""List: reviews from the console that wait for a worker to try its miner on them."""
ACCEPTED_CHOICES = "accepted"
"""The table of the stops and weights that the collector has accepted lately."""
SIGNING_KEY = f"{PREFIX}signing_key"
"""String: what recommendation ids are signed with. It is in the store because workers hold no secret key."""
CURRENCIES = f"{PREFIX}currencies"
"""Hash: how many orders name each currency."""
AWAITING = f"{PREFIX}awaiting"
"""Sorted set: ids that are not in the catalogue, each with an order that waits for it, by its time."""
CHANGED_BUYERS = f"{PREFIX}changed_buyers"
"""Sorted set: the ids of the latest orders that a statement gave to another buyer."""


def item_report(day: int) -> str:
    """Hash: a day's sums, as `FIGURE ITEM`."""
    return f"{PREFIX}item_report:{day}"


def report(day: int) -> str:
    """Hash: a day's sums, as `FIGURE PLACEMENT`."""
    return f"{PREFIX}report:{day}"


def experiment(name: str) -> str:
    """Hash: an experiment's sums, as `ARM FIGURE`."""
    return f"{PREFIX}experiment:{name}"


def checkpoints(log: str) -> str:
    """Hash: the next offset of each partition of this log. One service reads each topic."""
    return f"{PREFIX}checkpoints:{log}"


def last_read(log: str) -> str:
    """Hash: the offset and time of a record that each partition has read, if this log has no topic ids."""
    return f"{PREFIX}last_read:{log}"


def clock(log: str) -> str:
    """Hash: the era and the time of the latest record that was applied from each partition of this log."""
    return f"{PREFIX}clock:{log}"


def blockages(log: str) -> str:
    """Hash: the blockage of each partition of this log that has one."""
    return f"{PREFIX}blockages:{log}"


def requests(minute: str) -> str:
    """Hash: what each address, by its pseudonym, has spent of this minute's rate limit."""
    return f"{PREFIX}requests:{minute}"


def stored(day: str) -> str:
    """Hash: the bytes that each address, by its pseudonym, has stored in this day."""
    return f"{PREFIX}stored:{day}"


def taught(pseudonym: str) -> str:
    """Hash: the items that a user or an address has taught in a day, each with who taught it."""
    return f"{PREFIX}taught:{pseudonym}"


def source(store: str, part: str) -> str:
    """A store's deliveries: the hash `counts`, the sorted set `topics` or the list `refusals`."""
    return f"{SOURCES}{store}:{part}"


def trial(name: str) -> str:
    """List: what a worker has found in one of the `TRIALS`."""
    return f"{PREFIX}trial:{name}"


def feed(name: str) -> str:
    """Sorted set: what changed, by the version of its last change."""
    return f"{PREFIX}feed:{name}"


def lease(name: str) -> str:
    """String: the worker that does a background task which only one should."""
    return f"{PREFIX}lease:{name}"


def case(item_id: str) -> str:
    """Hash: an item's counts by month, such as `2024-06:reviews` and `2024-06:ASPECT:POLARITY`."""
    return f"{PREFIX}case:{item_id}"


def reviewed(item_id: str) -> str:
    """Sorted set: an item's live reviews, by when they were written."""
    return f"{PREFIX}reviewed:{item_id}"


OTHER_LANGUAGES = "other"
"""A quote that is not in English is listed under this, as well as under its language."""


def quotes(item_id: str, aspect: str, polarity: str, language: str) -> str:
    """Sorted set: the reviews that can be quoted in a language, by the score of their quote."""
    return f"{PREFIX}quotes:{aspect}:{polarity}{'' if language == 'en' else f'/{language}'}:{item_id}"


def profile(user_id: str) -> str:
    """Hash: how often a user's own reviews mention each aspect."""
    return f"{PREFIX}profile:{user_id}"


def written(user_id: str) -> str:
    """Set: the ids of a user's live reviews."""
    return f"{PREFIX}written:{user_id}"
