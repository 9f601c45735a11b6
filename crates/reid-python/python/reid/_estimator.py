"""The learners' base where scikit-learn is installed."""

from typing import Any

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data


class Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    def _training_set(self, X: ArrayLike, y: ArrayLike) -> Any:
        return validate_data(self, X, y, ensure_min_samples=2)

    def _rows(self, X: ArrayLike) -> Any:
        check_is_fitted(self, "model_")
        return validate_data(self, X, reset=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
