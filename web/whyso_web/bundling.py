"""Joins a JavaScript module and all that it imports into one, which a browser loads in one round trip.

It reads only the plain forms that our scripts use, each at the start of a line, and refuses the others.
So Whyso needs no build step and no Node.
"""

import json
import re
from collections.abc import Mapping
from graphlib import TopologicalSorter
from pathlib import Path
from urllib.parse import urljoin

_IMPORT = re.compile(
    r'^import (?P<names>\w+|\{ \w+(, \w+)* \}) from "(?P<path>[^"]+)"( with \{ type: "\w+" \})?;$', re.M
)
_EXPORT = re.compile(r"^export (?=(?:const|class|function|async function) (\w+))", re.M)
_OTHER_FORM = re.compile(r"^(import|export)\b.*", re.M)


def bundle(entry: str, files: Mapping[str, Path]) -> str:
    """The module at the URL path `entry`, with its imports. `files` gives the file at each path."""
    sources: dict[str, str] = {}
    order: TopologicalSorter[str] = TopologicalSorter()
    waiting = [entry]
    while waiting:
        if (path := waiting.pop()) not in sources:
            sources[path] = files[path].read_text(encoding="utf-8")
            imported = [urljoin(path, found["path"]) for found in _IMPORT.finditer(sources[path])]
            order.add(path, *imported)
            waiting += imported
    return "".join(f"const {_variable(p)} = {_value(p, sources[p])};\n" for p in order.static_order())


def _value(path: str, source: str) -> str:
    """An expression for what importing the file gives."""
    if path.endswith(".json"):
        return source.strip()
    if path.endswith(".css"):
        return f"((sheet) => (sheet.replaceSync({json.dumps(source)}), sheet))(new CSSStyleSheet())"
    body = _IMPORT.sub(
        lambda found: f"const {found['names']} = {_variable(urljoin(path, found['path']))};", source
    )
    exported = _EXPORT.findall(body)
    body = _EXPORT.sub("", body)
    if other := _OTHER_FORM.search(body):
        raise ValueError(
            f"{path} cannot be bundled, since it has `{other[0]}`: import and export constants by name"
        )
    return f"(() => {{\n{body}\nreturn {{ {', '.join(exported)} }};\n}})()"


def _variable(path: str) -> str:
    return re.sub(r"\W", "$", path)
