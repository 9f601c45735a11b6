//! Re-ranking with k-reciprocal encoding (Zhong et al., CVPR 2017).

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use reid_core::{Context, Matrix, Metric, Result, Samples};

use super::neighbors::{Items, Neighborhood};
use super::{check_count, check_share};

/// Items whose distances to all others one thread holds at a time.
const BLOCK: usize = 192;

/// Weights on a few items, in ascending order of item.
type Encoding = Vec<(usize, f32)>;

/// Re-ranking with k-reciprocal encoding (Zhong et al., CVPR 2017).
///
/// Queries and gallery are pooled, and `D` is each item's distances over the greatest of them.
/// `R(i, k)` holds those of the `k` nearest neighbors of `i` that have `i` among their own.
///
/// 1. `R*(i)` is `R(i, k₁)` with every `R(j, k₁/2)` of a member `j` that lies over 2/3 inside it.
/// 2. `Vᵢ` puts weights proportional to `exp(-Dᵢⱼ)` on `R*(i)`, and is then averaged over the `k₂`
///    nearest items.
/// 3. With the overlap `o = Σⱼ min(V_qⱼ, V_gⱼ)`, the result is `(1 - λ)(1 - o/(2 - o)) + λ D_qg`.
///
/// Only neighbor lists are kept, never the square matrix of all distances. The metric must be able
/// to compare any two of the codes. [`Reranker::rerank`](crate::Reranker::rerank) runs it.
///
/// ```
/// use reid_eval::{KReciprocal, Plan, Protocol};
///
/// let small_gallery = KReciprocal::new().with_neighbors(8).with_averaged(3);
/// let plan = Plan::new(Protocol::RandomQuery).with_reranker(small_gallery);
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct KReciprocal {
    neighbors: usize,
    averaged: usize,
    original_weight: f32,
}

impl KReciprocal {
    /// The paper's parameters for Market-1501: `k₁` = 20, `k₂` = 6 and `λ` = 0.3.
    pub const fn new() -> Self {
        Self { neighbors: 20, averaged: 6, original_weight: 0.3 }
    }

    /// Sets `k₁`, from 1 to 200. It should be near the number of images of one person.
    #[must_use]
    pub fn with_neighbors(mut self, neighbors: usize) -> Self {
        self.neighbors = neighbors;
        self
    }

    /// Sets `k₂`, from 1 to 200. It counts the item itself.
    #[must_use]
    pub fn with_averaged(mut self, averaged: usize) -> Self {
        self.averaged = averaged;
        self
    }

    /// Sets `λ`, the weight of the original distance, from 0 to 1.
    #[must_use]
    pub fn with_original_weight(mut self, weight: f32) -> Self {
        self.original_weight = weight;
        self
    }

    pub(super) fn rerank(
        self,
        metric: &dyn Metric,
        queries: &Samples<'_>,
        gallery: &Samples<'_>,
        cx: &Context,
    ) -> Result<Matrix> {
        check_count("neighbors", self.neighbors, 200)?;
        check_count("averaged", self.averaged, 200)?;
        check_share("original-weight", self.original_weight)?;
        let mut distances = Matrix::zeros(queries.len(), gallery.len());
        if queries.is_empty() || gallery.is_empty() {
            return Ok(distances);
        }
        let items = Items::new(metric, queries, gallery)?;
        let neighborhoods = self.scan(&items, &mut distances, cx)?;
        let encodings = self.encode(&items, &neighborhoods, cx)?;
        let (query_encodings, gallery_encodings) = encodings.split_at(queries.len());

        let mut holders: Vec<Encoding> = vec![Vec::new(); items.len()];
        for (column, encoding) in gallery_encodings.iter().enumerate() {
            encoding.iter().for_each(|&(item, weight)| holders[item].push((column, weight)));
        }
        let rows = distances.as_mut_slice().par_chunks_mut(gallery.len());
        rows.zip(query_encodings).zip(&neighborhoods).try_for_each(|((row, encoding), own)| {
            let mut overlaps = vec![0.0_f32; row.len()];
            for &(item, weight) in encoding {
                for &(column, other) in &holders[item] {
                    overlaps[column] += weight.min(other);
                }
            }
            for (distance, overlap) in row.iter_mut().zip(overlaps) {
                let jaccard = 1.0 - overlap / (2.0 - overlap);
                *distance = (1.0 - self.original_weight) * jaccard
                    + self.original_weight * own.scaled(*distance);
            }
            cx.check_cancelled()
        })?;
        Ok(distances)
    }

