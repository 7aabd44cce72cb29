"""Derives the reader of a field from its declared type, so that a new option needs no reader of its own."""

from collections.abc import Callable
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

import msgspec
from msgspec import inspect

Reader = Callable[[Any], Any]
"""Returns the canonical value, or raises ValueError with the cure."""

_WORDS_FOR_BOOLEANS = {
    **dict.fromkeys(["yes", "y", "t", "on"], True),
    **dict.fromkeys(["no", "n", "f", "off"], False),
}


class ReadBy(NamedTuple):
    """In `Annotated`, names the reader of a type that has more spellings than msgspec knows."""

    reader: Reader


class Cure(NamedTuple):
    """In `Annotated`, says what to send in place of a wrong value, where a pattern would tell nobody."""

    text: str


class Declared(NamedTuple):
    """A type annotation, taken apart."""

    base: Any
    """The type without `Annotated` and without `| None`."""
    annotations: tuple[Any, ...] = ()
    is_optional: bool = False

    @property
    def is_list(self) -> bool:
        return get_origin(self.base) is list


def taken_apart(annotation: Any) -> Declared:
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin is Annotated:
        inner = taken_apart(arguments[0])
        return inner._replace(annotations=inner.annotations + arguments[1:])
    if origin in (Union, UnionType):
        [other] = (argument for argument in arguments if argument is not NoneType)
        return taken_apart(other)._replace(is_optional=True)
    return Declared(annotation)


def reader_for(annotation: Any, own_readers: dict[Any, Reader]) -> Reader:
    """The reader of a value that is not null. It takes a number as text, and one value as a list of one.

    `own_readers` has the readers of annotated types such as `Id`, to use in place of msgspec.
    """
    declared = taken_apart(annotation)
    for each in declared.annotations:
        if isinstance(each, ReadBy):
            return each.reader
    for alias, reader in own_readers.items():
        if get_args(alias)[1] in declared.annotations:
            return reader
    if declared.base is bool:
        return _read_boolean

    constrained = Annotated[declared.base, *declared.annotations] if declared.annotations else declared.base
    info = inspect.type_info(constrained)
    info = info.type if isinstance(info, inspect.Metadata) else info
    if isinstance(info, inspect.ListType):
        return _list_reader(reader_for(get_args(declared.base)[0], own_readers), info)
    cures = [each.text for each in declared.annotations if isinstance(each, Cure)]
    return _converter(constrained, cures[0] if cures else _cure_for(info))


def _read_boolean(value: object) -> bool:
    spelt = _WORDS_FOR_BOOLEANS.get(value.lower(), value) if isinstance(value, str) else value
    try:
        return msgspec.convert(spelt, bool, strict=False)
    except msgspec.ValidationError:
        raise ValueError("send true or false") from None


def _list_reader(read_one: Reader, info: inspect.ListType) -> Reader:
    def read(value: object) -> list[Any]:
        values = value if isinstance(value, list) else [value]
        if info.min_length is not None and len(values) < info.min_length:
            raise ValueError(f"send at least {info.min_length}")
        if info.max_length is not None and len(values) > info.max_length:
            raise ValueError(f"send at most {info.max_length:,}, not {len(values):,}")
        return [read_one(each) for each in values]

    return read


def _converter(constrained: Any, cure: str | None) -> Reader:
    # msgspec analyses a struct's types once, but any other type at every call.
    holder = msgspec.defstruct("Holder", [("value", constrained)], array_like=True)

    def read(value: object) -> Any:
        try:
            held: Any = msgspec.convert([value], holder, strict=False)
        except msgspec.ValidationError as error:
            raise ValueError(cure or str(error).replace("$[0]", "$").removesuffix(" - at `$`")) from None
        return held.value

    return read


def _cure_for(info: inspect.Type) -> str | None:
    """What to send instead, for the types of which msgspec's own message would not say it."""
    match info:
        case inspect.LiteralType(values=values):
            return f"send one of {', '.join(map(str, values))}"
        case inspect.IntType(ge=int(least), le=int(most)):
            return f"send a whole number from {least:,} to {most:,}"
        case inspect.DateType():
            return "send a day, such as 2024-03-01"
    return None
