"""Reads Parquet files, as warehouses and data frames write them."""

from collections.abc import Iterator
from contextlib import suppress
from io import SEEK_END
from typing import IO, Any

import msgspec
from arro3.io import read_parquet

from whyso.errors import InvalidError, shown
from whyso_import.files.records import Records
from whyso_import.outcomes import Rejected, Row

_encoder = msgspec.json.Encoder(decimal_format="number", enc_hook=str)


class Parquet(Records):
    description = "Parquet"
    unit = "row"

    def rows(self) -> Iterator[Row | Rejected]:
        with self.content.binary() as binary:
            for number, record in enumerate(_records(binary), 1):
                # As JSON, dates become text and NaN becomes null.
                yield self._row(number, _encoder.encode(_as_text(record)).decode())


def _as_text(value: Any) -> Any:
    """Decodes the text that some writers store as plain bytes. Other bytes, such as a UUID, become base64."""
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):
            return value.decode()
    if isinstance(value, dict):
        return {name: _as_text(part) for name, part in value.items()}
    return list(map(_as_text, value)) if isinstance(value, list) else value


def _records(binary: IO[bytes]) -> Iterator[dict[str, Any]]:
    try:
        binary.seek(-4, SEEK_END)
        if binary.read(4) != b"PAR1":
            raise ValueError("it is cut short")
        for batch in read_parquet(binary):
            columns = [column.to_pylist() for column in batch.columns]
            for values in zip(*columns, strict=True):
                cells = zip(batch.column_names, values, strict=True)
                yield {name: value for name, value in cells if value is not None}
    except (KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # a panic in arro3's Rust code is no Exception
        raise InvalidError(
            f"this is not a sound Parquet file ({shown(str(error))}): export it again"
        ) from None
