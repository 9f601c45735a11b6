//! Benchmarks of extraction.

fn main() {}
