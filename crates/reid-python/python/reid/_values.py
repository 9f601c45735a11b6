"""Names, numbers and times, as Python programs hold them."""

import math
import os
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta, timezone
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from . import _native
from .errors import InputError, InputTypeError

FilePath: TypeAlias = str | os.PathLike[str]
Name: TypeAlias = str | int | np.integer[Any]
Time: TypeAlias = float | datetime | np.datetime64 | str
Duration: TypeAlias = float | timedelta
Progress: TypeAlias = Callable[[str, int, int], object]

# One value for all rows, or one for each.
Names: TypeAlias = Name | Iterable[Name | None] | None
Times: TypeAlias = Time | Iterable[Time | None] | None

# A person, a camera, a track and a time.
Row: TypeAlias = tuple[str | None, str | None, str | None, float | None]

# What trackers and benchmarks write for no track and no person.
NOBODY = "-1"


def name_of(value: object) -> str | None:
    """A name as text. 7, 7.0 and "7" are one name, and NaN is none."""
    if hasattr(value, "item") and np.ndim(value) == 0:  # type: ignore[arg-type]
        value = value.item()
    if value is None or isinstance(value, str):
        return value or None
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, int) or isinstance(value, float) and value.is_integer():
        return str(int(value))
    raise InputTypeError(f"a name is text or a whole number, not {value!r}")


def required_name(what: str, value: object) -> str:
    name = name_of(value)
    if name is None:
        raise InputError(f"the {what} needs a name")
    return name


def seconds_of(time: object) -> float:
    """Every time without a zone is UTC, as in the command and in pandas."""
    if isinstance(time, str):
        return _native.parse_time(time)
    if isinstance(time, datetime):
        is_naive = time.tzinfo is None or time.utcoffset() is None
        return (time.replace(tzinfo=timezone.utc) if is_naive else time).timestamp()
    if isinstance(time, np.datetime64):
        return float((time - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    if isinstance(time, Real):
        return float(time)
    raise InputTypeError(f"a time is seconds, a datetime or text, not {time!r}")


def optional_seconds(time: object) -> float | None:
    return None if time is None else seconds_of(time)


def length_of(duration: Duration) -> float:
    return duration.total_seconds() if isinstance(duration, timedelta) else duration


def whole(what: str, value: object, least: int = 0) -> int:
    if not isinstance(value, Integral) or not least <= int(value) < 2**32:
        raise InputError(f"`{what}` must be a whole number from {least} up, not {value!r}")
    return int(value)


def column(what: str, values: object, count: int) -> list[Any]:
    """`count` values, of which a single one is repeated."""
    if isinstance(values, str) or not np.iterable(values):
        return [values] * count
    listed = list(values)
    if len(listed) != count:
        raise InputError(f"`{what}` has {len(listed)} values for {count} rows")
    return listed


def rows_of(
    count: int, people: Names, cameras: Names, tracks: Names = None, times: Times = None
) -> list[Row]:
    def known(value: object) -> str | None:
        return None if (name := name_of(value)) == NOBODY else name

    def known_time(time: object) -> float | None:
        # NaN and NaT alone differ from themselves.
        return None if time is None or time != time else seconds_of(time)  # noqa: PLR0124

    columns = zip(
        map(known, column("people", people, count)),
        map(name_of, column("cameras", cameras, count)),
        map(known, column("tracks", tracks, count)),
        map(known_time, column("times", times, count)),
        strict=True,
    )
    return list(columns)
