//! Re-ranking that demotes hubs.

use reid_core::{Matrix, Result};

use super::{check_count, check_share};

/// Demotes *hubs*: gallery images that are close to many queries.
///
/// `d'(q, g) = d(q, g) - w · (mean distance from g to its k nearest queries)`, with `k` = 5 and
/// `w` = 1/2. This ranks as the cross-domain similarity local scaling of Conneau et al. 2018 does.
/// The defaults were chosen by looking at VIPeR and checked on PRID 2011.
///
/// ```
/// use reid_core::Matrix;
///
/// // Image 0 is closest to both queries, and the first query has the better claim to it.
/// let distances = Matrix::new(vec![0.0, 9.0, 4.0, 5.0], 2)?;
/// let reranked = reid_eval::Hubness::new().apply(distances)?;
/// assert_eq!(reranked.row(1), [3.0, 1.5]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hubness {
    neighbors: usize,
    weight: f32,
}

impl Hubness {
    /// The default parameters.
    pub const fn new() -> Self {
        Self { neighbors: 5, weight: 0.5 }
    }

    /// Sets `k`, from 1 to 200.
    #[must_use]
    pub fn with_neighbors(mut self, neighbors: usize) -> Self {
        self.neighbors = neighbors;
        self
    }

    /// Sets `w`, from 0 to 1.
    #[must_use]
    pub fn with_weight(mut self, weight: f32) -> Self {
        self.weight = weight;
        self
    }

    /// Re-ranks plain distances: a row for each query, with a column for each gallery image.
    pub fn apply(self, mut distances: Matrix) -> Result<Matrix> {
        check_count("neighbors", self.neighbors, 200)?;
        check_share("weight", self.weight)?;
        distances.view().check_finite().map_err(|error| error.at("distances"))?;

        // Row `i` holds each column's `i`-th least distance so far: an insertion sort of all
        // columns at once.
        let count = self.neighbors.min(distances.nrows());
        let mut least = Matrix::from_fn(count, distances.ncols(), |_, _| f32::INFINITY);
        let mut carried = vec![0.0; distances.ncols()];
        for row in distances.iter() {
            carried.copy_from_slice(row);
            for place in 0..count {
                for (kept, next) in least.row_mut(place).iter_mut().zip(&mut carried) {
                    (*kept, *next) = if *next < *kept { (*next, *kept) } else { (*kept, *next) };
                }
            }
        }
        let share = self.weight / count as f32;
        let relief = |column: usize| least.iter().map(|row| share * row[column]).sum();
        let reliefs: Vec<f32> = (0..distances.ncols()).map(relief).collect();
        for query in 0..distances.nrows() {
            for (distance, relief) in distances.row_mut(query).iter_mut().zip(&reliefs) {
                *distance -= relief;
            }
        }
        Ok(distances)
    }
}

impl Default for Hubness {
    fn default() -> Self {
        Self::new()
    }
}
