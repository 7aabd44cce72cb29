"""Reports as files."""

from collections.abc import Iterable

from fastapi import Response

from whyso.csv_text import csv_text


def csv_response(rows: Iterable[Iterable[object]], name: str) -> Response:
    headers = {"Cache-Control": "no-store", "Content-Disposition": f'attachment; filename="{name}.csv"'}
    # Excel reads UTF-8 only after a byte order mark.
    return Response(csv_text(rows).encode("utf-8-sig"), headers=headers, media_type="text/csv")
