//! Whether boxes were made for frames of a size.

use reid_core::{Error, Result};

use super::row::TrackRow;

/// A tracker predicts a few boxes after their people have left.
const MOST_OUTSIDE: f64 = 0.1;

/// More boxes than this share do not reach over the right or the bottom edge by chance.
const MOST_OVERHANGING: f64 = 0.25;

/// Fewer boxes than this may lie anywhere by chance.
const ENOUGH_BOXES: usize = 100;

/// People seldom keep to this share of both the width and the height.
const CORNER: f64 = 0.7;

/// Fails if the boxes cannot be for frames of `size`, and gives a warning if they may not be.
pub(super) fn check(rows: &[TrackRow], size: [usize; 2]) -> Result<Option<String>> {
    let [width, height] = size.map(|pixels| pixels as f64);
    let boxes = || rows.iter().map(|row| row.bounds());
    let share = |is: &dyn Fn([f64; 4]) -> bool| {
        boxes().filter(|&one| is(one)).count() as f64 / rows.len() as f64
    };
    let [right, bottom] =
        [0, 1].map(|axis| boxes().map(|one| one[axis] + one[axis + 2]).fold(0.0, f64::max));
    let sizes = format!(
        "the boxes reach to {right:.0} × {bottom:.0}, and the frames are {width} × {height}"
    );

    let overhanging = share(&|[x, y, w, h]| x + w > width + 1.0 || y + h > height + 1.0);
    let outside = share(&|[x, y, ..]| x >= width || y >= height);
    let problem = if share(&|[.., w, h]| w < 2.0 && h < 2.0) == 1.0 {
        "the boxes are fractions of the frame size; write them in pixels".to_owned()
    } else if outside > MOST_OUTSIDE {
        format!("{sizes}, so they are for another frame size")
    } else if rows.len() < ENOUGH_BOXES {
        return Ok(None);
    } else if overhanging > MOST_OVERHANGING && share(&|[x, y, w, h]| w > x && h > y) == 1.0 {
        format!("{sizes}; columns 5 and 6 seem to be corners, and must be the width and the height")
    } else {
        let is_cornered = right < CORNER * width && bottom < CORNER * height;
        return Ok(is_cornered.then(|| format!("{sizes}, so they may be for another frame size")));
    };
    Err(Error::input(problem))
}
