//! A copy of the codes at one byte a number, which rules out most rows without reading them.
//!
//! A code `g` is rounded to `ĝ`, a multiple of a vector of small integers, and a query `q` to `q̂`.
//! By the triangle inequality
//!
//! `|q - g| ≥ |q̂ - ĝ| - |q - q̂| - |g - ĝ|`,
//!
//! where `|q̂ - ĝ|² = |q̂|² + |ĝ|² - 2 q̂·ĝ` needs one dot product of integers. A row is skipped
//! only if this bound puts it beyond the worst hit so far, so the search stays exact.

use pulp::{Arch, Simd, WithSimd};

/// Rows that are compared at once, one in each 32-bit lane.
pub(super) const TILE_ROWS: usize = 16;

/// Numbers of a row that share a lane.
const LANE_NUMBERS: usize = 4;

/// Dot products of longer rows could overflow 32 bits.
pub(super) const MAX_DIM: usize = 1 << 17;

/// Rows are stored unsigned, shifted by this much, as the processor's byte product needs.
const SHIFT: u8 = 128;
const ROW_LEVELS: f32 = 127.0;

/// Queries have one bit less, so that the sum of two byte products fits in 16 bits.
const QUERY_LEVELS: f32 = 63.0;

/// Covers the rounding of the few `f32` operations in the bound.
const ROUNDING: f32 = 1e-5;

/// Covers squares that are too small for `f32`.
const UNDERFLOW: f32 = 1e-15;

/// Four numbers of each row of a tile.
pub(super) type Cell = [[u8; LANE_NUMBERS]; TILE_ROWS];

/// What the bound needs to know about each row of a tile.
#[derive(Clone, Default)]
pub(super) struct Tile {
    pub(super) scales: [f32; TILE_ROWS],
    pub(super) squared_norms: [f32; TILE_ROWS],
    pub(super) errors: [f32; TILE_ROWS],
}

#[derive(Clone)]
pub(super) struct Compact {
    pub(super) tiles: Vec<Tile>,
    pub(super) cells: Vec<Cell>,
    pub(super) cells_per_tile: usize,
}

impl Compact {
    pub(super) fn with_capacity(dim: usize, rows: usize) -> Self {
        let (tiles, cells_per_tile) = (rows.div_ceil(TILE_ROWS), dim.div_ceil(LANE_NUMBERS));
        let cells = Vec::with_capacity(tiles * cells_per_tile);
        Self { tiles: Vec::with_capacity(tiles), cells, cells_per_tile }
    }

    /// Replaces a row, or adds the next one.
    pub(super) fn set(&mut self, row: usize, code: &[f32]) {
        let (tile, lane) = (row / TILE_ROWS, row % TILE_ROWS);
        if tile == self.tiles.len() {
            self.tiles.push(Tile::default());
            self.cells.resize(self.tiles.len() * self.cells_per_tile, Cell::default());
        }
        let rounded = Rounded::new(code, ROW_LEVELS);
        let cells = &mut self.cells[tile * self.cells_per_tile..];
        for (cell, levels) in cells.iter_mut().zip(&rounded.levels) {
            cell[lane] = levels.map(|level| SHIFT.wrapping_add_signed(level));
        }
        let tile = &mut self.tiles[tile];
        tile.scales[lane] = rounded.scale;
        tile.squared_norms[lane] = rounded.squared_norm;
        tile.errors[lane] = rounded.error;
    }

    /// Drops the tiles after `rows`. The spare lanes of the last tile keep meaningless numbers.
    pub(super) fn truncate(&mut self, rows: usize) {
        self.tiles.truncate(rows.div_ceil(TILE_ROWS));
        self.cells.truncate(self.tiles.len() * self.cells_per_tile);
    }
}

/// A rounded query, and how far from it a rounded row can be while it may still be a hit.
#[derive(Clone)]
pub(super) struct Probe {
    pub(super) levels: Vec<[i8; LANE_NUMBERS]>,
    /// Cancels the rows' shift in the dot product.
    pub(super) start: i32,
    pub(super) scale: f32,
    pub(super) squared_norm: f32,
    pub(super) reach: f32,
    error: f32,
}

impl Probe {
    pub(super) fn new(query: &[f32]) -> Self {
        let Rounded { levels, scale, squared_norm, error } = Rounded::new(query, QUERY_LEVELS);
        let sum: i32 = levels.as_flattened().iter().map(|&level| i32::from(level)).sum();
        let start = -i32::from(SHIFT) * sum;
        Self { levels, start, scale, squared_norm, reach: f32::INFINITY, error }
    }

    /// From now on only rows within `squared_distance`, as `f32` sums compute it, matter.
    pub(super) fn narrow(&mut self, squared_distance: f32) {
        let summation = f32::EPSILON * (LANE_NUMBERS * self.levels.len()) as f32;
        self.reach = squared_distance.sqrt() * (1.0 + ROUNDING + summation) + self.error;
    }
}

struct Rounded {
    levels: Vec<[i8; LANE_NUMBERS]>,
    scale: f32,
    /// At most the squared length of `scale * levels`.
    squared_norm: f32,
    /// At least the distance from the code to `scale * levels`.
    error: f32,
}

impl Rounded {
    fn new(code: &[f32], top_level: f32) -> Self {
        Arch::new().dispatch(Rounding { code, top_level })
    }
}

struct Rounding<'a> {
    code: &'a [f32],
    top_level: f32,
}

impl WithSimd for Rounding<'_> {
    type Output = Rounded;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Rounded {
        let Self { code, top_level } = self;
        // The bits of non-negative floats are in the floats' order, and integer maxima vectorize.
        let largest = code.iter().fold(0, |largest, value| value.abs().to_bits().max(largest));
        let scale = (f32::from_bits(largest) / top_level).max(f32::MIN_POSITIVE);
        let mut levels = vec![[0; LANE_NUMBERS]; code.len().div_ceil(LANE_NUMBERS)];
        let (mut squared_levels, mut squared_error) = (0_i64, 0.0);
        for (level, &value) in levels.as_flattened_mut().iter_mut().zip(code) {
            let nearest = (value / scale).round_ties_even();
            *level = nearest as i8;
            squared_levels += i64::from(*level).pow(2);
            squared_error += (f64::from(value) - f64::from(nearest) * f64::from(scale)).powi(2);
        }
        let squared_norm = (squared_levels as f64 * f64::from(scale).powi(2)) as f32;
        Rounded {
            levels,
            scale,
            squared_norm: squared_norm * (1.0 - ROUNDING),
            error: squared_error.sqrt() as f32 * (1.0 + ROUNDING) + UNDERFLOW,
        }
    }
}
