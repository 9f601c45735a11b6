//! Searches the rows of a table as they were at one moment.

use std::sync::Arc;

use pulp::Arch;
use rayon::prelude::*;
use reid_core::{Context, Error, ErrorKind, Metric, Result, Rows, Samples};

use super::compact::{Probe, TILE_ROWS};
use super::kernel;
use super::selection::Selection;
use super::table::Segment;
use crate::{CodeSpace, Filter, Hit, Item, Search};

/// Queries that meet the gallery in one pass. Rounded, they stay in the nearest cache.
const QUERY_BLOCK: usize = 128;

/// With fewer queries in a pass, it waits for memory.
const LEAST_QUERY_BLOCK: usize = 32;

/// It holds no lock, so a search may wait for other threads that in turn write to the gallery.
pub(crate) struct Snapshot {
    segments: Arc<Vec<Arc<Segment>>>,
    len: usize,
}

impl Snapshot {
    pub(super) fn new(segments: Arc<Vec<Arc<Segment>>>, len: usize) -> Self {
        Self { segments, len }
    }

    pub(crate) fn items(&self, filter: &Filter) -> impl Iterator<Item = &Item> {
        self.segments.iter().flat_map(|segment| &segment.items).filter(|item| filter.admits(item))
    }

    pub(crate) fn count(&self, filter: &Filter) -> usize {
        if filter.admits_all() { self.len } else { self.items(filter).count() }
    }

