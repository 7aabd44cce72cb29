"""Draws the sample's products: each category's drawing, in the product's colour."""

from pathlib import Path
from string import Template

from whyso_demo.sample.catalogue import catalogue

_DRAWINGS = Path(__file__).with_name("drawings")


def pictures() -> dict[str, str]:
    """An SVG for each product's id. Every other product also has its drawing's trim, such as stripes."""
    drawn = {}
    for number, product in enumerate(catalogue().products):
        drawing = Template((_DRAWINGS / f"{product.category.lower()}.svg").read_text(encoding="utf-8"))
        trim = "visible" if number % 2 else "hidden"
        drawn[product.id] = drawing.substitute(colour=product.colour, trim=trim)
    return drawn
