//! Files that a release saved must open, and give the same answers, in every later one.
//!
//! The files under `v1/`, `v2/` and `v3/` show generated people. They are never made again: see `docs/formats.md`.

mod floors;
mod galleries;
mod models;
mod record;
mod result_folder;
mod version_2;
mod version_3;

use std::path::{Path, PathBuf};

use reid::Image;
use reid::data::read_image;

/// Three people, each seen by two cameras.
const CROPS: usize = 6;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compatibility/v1").join(name)
}

fn crops() -> Vec<Image> {
    (0..CROPS).map(|index| read_image(fixture(&format!("crops/{index}.png"))).unwrap()).collect()
}

fn stored_answer(name: &str) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(fixture(&format!("{name}.json"))).unwrap()).unwrap()
}

/// Numbers may differ by rounding, which depends on the processor. All else must be equal.
#[track_caller]
fn assert_same(found: &serde_json::Value, stored: &serde_json::Value, name: &str) {
    use serde_json::Value::{Array, Number};
    match (found, stored) {
        (Array(found), Array(stored)) => {
            assert_eq!(found.len(), stored.len(), "{name}");
            found.iter().zip(stored).for_each(|(found, stored)| assert_same(found, stored, name));
        }
        (Number(found), Number(stored)) if stored.is_f64() => {
            let (found, stored) = (found.as_f64().unwrap(), stored.as_f64().unwrap());
            assert!((found - stored).abs() <= 2e-3 * stored.abs(), "{name}: {found}, not {stored}");
        }
        _ => assert_eq!(found, stored, "{name}"),
    }
}
