"""The learners' base without scikit-learn."""

from typing import Any

from numpy.typing import ArrayLike

from .errors import InputError


class Estimator:
    def fit_transform(self: Any, X: ArrayLike, y: ArrayLike) -> Any:
        return self.fit(X, y).transform(X)

    def _training_set(self, X: ArrayLike, y: ArrayLike) -> Any:
        return X, y

    def _rows(self, X: ArrayLike) -> Any:
        if not hasattr(self, "model_"):
            raise InputError("the learner is not fitted yet")
        return X
