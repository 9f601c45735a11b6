//! Benchmarks of gallery.

fn main() {}
