//! The best question to ask next.

use reid::Result;
use reid::track::review::Leg;
use serde::Serialize;

use crate::desk::Desk;
use crate::site::{Person, Site, Visit, hash};
use crate::source::Doubt;

const MOST_OTHER_VISITS: usize = 4;

/// The next question, and the count that the answers have led to.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// There is none once all are answered or skipped.
    pub question: Option<Question>,
    /// How many are open, with this one.
    pub remaining: usize,
    /// How many people there are now.
    pub person_count: usize,
    /// The fewest and the most that there may be, if linking has told its doubts.
    pub count_range: Option<[usize; 2]>,
}

/// Whether two visits show one person. The answer is a [`Change`](crate::Change).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Question {
    /// What it is skipped by.
    pub id: String,
    /// The two visits.
    pub sides: [Side; 2],
    /// Whether they are taken for one person now.
    pub is_linked: bool,
    /// The probability that they are one. A gallery only knows that they look alike.
    pub probability: Option<f32>,
    /// The log odds before any cue has spoken.
    pub prior: Option<f32>,
    /// What the cues add to those.
    pub shares: Vec<Share>,
}

/// One of a question's two visits.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Side {
    /// Whose it is now.
    pub person: Person,
    /// The visit.
    pub visit: Visit,
    /// Their clearest other visits, unless both sides are theirs.
    pub others: Vec<Visit>,
}

/// What one cue says.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Share {
    /// The cue's name.
    pub cue: String,
    /// Positive ones speak for one person.
    pub log_odds: f32,
}

impl Desk {
    /// The question whose answer would gain the most, but for those with the `skipped` ids.
    pub fn review(&self, skipped: &[String]) -> Result<Review> {
        let (site, doubt, remaining) = self.source.doubt(&|legs| skipped.contains(&id_of(legs)))?;
        let question = doubt.and_then(|doubt| question(&site, doubt));
        Ok(Review {
            question,
            remaining,
            person_count: site.people.len(),
            count_range: site.count_range,
        })
    }
}

fn id_of(legs: [&Leg; 2]) -> String {
    format!("{:016x}", hash(legs[0].stretch()) ^ hash(legs[1].stretch()))
}

fn question(site: &Site, Doubt { legs, is_linked, odds }: Doubt) -> Option<Question> {
    let side = |leg: usize| {
        let person = site.owner(leg)?;
        let mut others =
            Vec::from_iter(person.visits.iter().copied().filter(|&at| at != leg && !is_linked));
        others.sort_by(|&a, &b| {
            site.legs[b].clear_seconds().total_cmp(&site.legs[a].clear_seconds())
        });
        let others = others.into_iter().take(MOST_OTHER_VISITS).map(|at| site.visit(at)).collect();
        Some(Side { person: site.person(person), visit: site.visit(leg), others })
    };
    let shares = odds.iter().flat_map(|(_, evidence)| evidence.shares());
    Some(Question {
        id: id_of(legs.map(|at| &site.legs[at])),
        sides: [side(legs[0])?, side(legs[1])?],
        is_linked,
        probability: odds.as_ref().map(|own| own.0),
        prior: odds.as_ref().map(|own| own.1.prior()),
        shares: shares.map(|(cue, log_odds)| Share { cue: cue.to_owned(), log_odds }).collect(),
    })
}
