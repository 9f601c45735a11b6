//! The product of rounded queries and rounded rows, with the test of the bound fused in.

use pulp::{Arch, Simd, WithSimd};

use super::compact::{Cell, Compact, Probe, TILE_ROWS, Tile};

/// Queries that share each load of a cell.
const GROUP: usize = 4;

/// Receives a query's number, a tile's number and a bit for each row of the tile that the bound
/// could not rule out. It returns the squared distance within which rows still matter.
pub(super) type Visitor<'a> = dyn FnMut(usize, usize, u16) -> f32 + 'a;

/// Shows `visit` every row of `rows` that may be within reach of a probe.
pub(super) fn scan(arch: Arch, rows: &Compact, probes: &mut [Probe], visit: &mut Visitor<'_>) {
    match arch {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(kernel) => arch.dispatch(Scan { kernel, rows, probes, visit }),
        #[cfg(target_arch = "x86_64")]
        Arch::V3(kernel) => arch.dispatch(Scan { kernel, rows, probes, visit }),
        _ => arch.dispatch(Scan { kernel: Portable, rows, probes, visit }),
    }
}

/// Arithmetic on one 32-bit sum for each row of a tile.
trait Kernel: Copy {
    type Sums: bytemuck::Pod;

    /// Adds the dot product of each row's four numbers with the query's four.
    fn accumulate(self, sums: Self::Sums, cell: &Cell, query: [i8; 4]) -> Self::Sums;

    /// A bit for each number whose sign is negative.
    fn signs(self, numbers: [f32; TILE_ROWS]) -> u16;
}

struct Scan<'a, 'b, K> {
    kernel: K,
    rows: &'a Compact,
    probes: &'a mut [Probe],
    visit: &'a mut Visitor<'b>,
}

impl<K: Kernel> WithSimd for Scan<'_, '_, K> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Self { kernel, rows, probes, visit } = self;
        let (groups, rest) = probes.as_chunks_mut::<GROUP>();
        let grouped = GROUP * groups.len();
        let tiles = rows.tiles.iter().zip(rows.cells.chunks_exact(rows.cells_per_tile));
        for (number, (tile, cells)) in tiles.enumerate() {
            let mut report = |query: usize, probe: &mut Probe, candidates: u16| {
                if candidates != 0 {
                    probe.narrow(visit(query, number, candidates));
                }
            };
            for (index, group) in groups.iter_mut().enumerate() {
                let found = candidates(kernel, tile, cells, group);
                for member in 0..GROUP {
                    report(GROUP * index + member, &mut group[member], found[member]);
                }
            }
            for (index, probe) in rest.iter_mut().enumerate() {
                let [found] = candidates(kernel, tile, cells, std::array::from_ref(probe));
                report(grouped + index, probe, found);
            }
        }
    }
}

/// For each probe, a bit for each row of the tile that is within its reach.
#[inline(always)]
fn candidates<K: Kernel, const N: usize>(
    kernel: K,
    tile: &Tile,
    cells: &[Cell],
    probes: &[Probe; N],
) -> [u16; N] {
    let mut sums = [bytemuck::Zeroable::zeroed(); N];
    let mut queries = [&[][..]; N];
    for n in 0..N {
        sums[n] = bytemuck::cast([probes[n].start; TILE_ROWS]);
        queries[n] = &probes[n].levels[..cells.len()];
    }
    for (index, cell) in cells.iter().enumerate() {
        for n in 0..N {
            sums[n] = kernel.accumulate(sums[n], cell, queries[n][index]);
        }
    }
    let mut found = [0; N];
    for n in 0..N {
        found[n] = !kernel.signs(margins(tile, &probes[n], bytemuck::cast(sums[n])));
    }
    found
}

/// Negative for the rows that are certainly out of reach.
#[inline(always)]
fn margins(tile: &Tile, probe: &Probe, dots: [i32; TILE_ROWS]) -> [f32; TILE_ROWS] {
    let mut margins = [0.0; TILE_ROWS];
    for row in 0..TILE_ROWS {
        let twice_dot = dots[row] as f32 * tile.scales[row] * (2.0 * probe.scale);
        let rounded_distance = tile.squared_norms[row] + probe.squared_norm - twice_dot;
        let reach = probe.reach + tile.errors[row];
        margins[row] = reach * reach - rounded_distance;
    }
    margins
}

#[derive(Clone, Copy)]
struct Portable;

impl Kernel for Portable {
    type Sums = [i32; TILE_ROWS];

    #[inline(always)]
    fn accumulate(self, mut sums: Self::Sums, cell: &Cell, query: [i8; 4]) -> Self::Sums {
        for (sum, row) in sums.iter_mut().zip(cell) {
            let product = |at: usize| i16::from(row[at]) * i16::from(query[at]);
            *sum += i32::from(product(0) + product(1)) + i32::from(product(2) + product(3));
        }
        sums
    }

    #[inline(always)]
    fn signs(self, numbers: [f32; TILE_ROWS]) -> u16 {
        numbers
            .iter()
            .rev()
            .fold(0, |bits, number| bits << 1 | u16::from(number.is_sign_negative()))
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{__m256, __m256i, __m512i};

    use bytemuck::cast;
    use pulp::x86::{V3, V4};

    use super::{Cell, Kernel, TILE_ROWS};

    impl Kernel for V4 {
        type Sums = __m512i;

        #[inline(always)]
        fn accumulate(self, sums: __m512i, cell: &Cell, query: [i8; 4]) -> __m512i {
            let Self { avx512f, avx512bw, .. } = self;
            let query = avx512f._mm512_set1_epi32(cast(query));
            let pairs = avx512bw._mm512_maddubs_epi16(cast(*cell), query);
            let fours = avx512bw._mm512_madd_epi16(pairs, avx512f._mm512_set1_epi16(1));
            avx512f._mm512_add_epi32(sums, fours)
        }

        #[inline(always)]
        fn signs(self, numbers: [f32; TILE_ROWS]) -> u16 {
            self.avx512dq._mm512_movepi32_mask(cast(numbers))
        }
    }

    impl Kernel for V3 {
        type Sums = [__m256i; 2];

        #[inline(always)]
        fn accumulate(self, mut sums: Self::Sums, cell: &Cell, query: [i8; 4]) -> Self::Sums {
            let Self { avx, avx2, .. } = self;
            let query = avx._mm256_set1_epi32(cast(query));
            let halves: [__m256i; 2] = cast(*cell);
            for half in 0..2 {
                let pairs = avx2._mm256_maddubs_epi16(halves[half], query);
                let fours = avx2._mm256_madd_epi16(pairs, avx._mm256_set1_epi16(1));
                sums[half] = avx2._mm256_add_epi32(sums[half], fours);
            }
            sums
        }

        #[inline(always)]
        fn signs(self, numbers: [f32; TILE_ROWS]) -> u16 {
            let [low, high]: [__m256; 2] = cast(numbers);
            (self.avx._mm256_movemask_ps(low) | self.avx._mm256_movemask_ps(high) << 8) as u16
        }
    }
}
