//! A walking person, seen from any side.
//!
//! Joints are placed in the body's own space (to the side, down, forward), in units of its height.
//! They are turned to the heading and painted from far to near.

use super::canvas::{Canvas, Section, Shape, lit, sawtooth};
use super::wardrobe::{Fabric, Front, Legs, Load, Person};

/// Where a person stands in the picture, and how.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pose {
    /// The top of the head, in pixels.
    pub(super) crown: [f32; 2],
    pub(super) height: f32,
    /// 0 faces the camera, and a quarter turn faces right.
    pub(super) heading: f32,
    /// The angle within the cycle of two steps.
    pub(super) gait: f32,
    /// How much brighter the right of each limb is than its middle.
    pub(super) side_light: f32,
}

/// Paints `person`. Unless `is_subject`, they count as background in the mask.
pub(super) fn paint(canvas: &mut Canvas, person: &Person, pose: Pose, is_subject: bool) {
    let (rightward, facing) = pose.heading.sin_cos();
    let mut figure = Figure { canvas, person, pose, rightward, facing, is_subject };
    let near = -rightward.signum();
    figure.arm(-near);
    if facing >= 0.0 {
        figure.backpack();
    }
    figure.leg(-near);
    figure.leg(near);
    figure.trunk();
    figure.chest();
    if facing < 0.0 {
        figure.backpack();
    }
    figure.head();
    figure.arm(near);
}

struct Figure<'a> {
    canvas: &'a mut Canvas,
    person: &'a Person,
    pose: Pose,
    rightward: f32,
    facing: f32,
    is_subject: bool,
}

