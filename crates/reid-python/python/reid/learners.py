"""The linear metric learners, as scikit-learn transformers.

`fit(X, y)` takes rows and their people. After `transform`, the Euclidean distance is the learned
one. A parameter that is None keeps the learner's own default. scikit-learn is optional.
"""

from dataclasses import dataclass

from ._transformer import Learner


@dataclass(kw_only=True, eq=False, repr=False)
class Xqda(Learner):
    """Cross-view quadratic discriminant analysis (Liao et al., CVPR 2015)."""

    _name = "xqda"
    ridge: float | None = None
    max_dim: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class Kissme(Learner):
    """Keep-it-simple metric learning (Köstinger et al., CVPR 2012)."""

    _name = "kissme"
    ridge: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class Lda(Learner):
    """Linear discriminant analysis."""

    _name = "lda"
    dim: int | None = None
    ridge: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class Mahalanobis(Learner):
    """Whitens the differences of matching pairs."""

    _name = "mahalanobis"
    ridge: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class TraceDifference(Learner):
    """Relaxed pairwise metric learning (Hirzer et al., ECCV 2012)."""

    _name = "trace-difference"
    dim: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class Eiml(Learner):
    """Efficient impostor-based metric learning (Hirzer et al., AVSS 2012)."""

    _name = "eiml"
    dim: int | None = None
    margin: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class Lmnn(Learner):
    """Large margin nearest neighbor (Weinberger and Saul, JMLR 2009)."""

    _name = "lmnn"
    neighbors: int | None = None
    push_weight: float | None = None
    iterations: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class LmnnR(Learner):
    """LMNN with rejection (Dikmen et al., ACCV 2010)."""

    _name = "lmnn-r"
    neighbors: int | None = None
    push_weight: float | None = None
    iterations: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class Itml(Learner):
    """Information-theoretic metric learning (Davis et al., ICML 2007)."""

    _name = "itml"
    slack_weight: float | None = None
    negatives: int | None = None
    sweeps: int | None = None
    tolerance: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class Ldml(Learner):
    """Logistic discriminant metric learning (Guillaumin et al., ICCV 2009)."""

    _name = "ldml"
    negatives: int | None = None
    iterations: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class Pcca(Learner):
    """Pairwise constrained component analysis (Mignon and Jurie, CVPR 2012)."""

    _name = "pcca"
    dim: int | None = None
    sharpness: float | None = None
    negatives: int | None = None
    iterations: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class Mcml(Learner):
    """Metric learning by collapsing classes (Globerson and Roweis, NIPS 2005)."""

    _name = "mcml"
    iterations: int | None = None
    kept_share: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class Mlr(Learner):
    """Metric learning to rank (McFee and Lanckriet, ICML 2010)."""

    _name = "mlr"
    slack_weight: float | None = None
    cutoff: int | None = None
    rounds: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class Cml(Learner):
    """Coupled metric learning (Li et al.): MCML, and then MLR."""

    _name = "cml"
