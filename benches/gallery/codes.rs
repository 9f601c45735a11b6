//! Synthetic codes, and adding them to a gallery.

use std::time::Instant;

use reid::{Gallery, Item, Matrix, Model};

use crate::milliseconds;

pub(crate) const DIM: usize = 128;
pub(crate) const QUERIES: usize = 100;
const VIEWS_PER_PERSON: usize = 10;
const CODES_PER_WRITE: usize = 2_000;

pub(crate) fn model() -> reid::Result<Model> {
    Model::for_embeddings("bench", DIM)
}

/// New views of people who are among the first `codes`.
pub(crate) fn queries(codes: usize) -> Matrix {
    let people = codes / VIEWS_PER_PERSON;
    Matrix::from_fn(QUERIES, DIM, |q, at| number(q * people / QUERIES, codes + q, at))
}

/// Adds the share of one of several writers. Returns the milliseconds spent in the gallery,
/// without those spent making the codes.
pub(crate) fn fill(
    gallery: &Gallery,
    codes: usize,
    writer: usize,
    writers: usize,
) -> reid::Result<f64> {
    let mut spent = 0.0;
    for first in (0..codes).step_by(CODES_PER_WRITE).skip(writer).step_by(writers) {
        let person = |row: usize| (first + row) / VIEWS_PER_PERSON;
        let rows = CODES_PER_WRITE.min(codes - first);
        let batch = Matrix::from_fn(rows, DIM, |row, at| number(person(row), first + row, at));
        let item =
            |row: usize| Item::new((first + row).to_string()).with_person(person(row).to_string());
        let start = Instant::now();
        gallery.add_codes(gallery.model().fingerprint(), (0..rows).map(item), &batch)?;
        spent += milliseconds(start);
    }
    Ok(spent)
}

/// One number of a view of a person. As in learned codes, later numbers tell people apart less,
/// so a person's own views are often not the nearest.
fn number(person: usize, view: usize, column: usize) -> f32 {
    let identity = noise(2 * (person * DIM + column)) / (1.0 + column as f32 / 8.0);
    identity + 0.25 * noise(2 * (view * DIM + column) + 1)
}

/// SplitMix64's hash of `index`, as a number from -1 to 1.
fn noise(index: usize) -> f32 {
    let mut bits = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    (bits >> 40) as f32 / (1 << 23) as f32 - 1.0
}
