//! One picture: a person, a camera and the accidents of a moment.

use std::f32::consts::{PI, TAU};

use reid_core::{Image, Result};

use super::camera::{Camera, Light};
use super::canvas::{Section, Shape, WIDTH, color};
use super::dice::{Dice, Subject};
use super::figure::{self, Pose};
use super::wardrobe::Person;

/// The frames in which a walker takes two steps.
const FRAMES_PER_STRIDE: f32 = 12.0;

/// How long someone in front hides a part of the walker.
const FRAMES_PER_PASSER_BY: usize = 3;

/// What all the pictures of a scene share.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Style {
    pub(crate) seed: u64,
    pub(crate) has_masks: bool,
    pub(crate) has_tracks: bool,
}

/// One person under one camera at one moment.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shot {
    pub(crate) style: Style,
    pub(crate) person: usize,
    pub(crate) camera: usize,
    pub(crate) moment: usize,
}

impl Shot {
    pub(crate) fn draw(self) -> Result<Image> {
        let Self { style, person, camera, moment } = self;
        let (sighting, time) = if style.has_tracks { (0, moment as f32) } else { (moment, 0.0) };
        let dice = &mut Dice::new(style.seed, Subject::Sighting, &[person, camera, sighting]);
        let frame = &mut Dice::new(style.seed, Subject::Frame, &[person, camera, moment]);
        let passage = [person, camera, sighting, time as usize / FRAMES_PER_PASSER_BY];
        let passing = &mut Dice::new(style.seed, Subject::PasserBy, &passage);
        let person = Person::new(&mut Dice::new(style.seed, Subject::Person, &[person]));
        let camera = Camera::new(style.seed, camera);

        // Wanders between -reach and reach along a track, each quantity at its own pace.
        let drift = |dice: &mut Dice, reach: f32| {
            let wave = (dice.between(0.0..TAU) + dice.between(0.03..0.12) * time).sin();
            dice.spread(0.75 * reach) + 0.25 * reach * wave
        };
        let against_the_flow = if dice.chance(0.2) { PI } else { 0.0 };
        let height = 116.0 + drift(dice, 10.0);
        let pose = Pose {
            crown: [
                WIDTH as f32 / 2.0 + drift(dice, 6.0) + frame.spread(1.0),
                63.0 - height / 2.0 + drift(dice, 6.0) + frame.spread(1.0),
            ],
            height,
            heading: camera.heading + against_the_flow + drift(dice, 1.0),
            gait: dice.between(0.0..TAU) + TAU * time / FRAMES_PER_STRIDE,
            side_light: camera.side_light + dice.spread(0.2),
        };
        let light = Light {
            exposure: 1.0 + drift(dice, 0.45),
            warmth: drift(dice, 0.14),
            slope: drift(dice, 0.3),
        };

        let scroll = 5.0 * time * pose.heading.sin();
        let mut canvas = camera.backdrop(dice, scroll);
        if dice.chance(0.15) {
            let x = pose.crown[0] + dice.pick(&[-1.0, 1.0]) * dice.between(15.0..24.0);
            let gait = pose.gait + 2.0;
            let behind =
                Pose { crown: [x, pose.crown[1] - 5.0], height: 0.9 * height, gait, ..pose };
            figure::paint(&mut canvas, &Person::new(dice), behind, false);
        }
        let feet = Section { x: pose.crown[0], y: pose.crown[1] + 0.975 * height, radius: 19.0 };
        canvas.fill(Shape::ellipse(feet, 5.0), 0.3, |_| |_| color(0x202020));
        figure::paint(&mut canvas, &person, pose, true);
        if passing.chance(0.3) {
            let x = pose.crown[0] + passing.pick(&[-1.0, 1.0]) * passing.between(10.0..22.0);
            let crown = [x, pose.crown[1] + passing.between(8.0..40.0)];
            let in_front = Pose { crown, height: 1.15 * height, gait: pose.gait + 4.0, ..pose };
            figure::paint(&mut canvas, &Person::new(passing), in_front, false);
        }
        camera.record(canvas, &light, frame.bits(), style.has_masks)
    }
}
