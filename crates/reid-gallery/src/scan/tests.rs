use std::collections::HashSet;

use pulp::Arch;
use reid_core::{Context, Geometry, Matrix, Rows, Samples};
use reid_linalg::{Rng, squared_distance};

use super::compact::{Compact, MAX_DIM, Probe};
use super::{Table, kernel};
use crate::testing::Plain;
use crate::{Filter, Hit, Item, Search};

/// Every kernel that this processor can run.
fn kernels() -> Vec<Arch> {
    let kernels = [Arch::Scalar, Arch::new()].into_iter();
    #[cfg(target_arch = "x86_64")]
    let kernels = kernels.chain(pulp::x86::V3::try_new().map(Arch::V3));
    kernels.collect()
}

/// Codes of the kinds that strain the bound: tiny, huge, far from the origin, tied or spiky.
fn awkward_codes(kind: usize, rows: usize, dim: usize, rng: &mut Rng) -> Matrix {
    Matrix::from_fn(rows, dim, |row, column| {
        let noise = rng.normal() as f32;
        match kind % 8 {
            0 => noise,
            1 => noise * 1e-22,
            2 => noise * 1e14,
            3 => 1000.0 + noise * 1e-3,
            4 => noise.round().clamp(-1.0, 1.0),
            5 => noise * 10_f32.powi(row as i32 % 9 - 4),
            6 => noise * if column == 0 { 300.0 } else { 1.0 },
            _ => noise.signum() * 63.0 * 127.0,
        }
    })
}

fn item(row: usize) -> Item {
    let item = Item::new(row.to_string()).with_camera((row % 3).to_string());
    if row.is_multiple_of(5) { item } else { item.with_person((row % 23).to_string()) }
}

fn sorted_list(rows: &[usize], codes: &Matrix, query: &[f32], search: &Search) -> Vec<Hit> {
    let hit = |&row| Hit { item: item(row), distance: squared_distance(query, codes.row(row)) };
    let mut hits: Vec<Hit> = rows.iter().map(hit).collect();
    hits.retain(|hit| search.filter.admits(&hit.item));
    hits.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(a.key().cmp(b.key())));
    let mut seen = HashSet::new();
    hits.retain(|hit| !search.by_person || hit.item.person.clone().is_none_or(|p| seen.insert(p)));
    hits.truncate(search.count);
    hits
}

#[test]
fn every_kernel_finds_what_sorting_finds() {
    for seed in 0..160 {
        let mut rng = Rng::new(seed as u64);
        let dim = [1, 2, 3, 7, 33, 128][rng.below(6)];
        let rows = 1 + rng.below(if seed % 19 == 0 { 10_000 } else { 300 });
        let codes = awkward_codes(seed, rows, dim, &mut rng);
        let queries = awkward_codes(seed, 1 + rng.below(7), dim, &mut rng);
        let metric = Plain::new(dim, Geometry::SquaredEuclidean);

        let mut table = Table::new(metric.space());
        let mut left: Vec<usize> = (0..rows).collect();
        for row in 0..rows {
            table.push(0, item(row), codes.row(row));
        }
        for _ in 0..rows / 5 {
            let slot = rng.below(left.len());
            table.swap_remove(slot);
            left.swap_remove(slot);
        }

        let search = [Search::items, Search::people][rng.below(2)](1 + rng.below(12));
        let filter = if rng.chance(0.5) { Filter::new() } else { Filter::new().with_camera("1") };
        let search = search.with_filter(filter);
        let expected: Vec<_> =
            queries.iter().map(|query| sorted_list(&left, &codes, query, &search)).collect();
        let queries: Vec<_> = queries.iter().map(|row| Samples::new(Rows::single(row))).collect();
        for arch in kernels() {
            let found = table.snapshot().search_on(
                arch,
                metric.space(),
                &queries,
                &search,
                &Context::new(),
            );
            assert_eq!(found.unwrap(), expected, "seed {seed} on {arch:?}");
        }
    }
}

/// How many rows each kernel leaves to be measured, once the limit is `limit`.
fn survivors(codes: &Matrix, query: &[f32], limit: f32) -> Vec<u32> {
    let mut compact = Compact::with_capacity(codes.ncols(), 0);
    codes.iter().enumerate().for_each(|(row, code)| compact.set(row, code));
    let count_on = |arch| {
        let (mut probe, mut count) = (Probe::new(query), 0);
        probe.narrow(limit);
        kernel::scan(arch, &compact, std::slice::from_mut(&mut probe), &mut |_, _, rows| {
            count += rows.count_ones();
            limit
        });
        count
    };
    kernels().into_iter().map(count_on).collect()
}

#[test]
fn the_bound_rules_out_nearly_all_rows() {
    let mut rng = Rng::new(1);
    let (codes, query) =
        (awkward_codes(0, 4096, 128, &mut rng), awkward_codes(0, 1, 128, &mut rng));
    let mut distances: Vec<f32> = codes.iter().map(|c| squared_distance(query.row(0), c)).collect();
    distances.sort_by(f32::total_cmp);
    for count in survivors(&codes, query.row(0), distances[9]) {
        assert!((10..40).contains(&count), "{count} rows were left");
    }
}

#[test]
fn the_longest_rows_do_not_overflow() {
    for sign in [1.0, -1.0] {
        let codes = Matrix::from_fn(16, MAX_DIM, |row, _| if row == 0 { sign } else { -sign });
        assert!(survivors(&codes, codes.row(0), 0.0).iter().all(|&count| count == 1));
    }
}

#[test]
fn a_snapshot_outlives_writes() {
    let metric = Plain::new(1, Geometry::SquaredEuclidean);
    let mut table = Table::new(metric.space());
    table.push(0, item(0), &[0.0]);
    let snapshot = table.snapshot();
    table.push(1, item(1), &[1.0]);
    table.swap_remove(0);
    let query = [Samples::new(Rows::single(&[1.0]))];
    let hits = snapshot.search(metric.space(), &query, &Search::items(5), &Context::new()).unwrap();
    assert_eq!(hits, [[Hit { item: item(0), distance: 1.0 }]]);
}
