"""The docs against what they describe."""

import re
from pathlib import Path

import pytest

from tools.settings_page import PAGE, page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_page_of_settings_is_current(monkeypatch):
    for program in ("WHYSO_REDIS_SERVER", "WHYSO_SPACY_MODEL"):
        monkeypatch.delenv(program, raising=False)
    assert PAGE.read_text() == page(), "run `make docs`"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere_and_variables_exist(path):
    text = path.read_text()
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        assert not heading or heading in _anchors(linked), f"{target}#{heading}"
    declared = PAGE.read_text() + (ROOT / "docker-compose.yml").read_text()
    assert {name for name in re.findall(r"WHYSO_[A-Z_]*[A-Z]\b", text) if name not in declared} == set()


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def _anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
