//! Numerics that several reid crates share, and the only calls into faer.
//!
//! This crate is internal: any release may change it. Shapes are the caller's duty, and a wrong one
//! panics. Parallel work is cut into fixed blocks, so results do not depend on the thread count.

mod decompose;
mod distance;
pub mod lanes;
mod leading;
mod mat;
mod product;
mod rng;
mod sampling;

pub use decompose::Eigen;
pub use distance::{distance_matrix, dot, squared_distance, squared_distances};
pub use leading::leading_eigen;
pub use mat::Mat;
pub use product::{
    gram, multiply, multiply_transposed, multiply_transposed_into, scatter, transposed_multiply,
};
pub use rng::Rng;
pub use sampling::{distances_among, evenly, first_to_last, part_starts, strided, with_rows};