    /// The one pass over all pairs. It leaves the distances from queries to gallery in `original`.
    fn scan(
        self,
        items: &Items<'_>,
        original: &mut Matrix,
        cx: &Context,
    ) -> Result<Vec<Neighborhood>> {
        let (query_count, gallery_count) = (original.nrows(), original.ncols());
        let mut targets: Vec<&mut [f32]> =
            original.as_mut_slice().chunks_mut(BLOCK * gallery_count).collect();
        targets.resize_with(items.len().div_ceil(BLOCK), Default::default);
        let (k, done) = (self.neighbors.max(self.averaged), AtomicUsize::new(0));
        let scan_block = |(block, target): (usize, &mut [f32])| -> Result<Vec<_>> {
            cx.progress("re-ranking", done.load(Ordering::Relaxed), items.len())?;
            let run = block * BLOCK..items.len().min((block + 1) * BLOCK);
            let rows = items.rows(run.clone(), cx)?;
            for (target, row) in target.chunks_exact_mut(gallery_count).zip(rows.iter()) {
                target.copy_from_slice(&row[query_count..]);
            }
            done.fetch_add(run.len(), Ordering::Relaxed);
            run.zip(rows.iter()).map(|(item, row)| Neighborhood::new(item, row, k)).collect()
        };
        let blocks: Vec<_> =
            targets.into_par_iter().enumerate().map(scan_block).collect::<Result<_>>()?;
        cx.progress("re-ranking", items.len(), items.len())?;
        Ok(blocks.into_iter().flatten().collect())
    }

    /// Steps 1 and 2: the rows of `V`.
    fn encode(
        self,
        items: &Items<'_>,
        neighborhoods: &[Neighborhood],
        cx: &Context,
    ) -> Result<Vec<Encoding>> {
        let near = reciprocal(neighborhoods, self.neighbors);
        let nearer = reciprocal(neighborhoods, self.neighbors / 2);
        let weigh = |(item, own): (usize, &Neighborhood)| -> Result<Encoding> {
            cx.check_cancelled()?;
            let members = expanded(&near[item], &nearer);
            let distances = items.distances(item, &members)?;
            let weights: Vec<f32> = distances.iter().map(|&to| (-own.scaled(to)).exp()).collect();
            let total: f32 = weights.iter().sum();
            Ok(members.into_iter().zip(weights.iter().map(|weight| weight / total)).collect())
        };
        let plain: Vec<_> =
            neighborhoods.par_iter().enumerate().map(weigh).collect::<Result<_>>()?;
        Ok(neighborhoods.par_iter().map(|own| mean(&plain, own.top(self.averaged - 1))).collect())
    }
}

impl Default for KReciprocal {
    fn default() -> Self {
        Self::new()
    }
}

/// `R(i, k)` for every item.
fn reciprocal(neighborhoods: &[Neighborhood], k: usize) -> Vec<Vec<usize>> {
    let tops: Vec<&[usize]> = neighborhoods.iter().map(|own| own.top(k)).collect();
    let mutual = |item: usize| {
        tops[item].iter().copied().filter(|&other| tops[other].contains(&item)).collect()
    };
    (0..tops.len()).into_par_iter().map(mutual).collect()
}

/// `R*`, in ascending order.
fn expanded(near: &[usize], nearer: &[Vec<usize>]) -> Vec<usize> {
    let mut members = near.to_vec();
    for candidates in near.iter().map(|&member| &nearer[member]) {
        let shared = candidates.iter().filter(|candidate| near.contains(candidate)).count();
        if 3 * shared > 2 * candidates.len() {
            members.extend(candidates);
        }
    }
    members.sort_unstable();
    members.dedup();
    members
}

fn mean(encodings: &[Encoding], chosen: &[usize]) -> Encoding {
    let mut all: Encoding = chosen.iter().flat_map(|&item| &encodings[item]).copied().collect();
    all.sort_by_key(|&(item, _)| item);
    let average = |equal: &[(usize, f32)]| {
        (equal[0].0, equal.iter().map(|(_, weight)| weight).sum::<f32>() / chosen.len() as f32)
    };
    all.chunk_by(|a, b| a.0 == b.0).map(average).collect()
}
