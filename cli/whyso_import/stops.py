"""Stops: what an import is in doubt about, and the options that would settle it."""

import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from whyso.errors import InvalidError
from whyso_import.options import Options

Answer = dict[str, Any]
"""Fields of `Options`, to be added to those that were given: {"ignore": ["Notes"]}."""


class Doubt(NamedTuple):
    text: str
    answer: Answer
    """The likeliest answer, which the text names first. Empty if no option is a cure."""


class StopError(InvalidError):
    """A file is ambiguous, so nothing of it is sent."""

    def __init__(self, *doubts: Doubt) -> None:
        super().__init__("\nAlso, ".join(doubt.text for doubt in doubts))
        self.doubts = doubts

    def answered(self, options: Options) -> Options:
        """The options with the likeliest answer to each doubt."""
        for doubt in self.doubts:
            for name, value in doubt.answer.items():
                merged: Any = (
                    list(dict.fromkeys([*getattr(options, name), *value]))
                    if isinstance(value, list)
                    else value
                )
                options = replace(options, **{name: merged})
        return options


def doubt(text: str, answer: Answer, otherwise: Answer | None = None) -> Doubt:
    """A doubt whose text ends with the options of its likeliest answer, and of another."""
    choices = (command_line(list(arguments(each))) for each in (answer, otherwise) if each)
    return Doubt(f"{text}. Give {', or else '.join(choices)}", answer)


def arguments(answer: Answer) -> Iterator[str]:
    """An answer as the words of a command."""
    for name, value in answer.items():
        for each in value if isinstance(value, list) else [value]:
            yield f"--{name.replace('_', '-')}"
            if each is not True:
                text = "=".join(each) if isinstance(each, tuple) else str(each)
                # Columns and words are matched without their spacing, so the command can stay on one line.
                yield "".join(character if character.isprintable() else " " for character in text)


def command_line(words: list[str]) -> str:
    """Words quoted for the shell, so that a file's text stays text."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
