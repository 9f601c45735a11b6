//! What the extent of boxes tells about the frame that they are for.

/// A tracker predicts a few boxes after their people have left.
const MOST_OUTSIDE: f64 = 0.1;

/// More boxes than this share do not reach over the right or the bottom edge by chance.
const MOST_OVERHANGING: f64 = 0.25;

/// Fewer boxes than this may lie anywhere by chance.
const ENOUGH_BOXES: usize = 100;

/// People seldom keep to this share of both the width and the height.
const CORNER: f64 = 0.7;

const MOST_BOXES: usize = 5000;

/// Boxes from all over a recording, as the tracker wrote them.
pub(super) struct Extent {
    boxes: Vec<[f64; 4]>,
}

impl Extent {
    pub(super) fn of(boxes: impl ExactSizeIterator<Item = [f64; 4]>) -> Self {
        let step = boxes.len().div_ceil(MOST_BOXES).max(1);
        Self { boxes: boxes.step_by(step).collect() }
    }

    /// Whether nearly every box has its middle within a frame of this size.
    pub(super) fn is_within(&self, [width, height]: [f64; 2]) -> bool {
        self.share(|[x, y, w, h]| x + w / 2.0 > width || y + h / 2.0 > height) <= 0.02
    }

    pub(super) fn mean_height(&self) -> f64 {
        self.boxes.iter().map(|bounds| bounds[3]).sum::<f64>() / self.boxes.len() as f64
    }

    /// Why the boxes cannot be for frames of a size, if they cannot.
    pub(super) fn fault(&self, size @ [width, height]: [f64; 2]) -> Option<String> {
        let overhanging = self.share(|[x, y, w, h]| x + w > width + 1.0 || y + h > height + 1.0);
        let are_corners = self.boxes.len() >= ENOUGH_BOXES
            && overhanging > MOST_OVERHANGING
            && self.share(|[x, y, w, h]| w > x && h > y) == 1.0;
        let problem = if width > 1.0 && self.share(|[.., w, h]| w < 2.0 && h < 2.0) == 1.0 {
            "they seem to be fractions; write them in pixels, or give the site file a `width` and \
             a `height` of 1"
        } else if self.share(|[x, y, ..]| x >= width || y >= height) > MOST_OUTSIDE {
            "they are for another frame size; give it as `width` and `height` in the site file"
        } else if are_corners {
            "columns 5 and 6 seem to be corners, and must be the width and the height"
        } else {
            return None;
        };
        Some(format!("{}: {problem}", self.sizes(size)))
    }

    /// A warning if the boxes keep to the top left of the frame.
    pub(super) fn doubt(&self, size: [f64; 2]) -> Option<String> {
        let is_cornered = self.boxes.len() >= ENOUGH_BOXES
            && [0, 1].iter().all(|&axis| self.reach(axis) < CORNER * size[axis]);
        is_cornered.then(|| format!("{}, so they may be for another frame size", self.sizes(size)))
    }

    fn sizes(&self, [width, height]: [f64; 2]) -> String {
        let [right, bottom] = [0, 1].map(|axis| self.reach(axis));
        format!(
            "the boxes reach to {right:.0} × {bottom:.0}, and the frames are {width} × {height}"
        )
    }

    fn reach(&self, axis: usize) -> f64 {
        self.boxes.iter().map(|bounds| bounds[axis] + bounds[axis + 2]).fold(0.0, f64::max)
    }

    fn share(&self, is: impl Fn([f64; 4]) -> bool) -> f64 {
        self.boxes.iter().filter(|&&bounds| is(bounds)).count() as f64 / self.boxes.len() as f64
    }
}
