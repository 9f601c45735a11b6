"""The learners as scikit-learn transformers."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import reid

LEARNERS = reid.learners.Learner.__subclasses__()


def people():
    """Two columns tell 30 people apart, and four are loud noise."""
    random, y = np.random.default_rng(0), np.arange(180) % 30
    noise = random.normal(size=(180, 6)) * [0.03, 0.03, 1, 1, 1, 1]
    return noise + np.pad(random.normal(size=(30, 2)), [(0, 0), (0, 4)])[y], y


@pytest.mark.parametrize("learner", LEARNERS)
def test_scikit_learns_own_checks(learner):
    check_estimator(learner())


@pytest.mark.parametrize("learner", LEARNERS)
def test_codes_are_linear_and_their_distance_is_the_models(learner):
    X, y = people()
    fitted = learner().fit(X, [f"person {one}" for one in y])
    codes = fitted.transform(X)
    np.testing.assert_allclose(
        fitted.transform((X[:9] + X[9:18]) / 2), (codes[:9] + codes[9:18]) / 2, atol=1e-3
    )
    gallery = reid.Gallery(None, fitted.model_)
    gallery.add("second", X[1])
    assert gallery.search(X[0])[0].distance == pytest.approx(
        np.sum((codes[0] - codes[1]) ** 2), rel=1e-3
    )


@pytest.mark.parametrize("learner", LEARNERS)
def test_each_parameter_reaches_the_learner(learner):
    for name in learner().get_params():
        with pytest.raises(
            reid.InputError, match="`seed`" if name == "random_state" else "cannot be `x`"
        ):
            clone(learner(**{name: "x"})).fit(*people())


def test_a_grid_search_finds_the_better_setting():
    pipeline = make_pipeline(reid.learners.Xqda(), KNeighborsClassifier(1))
    search = GridSearchCV(pipeline, {"xqda__max_dim": [1, 2]}, cv=3).fit(*people())
    assert search.best_params_ == {"xqda__max_dim": 2} and search.best_score_ > 0.85
    assert (
        KNeighborsClassifier(1)
        .fit(*(own[:120] for own in people()))
        .score(*(own[120:] for own in people()))
        < 0.4
    )


def test_scikit_learn_is_optional():
    program = """
import sys
sys.modules["sklearn"] = None
import numpy, reid
X = numpy.random.default_rng(0).random((20, 3))
print(reid.learners.Lda(dim=2).fit_transform(X, numpy.arange(20) % 5).shape)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "(20, 2)\n"
