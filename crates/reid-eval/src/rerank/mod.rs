//! Steps that improve a batch of rankings by looking at all queries together.

mod hubness;
mod k_reciprocal;
mod neighbors;

use std::fmt;
use std::str::FromStr;

use reid_core::{Context, Error, ErrorKind, Matrix, Metric, Result, Samples};
use reid_linalg::distance_matrix;

pub use self::hubness::Hubness;
pub use self::k_reciprocal::KReciprocal;

/// The most distances in a re-ranked result: 4 GiB of them.
const MAX_DISTANCES: usize = 1 << 30;

/// A way to re-rank a batch of queries.
///
/// Each query's result then depends on the other queries, so it cannot be compared with results
/// for single queries. [`Evaluation::uses_other_queries`](crate::Evaluation::uses_other_queries)
/// carries that label.
///
/// ```
/// use reid_eval::{KReciprocal, Reranker};
///
/// assert_eq!("k-reciprocal".parse::<Reranker>()?, KReciprocal::new().into());
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Reranker {
    /// Compares the neighborhoods of two images. It suits galleries with many images a person.
    KReciprocal(KReciprocal),
    /// Demotes gallery images that are close to many queries. It suits one image a person.
    Hubness(Hubness),
}

impl Reranker {
    /// Every re-ranker, with its default parameters.
    pub const ALL: &'static [Self] =
        &[Self::KReciprocal(KReciprocal::new()), Self::Hubness(Hubness::new())];

    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::KReciprocal(_) => "k-reciprocal",
            Self::Hubness(_) => "hubness",
        }
    }

    /// New distances: a row for each of the codes `queries`, with a column for each of `gallery`.
    /// Refuses a result of more than 2³⁰ distances.
    pub fn rerank(
        self,
        metric: &dyn Metric,
        queries: &Samples<'_>,
        gallery: &Samples<'_>,
        cx: &Context,
    ) -> Result<Matrix> {
        let (rows, columns) = (queries.len(), gallery.len());
        if rows.saturating_mul(columns) > MAX_DISTANCES {
            let message = format!(
                "re-ranking {rows} queries against {columns} images passes the limit of \
                 {MAX_DISTANCES} distances; take fewer queries at a time"
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        for (side, codes) in [("query codes", queries), ("gallery codes", gallery)] {
            codes.check_dim(metric.code_layout().dim()).map_err(|error| error.at(side))?;
            codes.rows().check_finite().map_err(|error| error.at(side))?;
        }
        match self {
            Self::KReciprocal(step) => step.rerank(metric, queries, gallery, cx),
            Self::Hubness(step) => step.apply(distance_matrix(metric, queries, gallery, cx)?),
        }
    }
}

impl From<KReciprocal> for Reranker {
    fn from(step: KReciprocal) -> Self {
        Self::KReciprocal(step)
    }
}

impl From<Hubness> for Reranker {
    fn from(step: Hubness) -> Self {
        Self::Hubness(step)
    }
}

impl fmt::Display for Reranker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Reranker {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = || Self::ALL.iter().copied();
        all()
            .find(|reranker| reranker.name() == name)
            .ok_or_else(|| Error::unknown_name("re-ranker", name, all().map(Self::name)))
    }
}

fn check_share(name: &str, value: f32) -> Result<()> {
    if !(0.0..=1.0).contains(&value) {
        return Err(Error::parameter(name, format!("must be from 0 to 1, not {value}")));
    }
    Ok(())
}

fn check_count(name: &str, value: usize, most: usize) -> Result<()> {
    if !(1..=most).contains(&value) {
        return Err(Error::parameter(name, format!("must be from 1 to {most}, not {value}")));
    }
    Ok(())
}
