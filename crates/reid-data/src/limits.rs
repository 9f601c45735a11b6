//! The largest inputs that are accepted. Anything larger fails with
//! [`LimitExceeded`](reid_core::ErrorKind::LimitExceeded) before memory is set aside for it.

/// The pixels of one image: 2²⁷, about 134 million.
pub const IMAGE_PIXELS: u64 = 1 << 27;

/// The width or the height of one image.
pub const IMAGE_SIDE: u64 = 65_535;

/// The bytes of one image file: 1 GiB.
pub const IMAGE_FILE_BYTES: u64 = 1 << 30;

/// The bytes of a manifest or a split file: 1 GiB.
pub const TABLE_BYTES: u64 = 1 << 30;

/// The images of one dataset, or the rows of one table.
pub const IMAGES: u64 = 10_000_000;

/// The frames of one video: over two weeks at 25 a second.
pub const VIDEO_FRAMES: u64 = 1 << 25;

/// The numbers in one row of a `.npy` file.
pub const NPY_COLUMNS: u64 = 1 << 20;

/// The numbers in one `.npy` file: 2³², which take 16 GiB of memory.
pub const NPY_NUMBERS: u64 = 1 << 32;

/// Fails if `amount` of `what` is more than `limit`.
pub(crate) fn check(amount: u64, what: &str, limit: u64) -> reid_core::Result<()> {
    if amount > limit {
        let message = format!("{amount} {what} are more than the limit of {limit}");
        return Err(reid_core::Error::new(reid_core::ErrorKind::LimitExceeded, message));
    }
    Ok(())
}
