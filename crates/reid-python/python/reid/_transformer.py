"""What all learners share: scikit-learn's conventions."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _looks, _native
from ._data import Recipe
from ._model import Model

if TYPE_CHECKING:
    from typing_extensions import Self

    from ._plain_estimator import Estimator
else:
    try:
        from ._estimator import Estimator
    except ImportError:
        from ._plain_estimator import Estimator


@dataclass(kw_only=True, eq=False, repr=False)
class Learner(Estimator):
    """After `fit`, `model_` is a `Model` that a gallery or a linker can take."""

    _name: ClassVar[str]
    random_state: int = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learns from the rows `X`, of which those with equal `y` show one person."""
        X, y = self._training_set(X, y)
        people = np.unique(np.asarray(y), return_inverse=True)[1].ravel().tolist()
        given = {own.name: getattr(self, own.name) for own in fields(self)}
        seed = given.pop("random_state") or 0
        parameters = {name: value for name, value in given.items() if value is not None}
        recipe = Recipe(learner=self._name, parameters=parameters, seed=seed)
        self.model_ = Model(_native.Model.fit(_looks.matrix(X), people, recipe))
        self._n_features_out = self.model_.code_dim
        return self

    def transform(self, X: ArrayLike) -> NDArray[np.float32]:
        """The code of each row."""
        rows = self._rows(X)
        return self.model_.embed(rows)