    pub(crate) fn search(
        &self,
        space: CodeSpace<'_>,
        queries: &[Samples<'_>],
        search: &Search,
        cx: &Context,
    ) -> Result<Vec<Vec<Hit>>> {
        self.search_on(Arch::new(), space, queries, search, cx)
    }

    pub(super) fn search_on(
        &self,
        arch: Arch,
        space: CodeSpace<'_>,
        queries: &[Samples<'_>],
        search: &Search,
        cx: &Context,
    ) -> Result<Vec<Vec<Hit>>> {
        if self.len == 0 || search.count == 0 {
            return Ok(vec![Vec::new(); queries.len()]);
        }
        let is_bounded = self.segments[0].compact.is_some() && !search.farthest;
        // Each share of the gallery must find its own limits, so threads rather divide the queries.
        let threads = rayon::current_num_threads();
        let groups = (queries.len() / LEAST_QUERY_BLOCK).max(1);
        let shares = threads.div_ceil(groups).min(self.segments.len());
        let block = queries.len().div_ceil(threads.div_ceil(shares)).clamp(1, QUERY_BLOCK);
        let blocks = queries.par_chunks(block).map(|queries| {
            cx.check_cancelled()?;
            if !is_bounded {
                return self.best_of(shares, |share| {
                    compare_all(share, space.metric, queries, search, cx)
                });
            }
            let centers: Vec<Center> = queries.iter().map(Center::of).collect();
            let mut hits =
                self.best_of(shares, |share| compare_near(arch, share, &centers, search))?;
            for (hits, center) in hits.iter_mut().zip(&centers) {
                hits.iter_mut().for_each(|hit| hit.distance += center.spread);
            }
            Ok(hits)
        });
        Ok(blocks.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Scans `shares` parts of the gallery in parallel, and joins each query's selections.
    fn best_of<'a>(
        &'a self,
        shares: usize,
        scan: impl Fn(&'a [Arc<Segment>]) -> Result<Vec<Selection<'a>>> + Sync + Send,
    ) -> Result<Vec<Vec<Hit>>> {
        let shares = self.segments.par_chunks(self.segments.len().div_ceil(shares));
        let joined = shares.map(scan).try_reduce_with(|mut all, share| {
            all.iter_mut().zip(share).for_each(|(all, share)| all.absorb(share));
            Ok(all)
        });
        Ok(joined.transpose()?.iter().flatten().map(Selection::hits).collect())
    }
}

/// A track in Euclidean space: the mean of `|q - g|²` over its frames is `|mean - g|² + spread`.
pub(crate) struct Center {
    pub(crate) mean: Vec<f32>,
    pub(crate) spread: f32,
}

impl Center {
    pub(crate) fn of(frames: &Samples<'_>) -> Self {
        let (rows, count) = (frames.rows(), frames.len() as f64);
        let mean_of = |column| rows.iter().map(|row| f64::from(row[column])).sum::<f64>() / count;
        let mean: Vec<f32> = (0..rows.ncols()).map(|column| mean_of(column) as f32).collect();
        let spread = rows.iter().map(|row| f64::from(reid_linalg::squared_distance(row, &mean)));
        let spread = (spread.sum::<f64>() / count) as f32;
        Self { mean, spread }
    }
}

/// Measures only the rows that the compact copy cannot rule out.
fn compare_near<'a>(
    arch: Arch,
    segments: &'a [Arc<Segment>],
    queries: &[Center],
    search: &'a Search,
) -> Result<Vec<Selection<'a>>> {
    let mut selections = vec![Selection::new(search); queries.len()];
    let mut probes: Vec<Probe> = queries.iter().map(|query| Probe::new(&query.mean)).collect();
    let admits_all = search.filter.admits_all();
    for segment in segments {
        let Some(compact) = &segment.compact else { continue };
        let codes = Rows::new(&segment.codes, queries[0].mean.len())?;
        // The filter is asked once about a tile, and only if the tile has a candidate.
        let (mut filtered_tile, mut admitted) = (None, 0);
        kernel::scan(arch, compact, &mut probes, &mut |query, tile, candidates| {
            let first = tile * TILE_ROWS;
            if filtered_tile.replace(tile) != Some(tile) {
                let items = segment.items[first..].iter().take(TILE_ROWS).rev();
                let bits = items.map(|item| u16::from(admits_all || search.filter.admits(item)));
                admitted = bits.fold(0, |bits, bit| bits << 1 | bit);
            }
            let mut left = candidates & admitted;
            while left != 0 {
                let row = first + left.trailing_zeros() as usize;
                let distance = reid_linalg::squared_distance(&queries[query].mean, codes.row(row));
                selections[query].offer(&segment.items[row], distance);
                left &= left - 1;
            }
            selections[query].limit()
        });
    }
    Ok(selections)
}

/// Asks the metric about every row that the filter admits.
fn compare_all<'a>(
    segments: &'a [Arc<Segment>],
    metric: &dyn Metric,
    queries: &[Samples<'_>],
    search: &'a Search,
    cx: &Context,
) -> Result<Vec<Selection<'a>>> {
    let mut selections = vec![Selection::new(search); queries.len()];
    let layout = metric.code_layout();
    for segment in segments {
        let is_admitted = |&row: &usize| search.filter.admits(&segment.items[row]);
        let rows: Vec<usize> = (0..segment.items.len()).filter(is_admitted).collect();
        if rows.is_empty() {
            continue;
        }
        let all = Rows::new(&segment.codes, layout.dim())?;
        let some = (rows.len() < all.nrows()).then(|| all.select(&rows));
        let cameras: Vec<_> = rows.iter().map(|&row| segment.cameras[row]).collect();
        let codes = Samples::new(some.as_ref().map_or(all, Rows::from));
        let codes = codes.with_layout(layout)?.with_cameras(&cameras)?;
        for (frames, selection) in queries.iter().zip(&mut selections) {
            cx.check_cancelled()?;
            for (&row, distance) in rows.iter().zip(mean_distances(metric, frames, &codes)?) {
                selection.offer(&segment.items[row], distance);
            }
        }
    }
    Ok(selections)
}

fn mean_distances(
    metric: &dyn Metric,
    frames: &Samples<'_>,
    codes: &Samples<'_>,
) -> Result<Vec<f32>> {
    let (mut means, mut distances) = (vec![0.0; codes.len()], vec![0.0; codes.len()]);
    for frame in frames.iter() {
        metric.distances(frame, codes, &mut distances)?;
        for (mean, distance) in means.iter_mut().zip(&distances) {
            *mean += distance / frames.len() as f32;
        }
    }
    if means.iter().any(|mean| !mean.is_finite()) {
        return Err(Error::new(
            ErrorKind::Numerical,
            "the metric gave a distance that is not finite",
        ));
    }
    Ok(means)
}
