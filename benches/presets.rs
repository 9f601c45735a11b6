//! Benchmarks of presets.

fn main() {}
