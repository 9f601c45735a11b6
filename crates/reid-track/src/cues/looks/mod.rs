//! One person looks more alike from track to track than two do.
//!
//! What a likeness is worth depends on the strangers that it competes with, and there are two ways
//! to tell without labels:
//!
//! - Among a few people, each is a large share of all pairs. Strangers and one person then make two
//!   bell curves, the [`Spread`].
//! - Among many, only look-alikes matter, and somebody in black has far more of them than somebody in
//!   pink. Each track is then judged against its own nearest [`Rivals`].
//!
//! The evidence moves from the first to the second as the site's [`Company`] grows. It is taken from
//! whole tracks and people, as a sum over frames would count one outfit many times.

mod company;
mod likeness;
mod rivals;
mod spread;

use reid_core::{Result, Tracklet};

pub(crate) use company::Company;
pub(crate) use likeness::{Compared, Likeness, Profile};
pub(crate) use rivals::Rivals;
pub(crate) use spread::Spread;

/// Outside a close company, the rivals have at least this much say for a pair that stands out. They
/// have more for two who share no camera, since no background can have made those stand out.
const RIVALS_SAY: f32 = 0.6;
const RIVALS_SAY_ACROSS: f32 = 0.85;

/// This much of a pair's shortfall counts beside its rivals, which tell a part of it already.
const SHORTFALL_TRUST: f32 = 0.7;

/// In a close company, looks that speak against a link count this much more. A tracker goes by motion,
/// so those two cues overstate their case together, and nothing else can undo a swap.
const EXTRA_DISSENT: f32 = 0.5;

/// The evidence of looks on one site.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Looks<'a> {
    pub(crate) likeness: Likeness<'a>,
    pub(crate) spread: Spread,
    pub(crate) rivals: &'a Rivals,
    pub(crate) company: Company,
}

impl Looks<'_> {
    pub(crate) const NAME: &'static str = "looks";

    pub(crate) fn profile(
        likeness: Likeness<'_>,
        rivals: &Rivals,
        tracks: &[&Tracklet],
    ) -> Profile {
        likeness.profile(tracks, |track| rivals.tail(track))
    }

    pub(crate) fn log_odds(&self, a: &Profile, b: &Profile) -> Result<f32> {
        let Some(compared) = self.likeness.compare(a, b)? else { return Ok(0.0) };
        let among_few = self.spread.log_odds(compared);
        let Some(among_many) = self.rivals.log_odds(compared) else { return Ok(among_few) };
        // Rivals tell nothing about pairs that are far less alike than they are.
        let among_many =
            among_many + among_few.min(0.0) + SHORTFALL_TRUST * self.spread.shortfall(compared);
        let Company { crowding, closeness } = self.company;
        let share = if among_many > among_few {
            let say = if compared.across < 1.0 { RIVALS_SAY } else { RIVALS_SAY_ACROSS };
            crowding.max(say * (1.0 - closeness))
        } else {
            crowding
        };
        let evidence = among_few + share * (among_many - among_few);
        Ok(evidence + closeness * EXTRA_DISSENT * evidence.min(0.0))
    }
}
