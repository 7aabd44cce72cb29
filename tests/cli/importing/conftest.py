from pathlib import Path

import pytest

from whyso.model.domain import load_domain
from whyso_import import Options
from whyso_import.outcomes import Accepted
from whyso_import.rows import open_reader, reader_of


@pytest.fixture
def exports():
    """Small made-up files in the layouts of real shops and review apps."""
    return Path(__file__).with_name("exports")


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes under a name that says nothing of the format."""

    def save(content):
        if isinstance(content, Path):
            return content
        (path := tmp_path / "export").write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def outcomes(saved):
    def read(kind, content, domain="hotels", catalogue=None, **options):
        def make(source, options):
            return reader_of(source)(source, options, load_domain(domain), catalogue)

        with open_reader(saved(content), kind, Options(**options), make) as reader:
            return list(reader.outcomes())

    return read


@pytest.fixture
def events(outcomes):
    """The events of a file whose rows are all accepted."""

    def read(*arguments, **options):
        found = outcomes(*arguments, **options)
        assert all(isinstance(outcome, Accepted) for outcome in found), found
        return [outcome.event for outcome in found]

    return read
