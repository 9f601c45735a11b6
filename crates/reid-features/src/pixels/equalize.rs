//! Histogram equalization.

/// The new value of each level, such that the histogram of `levels` becomes as flat as it can.
///
/// The darkest level present goes to 0 and the brightest to 255. A constant plane stays as it is.
pub(crate) fn equalization_table(levels: &[u8]) -> [u8; 256] {
    let mut counts = [0_usize; 256];
    for &level in levels {
        counts[usize::from(level)] += 1;
    }
    let darkest = counts.iter().copied().find(|&count| count > 0).unwrap_or(0);
    let others = levels.len() - darkest;
    let mut seen = 0;
    std::array::from_fn(|level| {
        seen += counts[level];
        let scaled = 255 * seen.saturating_sub(darkest) + others / 2;
        scaled.checked_div(others).unwrap_or(level) as u8
    })
}
