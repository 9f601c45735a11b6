//! The map between two views of one floor, and its fit by least squares.
//!
//! A box's height `h` is about inversely proportional to its depth, so `p = (x, y, 1) / h` is about
//! where the feet are in space, up to a linear map. The fit minimises the squares of
//! `H₁p − x′H₃p` and `H₂p − y′H₃p`, which are the misses in body heights, and with a small weight
//! that of `h′H₃p − 1`. The last term fixes the scale and sign of `H`, and lets two short walks
//! determine its perspective.

use std::array::from_fn;

use reid_core::Sighting;

pub(super) type Matrix3 = [[f64; 3]; 3];

/// The weight of heights against feet. It is small because tilted cameras foreshorten people.
const HEIGHT_WEIGHT: f64 = 0.02;

/// Where somebody stands and how tall they appear, in pixels.
#[derive(Debug, Clone, Copy)]
pub(super) struct Spot {
    pub x: f64,
    pub y: f64,
    pub height: f64,
}

impl Spot {
    /// Gives `None` for a box that has no feet, no size or no finite place.
    pub(super) fn of(sighting: Sighting) -> Option<Self> {
        let [x, y] = sighting.feet()?.map(f64::from);
        let height = f64::from(sighting.height());
        ((x + y + height).is_finite() && height > 1.0).then_some(Self { x, y, height })
    }

    /// How far off `other` is in the same view, in this one's heights.
    pub(super) fn distance(self, other: Self) -> f64 {
        ((self.x - other.x).powi(2) + (self.y - other.y).powi(2)).sqrt() / self.height
    }

    /// The spot that lies a `share` of the way to `other`.
    pub(super) fn toward(self, other: Self, share: f64) -> Self {
        let mix = |from: f64, to: f64| from + share * (to - from);
        let height = mix(self.height, other.height);
        Self { x: mix(self.x, other.x), y: mix(self.y, other.y), height }
    }
}

/// Maps feet from the first view to the second, and back.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Homography {
    forward: Matrix3,
    backward: Matrix3,
}

impl Homography {
    /// Gives `None` if the map is singular or mirrors the floor, which both cameras see from above.
    pub(super) fn new(forward: Matrix3) -> Option<Self> {
        Some(Self { forward, backward: inverse(&forward)? })
    }

    /// The best map for weighted pairs of spots, unless they do not determine one.
    pub(super) fn fit(pairs: impl Iterator<Item = ([Spot; 2], f64)>) -> Option<Self> {
        let (mut moments, mut target, mut count) = ([[[0.0; 3]; 3]; 4], [0.0; 3], 0.0);
        for ([from, to], weight) in pairs {
            let p = [from.x, from.y, 1.0].map(|value| value / from.height);
            let squares = to.x.powi(2) + to.y.powi(2) + HEIGHT_WEIGHT * to.height.powi(2);
            for (moment, factor) in moments.iter_mut().zip([1.0, to.x, to.y, squares]) {
                *moment = from_fn(|i| from_fn(|j| moment[i][j] + weight * factor * p[i] * p[j]));
            }
            target = from_fn(|i| target[i] + weight * to.height * p[i]);
            count += weight;
        }
        // The first two rows are linear in the third, which leaves a system of three unknowns.
        let [plain, by_x, by_y, by_squares] = moments;
        let plain = inverse(&plain)?;
        let (to_x, to_y) = (product(&plain, &by_x), product(&plain, &by_y));
        let (of_x, of_y) = (product(&by_x, &to_x), product(&by_y, &to_y));
        let system = from_fn(|i| from_fn(|j| by_squares[i][j] - of_x[i][j] - of_y[i][j]));
        let third = times(&inverse(&system)?, target);
        // Least squares shrinks the whole matrix, so it is rescaled to fit the mean height.
        let scale = count / (0..3).map(|i| third[i] * target[i]).sum::<f64>();
        let third = third.map(|value| value * scale);
        Self::new([times(&to_x, third), times(&to_y, third), third])
    }

    pub(super) fn matrix(&self) -> Matrix3 {
        self.forward
    }

    /// A spot of the first view in the second, unless it lies behind the horizon.
    pub(super) fn forward(&self, spot: Spot) -> Option<Spot> {
        map(&self.forward, spot)
    }

    /// How far apart two spots are in body heights: the mean of what the two views show.
    pub(super) fn distance(&self, [a, b]: [Spot; 2]) -> Option<f64> {
        Some(b.distance(self.forward(a)?).midpoint(a.distance(map(&self.backward, b)?)))
    }
}

fn map(matrix: &Matrix3, spot: Spot) -> Option<Spot> {
    let [x, y, depth] = times(matrix, [spot.x, spot.y, 1.0]);
    let scale = depth.recip();
    (depth > 0.0).then_some(Spot { x: x * scale, y: y * scale, height: spot.height * scale })
}

pub(super) fn times(matrix: &Matrix3, [x, y, z]: [f64; 3]) -> [f64; 3] {
    from_fn(|i| matrix[i][0] * x + matrix[i][1] * y + matrix[i][2] * z)
}

fn product(a: &Matrix3, b: &Matrix3) -> Matrix3 {
    from_fn(|i| from_fn(|j| a[i][0] * b[0][j] + a[i][1] * b[1][j] + a[i][2] * b[2][j]))
}

/// The inverse of a matrix whose determinant is positive.
pub(super) fn inverse(m: &Matrix3) -> Option<Matrix3> {
    let cofactor = |i: usize, j: usize| {
        let ([a, b], [c, d]) = ([(i + 1) % 3, (i + 2) % 3], [(j + 1) % 3, (j + 2) % 3]);
        m[a][c] * m[b][d] - m[a][d] * m[b][c]
    };
    let determinant: f64 = (0..3).map(|j| m[0][j] * cofactor(0, j)).sum();
    let inverse: Matrix3 = from_fn(|i| from_fn(|j| cofactor(j, i) / determinant));
    let is_finite = inverse.as_flattened().iter().all(|value| value.is_finite());
    (determinant > 0.0 && is_finite).then_some(inverse)
}
