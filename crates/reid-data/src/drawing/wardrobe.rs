//! What a person looks like under every camera.
//!
//! As in a real street, most people wear the same few dark colors, so many are hard to tell apart.

use super::canvas::{Color, mix, sawtooth};
use super::dice::Dice;

const SKIN: [u32; 6] = [0xE8BE9E, 0xDCAE8A, 0xCF9C78, 0xB98560, 0x8F5F40, 0x67432E];
const HAIR: [u32; 8] =
    [0x1C1816, 0x1C1816, 0x2A201B, 0x3B2A1F, 0x553A26, 0x7A5533, 0xB8975C, 0x9A9894];
const PLAIN_TOPS: [u32; 9] =
    [0x222327, 0x222327, 0x2A3350, 0x45484F, 0x7E8187, 0xD9D8D4, 0xD9D8D4, 0xB3A487, 0x4B503C];
const BRIGHT_TOPS: [u32; 10] = [
    0xB02C30, 0x6E2833, 0x35599E, 0x86A9CF, 0x3B7651, 0xD4AE3E, 0xCE7035, 0xD594A6, 0x604583,
    0x2F7D85,
];
const LEGWEAR: [u32; 10] = [
    0x202126, 0x202126, 0x202126, 0x2B3650, 0x2B3650, 0x41587E, 0x41587E, 0x6A83A3, 0x595B61,
    0xA99874,
];
const ACCESSORIES: [u32; 8] =
    [0x1D1D20, 0x1D1D20, 0x1D1D20, 0x4E3625, 0x55585E, 0xD6D5D0, 0x283757, 0x8A2A2C];

#[derive(Debug, Clone, Copy)]
enum Weave {
    Plain,
    Stripes,
    Checks,
    /// One band across the chest.
    Band,
}

/// Cloth, skin or hair.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fabric {
    ground: Color,
    accent: Color,
    weave: Weave,
}

impl Fabric {
    pub(super) fn plain(color: Color) -> Self {
        Self { ground: color, accent: color, weave: Weave::Plain }
    }

    pub(super) fn ground(&self) -> Color {
        self.ground
    }

    /// The colors across a limb (-1 to 1) at one level of the body (0 to 1).
    pub(super) fn at(self, down: f32) -> impl Fn(f32) -> Color {
        let alternate = |position: f32| if sawtooth(0.5 * position) < 0.0 { 1.0 } else { 0.0 };
        let (weft, warp) = match self.weave {
            Weave::Plain => (0.0, 0.0),
            Weave::Stripes => (0.7 * alternate(38.0 * down), 0.0),
            Weave::Checks => (0.3 * alternate(34.0 * down), 0.3),
            Weave::Band => (f32::from((0.25..0.31).contains(&down)), 0.0),
        };
        move |across| mix(self.ground, self.accent, weft + warp * alternate(3.5 * across))
    }
}

/// What shows on the chest, and so only from the front.
#[derive(Debug, Clone, Copy)]
pub(super) enum Front {
    Closed,
    OpenOver(Fabric),
    Print(Fabric),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Load {
    Nothing,
    Backpack(Fabric),
    /// Carried in the hand on this side: -1 or 1.
    Bag(Fabric, f32),
}

/// Lengths are fractions of the person's height, measured from the top of the head.
#[derive(Debug, Clone, Copy)]
pub(super) struct Person {
    pub(super) build: f32,
    pub(super) skin: Fabric,
    pub(super) hair: Fabric,
    pub(super) hair_end: f32,
    pub(super) top: Fabric,
    pub(super) top_end: f32,
    pub(super) has_long_sleeves: bool,
    pub(super) front: Front,
    pub(super) legwear: Fabric,
    pub(super) legs: Legs,
    pub(super) shoes: Fabric,
    pub(super) load: Load,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Legs {
    Trousers,
    Shorts,
    Skirt,
}

impl Person {
    pub(super) fn new(dice: &mut Dice) -> Self {
        let plain = |dice: &mut Dice, palette: &[u32]| Fabric::plain(dice.dye(palette));
        let top_dye = |dice: &mut Dice| {
            if dice.chance(0.6) { dice.dye(&PLAIN_TOPS) } else { dice.dye(&BRIGHT_TOPS) }
        };
        let weave = dice.pick(&[Weave::Stripes, Weave::Checks, Weave::Band]);
        let weave = if dice.chance(0.2) { weave } else { Weave::Plain };
        let top = Fabric { ground: top_dye(dice), accent: top_dye(dice), weave };

        let under = Fabric::plain(top_dye(dice));
        let front = [Front::Closed, Front::Closed, Front::OpenOver(under), Front::Print(under)];
        let front = dice.pick(&front);
        let is_jacket = matches!(front, Front::OpenOver(_));
        let is_coat = is_jacket && dice.chance(0.3);

        let (luggage, side) = (plain(dice, &ACCESSORIES), dice.pick(&[-1.0, 1.0]));
        let load = dice.pick(&[Load::Backpack(luggage), Load::Bag(luggage, side)]);
        let bare_legs = dice.pick(&[Legs::Shorts, Legs::Skirt]);
        Self {
            build: 1.0 + dice.spread(0.18),
            skin: plain(dice, &SKIN),
            hair: plain(dice, &HAIR),
            hair_end: if dice.chance(0.35) { dice.between(0.14..0.23) } else { 0.085 },
            top,
            top_end: if is_coat { dice.between(0.58..0.66) } else { dice.between(0.47..0.53) },
            has_long_sleeves: is_jacket || dice.chance(0.55),
            front,
            legwear: plain(dice, &LEGWEAR),
            legs: if dice.chance(0.18) { bare_legs } else { Legs::Trousers },
            shoes: plain(dice, &ACCESSORIES),
            load: if dice.chance(0.45) { load } else { Load::Nothing },
        }
    }
}

#[cfg(feature = "images")]
impl Person {
    /// The same body and luggage in the clothes of `other`, a shade lighter or darker.
    pub(super) fn dressed_like(self, other: Self, dice: &mut Dice) -> Self {
        let [top, legwear] = [other.top, other.legwear].map(|fabric| Fabric {
            ground: super::canvas::lit(fabric.ground, 1.0 + dice.spread(0.08)),
            ..fabric
        });
        let Self { build, skin, hair, hair_end, shoes, load, .. } = self;
        Self { build, skin, hair, hair_end, shoes, load, top, legwear, ..other }
    }
}
