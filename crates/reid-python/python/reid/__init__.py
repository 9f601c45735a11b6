"""Who is who across cameras, from a tracker's output, with no labels and no GPU.

`link` turns tracks into people, and a `Linker` does so while the cameras run. `train` learns a
`Model` of a site, and a `Gallery` keeps the people that it has seen.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from ._counts import Counts, Zone, counts
from ._data import write_demo_site
from ._evaluation import Scores, cmc, evaluate
from ._gallery import Found, Gallery, Hit, Item, Visit
from ._linker import Answer, Linker, Merge
from ._links import Leg, Link, Links, Question, erase_person, link
from ._model import Model, train
from ._native import VERSION
from ._tracking import track
from .errors import (
    Error,
    FileError,
    FormatError,
    InputError,
    InputTypeError,
    ModelMismatchError,
    NotFoundError,
    ReidWarning,
    StorageError,
)

__version__ = VERSION
__all__ = [
    "Answer",
    "Counts",
    "Error",
    "FileError",
    "FormatError",
    "Found",
    "Gallery",
    "Hit",
    "InputError",
    "InputTypeError",
    "Item",
    "Leg",
    "Link",
    "Linker",
    "Links",
    "Merge",
    "Model",
    "ModelMismatchError",
    "NotFoundError",
    "Question",
    "ReidWarning",
    "Scores",
    "StorageError",
    "Visit",
    "Zone",
    "cmc",
    "counts",
    "erase_person",
    "evaluate",
    "learners",
    "link",
    "track",
    "train",
    "write_demo_site",
]

if TYPE_CHECKING:
    from . import learners
else:

    def __getattr__(name: str) -> ModuleType:
        # Importing scikit-learn takes a second, which only the learners' users should wait.
        if name == "learners":
            return importlib.import_module(".learners", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
