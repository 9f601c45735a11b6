"""What reid raises. Each exception is an `Error`, and also the built-in one that fits."""

import sys
import warnings
from types import FrameType


class Error(Exception):
    """Any failure of reid."""


class InputError(Error, ValueError):
    """Data or a setting cannot be used."""


class InputTypeError(InputError, TypeError):
    """An argument is of the wrong kind, such as an image of floats."""


class ModelMismatchError(InputError):
    """A gallery holds the codes of another model."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class NotFoundError(FileError, FileNotFoundError):
    """There is no such file or gallery."""


class FormatError(Error, ValueError):
    """A file is damaged, of another kind, or from a later release."""


class StorageError(Error, OSError):
    """A database failed or cannot be reached."""


class ReidWarning(UserWarning):
    """The work goes on, but you should know this."""


_KINDS: dict[str, type[Error]] = {
    "InvalidInput": InputError,
    "InvalidParameter": InputError,
    "LimitExceeded": InputError,
    "Unsupported": InputError,
    "ModelMismatch": ModelMismatchError,
    "Io": FileError,
    "NotFound": NotFoundError,
    "Damaged": FormatError,
    "NewerVersion": FormatError,
    "Storage": StorageError,
}


def _of(kind: str, message: str) -> Error:
    return _KINDS.get(kind, Error)(message)


def _warn(message: str) -> None:
    """Warns at the line of the user's code that called reid."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, ReidWarning, stacklevel=level)
