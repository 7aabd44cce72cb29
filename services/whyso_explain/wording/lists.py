"""Why an item is in a list that spreads no activation."""

from whyso.events.stamps import as_datetime
from whyso_explain.schema.answers import Origin
from whyso_explain.wording.language import Language


def trending(language: Language, visitors: int, usual: float, days: int, until: int) -> str:
    message = "trending" if usual >= 1 else "trending_from_nothing"
    return language.say(message, count=visitors, usual=round(usual), days=days, date=_date(language, until))


def new(language: Language, since: int) -> str:
    return language.say("new", date=_date(language, since))


def bought(language: Language, orders: int, last: int) -> str:
    return language.say("bought_before", count=orders, date=_date(language, last))


def clicked(language: Language, origin: Origin, time: int) -> str:
    return language.say(f"{origin}_on", date=_date(language, time))


def _date(language: Language, time: int) -> str:
    return language.date(as_datetime(time).date())
