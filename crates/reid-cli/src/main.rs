//! The reid command: train, evaluate, index and search.
fn main() {}
