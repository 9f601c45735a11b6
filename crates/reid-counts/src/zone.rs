//! Polygons on a camera's picture.

use reid_core::{Error, Result};

/// A part of a camera's picture. Somebody is in it while their feet are.
///
/// Zones of one name, in one camera or several, are one place.
///
/// ```
/// let till = reid_counts::Zone::new("till", "hall", vec![[0.0, 0.0], [90.0, 0.0], [0.0, 90.0]])?;
/// assert!(till.contains([20.0, 20.0]) && !till.contains([60.0, 60.0]));
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Zone {
    name: String,
    camera: String,
    corners: Vec<[f32; 2]>,
    is_ignored: bool,
}

impl Zone {
    /// Corners are in pixels from the top left. Fails unless they enclose something.
    pub fn new(
        name: impl Into<String>,
        camera: impl Into<String>,
        corners: Vec<[f32; 2]>,
    ) -> Result<Self> {
        let name = name.into();
        let refuse = |problem: &str| Err(Error::input(format!("the zone {name:?} {problem}")));
        if name.trim().is_empty() {
            return Err(Error::input("a zone needs a name"));
        }
        if !corners.as_flattened().iter().all(|pixels| pixels.is_finite()) {
            return refuse("has a corner that is not a number");
        }
        let is_triangle = |[b, c]: &[[f32; 2]; 2]| {
            let a = corners[0];
            (b[0] - a[0]) * (c[1] - a[1]) != (c[0] - a[0]) * (b[1] - a[1])
        };
        if !corners.array_windows().any(is_triangle) {
            return refuse("needs three corners or more that are not on one line");
        }
        Ok(Self { name, camera: camera.into(), corners, is_ignored: false })
    }

    /// The same polygon as one in which nobody is counted, such as a street behind a window.
    #[must_use]
    pub fn ignored(self) -> Self {
        Self { is_ignored: true, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The camera on whose picture it is drawn.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    /// Its corners.
    pub fn corners(&self) -> &[[f32; 2]] {
        &self.corners
    }

    /// Whether nobody is counted in it.
    pub fn is_ignored(&self) -> bool {
        self.is_ignored
    }

    /// By the even-odd rule. A point on the border of two zones is in one of them.
    pub fn contains(&self, [x, y]: [f32; 2]) -> bool {
        let (mut from, mut is_inside) = (self.corners[self.corners.len() - 1], false);
        for &to in &self.corners {
            if (from[1] > y) != (to[1] > y) {
                is_inside ^= x < from[0] + (y - from[1]) / (to[1] - from[1]) * (to[0] - from[0]);
            }
            from = to;
        }
        is_inside
    }
}
