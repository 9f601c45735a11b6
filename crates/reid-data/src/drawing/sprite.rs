//! Cut-out people and furniture, to paste into whole frames.

use std::f32::consts::TAU;

use reid_core::{Image, Result};

use super::camera::{Camera, Light};
use super::canvas::{Canvas, HEIGHT, Section, Shape, WIDTH, color, lit};
use super::dice::{Dice, Subject};
use super::figure::{self, Pose};
use super::wardrobe::Person;

/// The rows of a sprite's top and of the floor under it.
const CROWN: f32 = 6.0;
const SOLES: f32 = 118.0;
const MIDDLE: f32 = WIDTH as f32 / 2.0;

/// Soft edges blend with this gray, which stands out against no floor.
const SURROUND: u32 = 0x707070;
const EVEN_LIGHT: Light = Light { exposure: 1.0, warmth: 0.0, slope: 0.0 };

/// A person of a scene, in their own clothes or in nearly those of another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Looks {
    pub(crate) person: usize,
    pub(crate) dressed_like: Option<usize>,
}

/// A pose, rounded so that a few drawings serve a whole walk.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Stance([u8; 2]);

impl Stance {
    const STEPS: f32 = 8.0;

    /// Both are angles, as in a [`Pose`].
    pub(crate) fn new(heading: f64, gait: f64) -> Self {
        let step = |angle| (angle as f32 / TAU * Self::STEPS).round().rem_euclid(Self::STEPS);
        Self([heading, gait].map(|angle| step(angle) as u8))
    }
}

pub(crate) struct Sprite(Image);

impl Sprite {
    /// The color at a point, unless it is clear there. The point is given in the thing's heights,
    /// to the right of its middle and below its top.
    pub(crate) fn at(&self, right: f64, down: f64) -> Option<[u8; 3]> {
        let [x, y] = [(MIDDLE, right), (CROWN, down)]
            .map(|(origin, offset)| origin + (SOLES - CROWN) * offset as f32);
        let is_inside = (0.0..WIDTH as f32).contains(&x) && (0.0..HEIGHT as f32).contains(&y);
        let at = is_inside.then(|| y as usize * WIDTH + x as usize)?;
        (self.0.mask()?[at] > 0).then(|| self.0.rgb().as_chunks().0[at])
    }
}

/// Draws in the colors of one camera of a scene.
pub(crate) struct Studio {
    seed: u64,
    number: usize,
    camera: Camera,
}

impl Studio {
    pub(crate) fn new(seed: u64, number: usize) -> Self {
        Self { seed, number, camera: Camera::new(seed, number) }
    }

    /// The light changes from one `sighting` to the next.
    pub(crate) fn person(&self, looks: Looks, sighting: usize, stance: Stance) -> Result<Sprite> {
        let person = |number| Person::new(&mut Dice::new(self.seed, Subject::Person, &[number]));
        let mut drawn = person(looks.person);
        if let Some(other) = looks.dressed_like {
            let dice = &mut Dice::new(self.seed, Subject::Person, &[looks.person, other]);
            drawn = drawn.dressed_like(person(other), dice);
        }
        let numbers = [looks.person, self.number, sighting];
        let dice = &mut Dice::new(self.seed, Subject::Sighting, &numbers);
        let [heading, gait] = stance.0.map(|step| TAU * f32::from(step) / Stance::STEPS);
        let side_light = self.camera.side_light + dice.spread(0.2);
        let pose =
            Pose { crown: [MIDDLE, CROWN], height: SOLES - CROWN, heading, gait, side_light };
        let [exposure, warmth, slope] = [0.34, 0.1, 0.22].map(|reach| dice.spread(reach));
        let mut canvas = Canvas::from_rows(|_| color(SURROUND));
        figure::paint(&mut canvas, &drawn, pose, true);
        let light = Light { exposure: 1.0 + exposure, warmth, slope };
        let grain = dice.bits() ^ u64::from(u16::from_le_bytes(stance.0));
        self.camera.record(canvas, &light, grain, true).map(Sprite)
    }

    /// A shrub in a pot, with about the outline of a person.
    pub(crate) fn furniture(&self) -> Result<Sprite> {
        let at = |y, radius| Section { x: MIDDLE, y, radius };
        let mut canvas = Canvas::from_rows(|_| color(SURROUND));
        for (shape, hex) in [
            (Shape::block(at(60.0, 2.5), 30.0), 0x4E3625),
            (Shape { top: at(88.0, 17.0), bottom: at(SOLES, 12.0), caps: [2.0; 2] }, 0x9C5A3C),
            (Shape::ellipse(at(52.0, 20.0), 24.0), 0x3C6238),
            (Shape::ellipse(at(CROWN + 15.0, 12.0), 15.0), 0x4A7442),
        ] {
            let [red, green, blue, _] = color(hex);
            let shade = |across: f32| lit([red, green, blue, 1.0], 1.1 - 0.4 * across * across);
            canvas.fill(shape, 1.0, |_| shade);
        }
        self.camera.record(canvas, &EVEN_LIGHT, self.seed, true).map(Sprite)
    }

    /// The colors of the wall and of the floor.
    pub(crate) fn surfaces(&self) -> Result<[[u8; 3]; 2]> {
        let Camera { wall, ground, .. } = self.camera;
        let canvas = Canvas::from_rows(|y| if y < SOLES { wall } else { ground });
        let image = self.camera.record(canvas, &EVEN_LIGHT, self.seed, false)?;
        Ok([0, WIDTH * HEIGHT - 1].map(|at| image.rgb().as_chunks().0[at]))
    }
}
