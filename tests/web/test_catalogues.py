"""The widget's message catalogues."""

import json
import re
from typing import get_args

import pytest

from whyso.events.options import Kind
from whyso_web import FOLDER


def placeholders(language):
    strings = json.loads((FOLDER / "widget" / f"{language}.json").read_text())
    return {name: set(re.findall(r"\{\w+\}", text)) for name, text in strings.items()}


@pytest.mark.parametrize("language", ["de", "es", "fr"])
def test_a_catalogue_has_every_english_string_with_its_placeholders(language):
    assert placeholders(language) == placeholders("en")


def test_every_string_that_the_widget_names_exists():
    source = "".join(file.read_text() for file in (FOLDER / "widget").glob("*.js"))
    assert set(re.findall(r'\bsay\("(\w+)"', source)) - placeholders("en").keys() == {
        "fact_price",
        "because_like",
    }


def test_every_kind_of_list_has_a_heading():
    assert {f"heading_{kind}" for kind in get_args(Kind)} - placeholders("en").keys() == {"heading_related"}
