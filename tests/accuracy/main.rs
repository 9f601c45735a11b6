//! The accuracy of the presets and of the methods that they grew from.

mod benchmarks;
mod carry_over;

use reid::Entry;

/// Rank 1 in percent.
fn rank_1(entry: &Entry) -> f64 {
    100.0 * entry.evaluation().matching_rate(1).mean()
}
