//! Benchmarks of refining.

fn main() {}
