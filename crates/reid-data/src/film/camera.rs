//! A pinhole camera that looks down at the middle of a room.

use std::f64::consts::{FRAC_PI_2, PI};

use reid_linalg::Rng;

use super::walks::{Step, Visit};
use crate::drawing::{Looks, Stance};

pub(super) const WIDTH: usize = 320;
pub(super) const HEIGHT: usize = 240;
const CENTER: [f64; 2] = [WIDTH as f64 / 2.0, HEIGHT as f64 / 2.0];

/// With these, people on the floor are about 50 to 110 pixels high.
const FOCAL_PIXELS: f64 = 380.0;
const DISTANCE: f64 = 5.0;

/// A camera that turned further toward a door would see people vanish there.
const WIDEST_TURN: f64 = 0.5;

/// The width of a box over its height.
const ASPECT: f64 = 0.38;
const FURNITURE_HEIGHT: f64 = 0.85;

/// The left, top, right and bottom, in pixels.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bounds(pub(super) [f64; 4]);

impl Bounds {
    pub(super) const FRAME: Self = Self([0.0, 0.0, WIDTH as f64, HEIGHT as f64]);

    pub(super) fn standing([x, y]: [f64; 2], height: f64) -> Self {
        Self([x - ASPECT / 2.0 * height, y - height, x + ASPECT / 2.0 * height, y])
    }

    pub(super) fn size(self) -> [f64; 2] {
        [0, 1].map(|axis| (self.0[axis + 2] - self.0[axis]).max(0.0))
    }

    pub(super) fn within(self, Self([left, top, right, bottom]): Self) -> Self {
        let [a, b, c, d] = self.0;
        Self([a.max(left), b.max(top), c.min(right), d.min(bottom)])
    }

    /// The share of this box that lies in the other.
    pub(super) fn share_in(self, other: Self) -> f64 {
        let area = |bounds: Self| bounds.size().iter().product::<f64>();
        area(self.within(other)) / area(self)
    }
}

/// A person or a piece of furniture in one frame.
#[derive(Debug, Clone, Copy)]
pub(super) struct Body {
    /// The visit's number, or `None` for furniture.
    pub(super) visit: Option<usize>,
    pub(super) person: Option<usize>,
    pub(super) drawing: Option<(Looks, Stance)>,
    /// These may reach outside the frame.
    pub(super) bounds: Bounds,
}

pub(super) struct Camera {
    pub(super) position: [f64; 3],
    /// The unit vectors to the right, down and ahead.
    axes: [[f64; 3]; 3],
}

impl Camera {
    /// Cameras with neighboring numbers look from opposite sides.
    pub(super) fn new(place: u64, number: usize, is_moved: bool) -> Self {
        let rng = &mut Rng::stream(place, number as u64);
        let (mut turn, mut height) = (rng.uniform(-1.0..1.0) * WIDEST_TURN, rng.uniform(1.7..2.1));
        if is_moved {
            (turn, height) = (turn - WIDEST_TURN.copysign(turn), height + 0.3);
        }
        let (y, x) = (FRAC_PI_2 + PI * (number % 2) as f64 + turn).sin_cos();
        let (sin, cos) = (height - 0.35).atan2(DISTANCE).sin_cos();
        let axes = [[y, -x, 0.0], [-sin * x, -sin * y, -cos], [cos * x, cos * y, -sin]];
        Self { position: [-DISTANCE * x, -DISTANCE * y, height], axes }
    }

    /// The direction in which a pixel looks.
    pub(super) fn ray(&self, pixel: [f64; 2]) -> [f64; 3] {
        let [x, y] = [0, 1].map(|axis| (pixel[axis] - CENTER[axis]) / FOCAL_PIXELS);
        let [right, down, ahead] = self.axes;
        [0, 1, 2].map(|i| x * right[i] + y * down[i] + ahead[i])
    }

    /// What is in view at a time, from far to near. Visits come with their numbers.
    pub(super) fn view(
        &self,
        visits: &[(usize, &Visit)],
        furniture: [f64; 2],
        time: f64,
    ) -> Vec<Body> {
        let people = visits.iter().filter_map(|&(number, visit)| {
            let Step { spot, heading, gait } = visit.at(time)?;
            let to_camera = (self.position[1] - spot[1]).atan2(self.position[0] - spot[0]);
            Some(Body {
                visit: Some(number),
                person: Some(visit.person),
                drawing: Some((visit.looks, Stance::new(heading - to_camera, gait))),
                bounds: self.bounds(spot, visit.stature),
            })
        });
        let bounds = self.bounds(furniture, FURNITURE_HEIGHT);
        let furniture = Body { visit: None, person: None, drawing: None, bounds };
        let mut bodies: Vec<_> = people.chain([furniture]).collect();
        bodies.retain(|body| body.bounds.share_in(Bounds::FRAME) > 0.0);
        // On a level floor, nearer feet are lower in the frame.
        bodies.sort_by(|a, b| a.bounds.0[3].total_cmp(&b.bounds.0[3]));
        bodies
    }

    fn bounds(&self, [x, y]: [f64; 2], height: f64) -> Bounds {
        let (feet, head) = (self.project([x, y, 0.0]), self.project([x, y, height]));
        Bounds::standing(feet, feet[1] - head[1])
    }

    fn project(&self, point: [f64; 3]) -> [f64; 2] {
        let along = |axis: [f64; 3]| (0..3).map(|i| axis[i] * (point[i] - self.position[i])).sum();
        let [right, down, ahead]: [f64; 3] = self.axes.map(along);
        [CENTER[0] + FOCAL_PIXELS * right / ahead, CENTER[1] + FOCAL_PIXELS * down / ahead]
    }
}
