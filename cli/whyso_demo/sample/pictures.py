"""Draws a street for each of the sample's fictional hotels, which have no photographs."""

from collections.abc import Iterator
from random import Random

_WIDTH = 480
_HEIGHT = 240
_GROUND = 226
_SKIES = [
    ("#8ec9ee", "#e9f5fb", "#fffbe8", "#a9c6d6"),
    ("#f4a988", "#fde9cf", "#fff6df", "#dfa895"),
    ("#7fb8e6", "#fdebd3", "#ffffff", "#b4bfd0"),
    ("#a99fdc", "#fbd5c8", "#fff1dc", "#b7a3c2"),
]
"""The sky's top and bottom, the sun, and distant roofs."""
_WALLS = ["#f2c14e", "#e98a6f", "#5f9ec4", "#f7efe2", "#79b59a", "#e7a3ad", "#d9a066"]
_NEIGHBOURS = ["#f3e6d3", "#ecd5c0", "#dfe5e2", "#f1dcd6", "#e9e0c4"]
_TRIMS = ["#2f5d62", "#9c3d2e", "#2c4a7c", "#3f6b46"]
_RAILING = "h24v10h-24zm6 0v10m6-10v10m6-10v10"
_ROOF = "#b9573c"
_GLASS = "#3d5468"
_LIT = "#ffe2a0"
_WHITE = "#fffaf2"


def picture_of(item_id: str) -> str:
    """An SVG, always the same for one id."""
    random = Random(item_id)
    top, bottom, sun, distance = random.choice(_SKIES)
    bays = random.choice([4, 5, 6])
    left = (_WIDTH - _width(bays)) // 2 + random.randint(-40, 40)
    shapes = [
        f'<linearGradient id="sky" x2="0" y2="1"><stop stop-color="{top}"/>'
        f'<stop offset=".8" stop-color="{bottom}"/></linearGradient>',
        _box(0, 0, _WIDTH, _HEIGHT, "url(#sky)"),
        _disc(random.choice([52, 428]), random.randint(40, 70), 22, sun),
        *(_box(x, random.randint(95, 140), 42, 140, distance) for x in range(0, _WIDTH, 40)),
    ]
    for x in (left - 2 * _width(3), left - _width(3), left + _width(bays), left + _width(bays) + _width(3)):
        shapes += _house(x, 3, random.choice([1, 2]), random.choice(_NEIGHBOURS), None, random)
    shapes += _house(left, bays, 3, random.choice(_WALLS), random.choice(_TRIMS), random)
    shapes.append(_box(0, _GROUND, _WIDTH, _HEIGHT, "#d8cfc2"))
    for x in (left - random.randint(20, 70), left + _width(bays) + random.randint(20, 70)):
        leaves = random.choice(["#5c9460", "#77a85f", "#9b84cf"])
        shapes.append(_box(x - 2, _GROUND - 34, 4, 38, "#6b4f3a"))
        shapes += (_disc(x + dx, _GROUND - dy, 16, leaves) for dx, dy in ((-11, 42), (11, 42), (0, 56)))
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}">{"".join(shapes)}</svg>'


def _house(left: int, bays: int, floors: int, wall: str, trim: str | None, random: Random) -> Iterator[str]:
    """With a `trim`, it has the balconies and the awning of a hotel."""
    width = _width(bays)
    top = _GROUND - 52 - 40 * floors
    yield _box(left, top, width, _GROUND - top, wall)
    yield f'<path d="M{left - 4} {top}l16-18h{width - 24}l16 18z" fill="{_ROOF if trim else "#cf8d72"}"/>'
    yield _box(left - 2, top, width + 4, 4, _WHITE)
    for x in range(left + 16, left + width - 16, 34):
        for y in range(top + 14, _GROUND - 60, 40):
            yield _box(x - 2, y - 2, 20, 30, _WHITE)
            yield _box(x, y, 16, 26, (_LIT if random.random() < 0.3 else _GLASS) if trim else "#9fb0bb")
            if trim:
                yield f'<path d="M{x - 4} {y + 18}{_RAILING}" fill="none" stroke="{trim}"/>'
        yield _box(x - 2, _GROUND - 32, 20, 32, _LIT if trim else "#b7a795")
    for stripe, x in enumerate(range(left + 4, left + width - 10, 10) if trim else ()):
        yield f'<path d="M{x} {_GROUND - 46}h10v12a5 5 0 0 1-10 0z" fill="{_WHITE if stripe % 2 else trim}"/>'


def _width(bays: int) -> int:
    return 34 * bays + 14


def _box(x: int, y: int, width: int, height: int, fill: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}"/>'


def _disc(x: int, y: int, radius: int, fill: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}"/>'