impl Figure<'_> {
    /// A round section around a point of the body.
    fn joint(&self, [side, down, forward]: [f32; 3], radius: f32) -> Section {
        let Pose { crown, height, .. } = self.pose;
        // The camera looks slightly down, so what is nearer is lower.
        let nearness = forward * self.facing - side * self.rightward;
        Section {
            x: crown[0] + height * (side * self.facing + forward * self.rightward),
            y: crown[1] + height * (down + 0.14 * nearness),
            radius: height * radius,
        }
    }

    /// An oval section, given its half width and half depth.
    fn oval(&self, center: [f32; 3], width: f32, depth: f32) -> Section {
        self.joint(center, (width * self.facing).hypot(depth * self.rightward))
    }

    /// Paints a shape shaded like a cylinder, with faint slanting folds.
    fn fill(&mut self, shape: Shape, fabric: Fabric) {
        let Pose { crown, height, side_light, gait, .. } = self.pose;
        let (per_pixel, mask) = (1.0 / height, f32::from(self.is_subject));
        let (slant, shift) = (0.7 * (gait + shape.top.y).sin(), 8.0 + 0.3 * shape.top.radius);
        self.canvas.fill(shape, 1.0, |y| {
            let down = (y - crown[1]) * per_pixel;
            let (cloth, wave) = (fabric.at(down), down * (9.0 + 4.0 * down) + shift);
            move |across| {
                let fold = sawtooth(wave + slant * across).abs();
                let light = 1.13 + across * (side_light - 0.28 * across) - 0.22 * fold;
                let [red, green, blue, _] = lit(cloth(across), light);
                [red, green, blue, mask]
            }
        });
    }

    fn leg(&mut self, side: f32) {
        let Person { build, skin, legwear, legs, shoes, .. } = *self.person;
        let (swing, lift) = (side * self.pose.gait.sin(), (side * self.pose.gait.cos()).max(0.0));
        let (knee_at, ankle_at) = (0.07 * swing + 0.035 * lift, 0.125 * swing - 0.05 * lift);
        let (apart, sole) = (side * 0.046 * build, 0.965 - 0.03 * lift);
        let girth = build * if legs == Legs::Trousers { 1.0 } else { 0.8 };
        let hip = self.joint([apart, 0.52, 0.0], 0.056 * build);
        let knee = self.joint([apart, 0.73, knee_at], 0.040 * girth);
        let ankle = self.joint([0.9 * apart, sole - 0.025, ankle_at], 0.028 * girth);

        let foot = self.oval([apart, sole, ankle_at + 0.025], 0.031, 0.06);
        self.fill(Shape::ellipse(foot, 0.026 * self.pose.height), shoes);
        let cover = if legs == Legs::Trousers { legwear } else { skin };
        self.fill(Shape::limb(knee, ankle), cover);
        self.fill(Shape::limb(hip, knee), cover);
        if legs == Legs::Shorts {
            let hem = Section { radius: 0.9 * hip.radius, ..hip.toward(knee, 0.75) };
            self.fill(Shape { top: hip, bottom: hem, caps: [hip.radius, 1.0] }, legwear);
        }
    }

    fn trunk(&mut self) {
        let Person { build, skin, top, top_end, legwear, legs, .. } = *self.person;
        let girth = |down, width, depth| self.oval([0.0, down, 0.0], width * build, depth * build);
        let neck = Shape::limb(girth(0.12, 0.027, 0.027), girth(0.17, 0.03, 0.03));
        let (shoulders, waist) = (girth(0.205, 0.118, 0.068), girth(0.41, 0.097, 0.068));
        let flare = 0.15 * (top_end - 0.47);
        let hem = girth(top_end, 0.104 + flare, 0.072 + flare);
        let seat =
            if legs == Legs::Skirt { girth(0.7, 0.128, 0.105) } else { girth(0.54, 0.1, 0.068) };

        self.fill(Shape { top: waist, bottom: seat, caps: [0.0, 2.0] }, legwear);
        self.fill(neck, skin);
        self.fill(Shape { top: waist, bottom: hem, caps: [0.0, 1.5] }, top);
        let slope = 0.048 * self.pose.height;
        self.fill(Shape { top: shoulders, bottom: waist, caps: [slope, 2.0] }, top);
    }

    fn chest(&mut self) {
        if self.facing < 0.15 {
            return;
        }
        let Person { build, front, top_end, load, .. } = *self.person;
        let patch = |side: f32, from, to, width: f32| {
            let at = |down| self.joint([side, down, 0.06 * build], width * self.facing);
            Shape { top: at(from), bottom: at(to), caps: [1.5; 2] }
        };
        let straps = [-0.065, 0.065].map(|side| patch(side * build, 0.175, 0.33, 0.011));
        match front {
            Front::Closed => {}
            Front::OpenOver(shirt) => self.fill(patch(0.0, 0.17, top_end.min(0.49), 0.032), shirt),
            Front::Print(ink) => self.fill(patch(0.0, 0.25, 0.31, 0.042), ink),
        }
        if let Load::Backpack(fabric) = load {
            straps.into_iter().for_each(|strap| self.fill(strap, fabric));
        }
    }

    fn backpack(&mut self) {
        if let Load::Backpack(fabric) = self.person.load {
            let behind = -0.1 * self.person.build;
            let top = self.oval([0.0, 0.24, behind], 0.07, 0.04);
            let bottom = self.oval([0.0, 0.41, behind], 0.082, 0.054);
            self.fill(Shape { top, bottom, caps: [5.0, 3.0] }, fabric);
        }
    }

    fn head(&mut self) {
        let Person { skin, hair, hair_end, .. } = *self.person;
        let height = self.pose.height;
        let face = Shape::ellipse(self.oval([0.0, 0.082, 0.012], 0.042, 0.046), 0.06 * height);
        let scalp = self.oval([0.0, 0.055, -0.006], 0.052, 0.054);
        let ends = self.oval([0.0, hair_end, -0.1 * hair_end - 0.012], 0.05, 0.036);
        let mane = Shape { top: scalp, bottom: ends, caps: [0.055 * height, 0.025 * height] };
        if self.facing < -0.35 {
            self.fill(face, skin);
            self.fill(mane, hair);
            return;
        }
        // From the front, long hair falls behind the shoulders.
        let visible = ((0.145 - 0.055) / (hair_end - 0.055)).min(1.0).max(self.rightward.abs());
        self.fill(Shape { bottom: scalp.toward(ends, visible), ..mane }, hair);
        let turn = 0.6 + 0.4 * self.facing;
        let face = self.joint([0.0, 0.088, 0.024], 0.041 * turn);
        self.fill(Shape::ellipse(face, 0.05 * height), skin);
        let brow = self.joint([0.0, 0.074, 0.028], 0.033 * turn);
        let [red, green, blue, _] = lit(skin.ground(), 0.45);
        let shadow = [red, green, blue, f32::from(self.is_subject)];
        let eyes = |across: f32| lit(shadow, 2.2 - 1.5 * (2.0 * across.abs()).min(1.0));
        self.canvas.fill(Shape::block(brow, 0.015 * height), 0.6, |_| eyes);
    }

    fn arm(&mut self, side: f32) {
        let Person { build, skin, top, has_long_sleeves, load, .. } = *self.person;
        let swing = -side * self.pose.gait.sin();
        let shoulder = self.joint([side * 0.105 * build, 0.21, 0.0], 0.034 * build);
        let elbow = self.joint([side * 0.128 * build, 0.35, 0.04 * swing - 0.01], 0.029 * build);
        let hand_at = |down| [side * 0.13 * build, down, 0.09 * swing + 0.025];
        let wrist = self.joint(hand_at(0.475), 0.021);

        if let Load::Bag(fabric, carrying_side) = load
            && carrying_side == side
        {
            let [top, bottom] = [0.55, 0.68].map(|down| self.oval(hand_at(down), 0.034, 0.07));
            self.fill(Shape { top, bottom, caps: [2.5, 1.0] }, fabric);
        }
        self.fill(Shape::limb(wrist, self.joint(hand_at(0.52), 0.018)), skin);
        let cover = if has_long_sleeves { top } else { skin };
        self.fill(Shape::limb(elbow, wrist), cover);
        self.fill(Shape::limb(shoulder, elbow), cover);
        if !has_long_sleeves {
            let cuff = Section { radius: shoulder.radius, ..shoulder.toward(elbow, 0.6) };
            self.fill(Shape::limb(shoulder, cuff), top);
        }
    }
}
