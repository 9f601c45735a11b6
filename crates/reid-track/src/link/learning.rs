//! Learns the prior, looks and travel times from the people that they themselves find.
//!
//! This is expectation maximization with hard decisions. Where few people recur, each pass finds
//! fewer links than its prior expected, and the prior falls until only plain matches are left. Where
//! many do, it rises.

use reid_core::{Context, Result};

use super::graph::Graph;
use super::prior::Prior;
use super::routes;
use super::scorer::{Beliefs, Scorer};
use super::site::Site;
use super::sure::joined;
use super::survey::Survey;
use crate::cues::{Company, Returns};
use crate::solver::{Group, merged, owners};

/// Each pass starts from the sure groups, and goes on merging for as long as the prior rises.
const MOST_PASSES: usize = 10;
const MOST_RISES: usize = 8;

/// The prior has settled when it changes by less than this factor.
const LEAST_CHANGE: f32 = 1.05;

/// A shorter visit does not count in the prior.
const LEAST_VISIT_SECONDS: f32 = 0.5;

/// The beliefs, and the people of the last pass.
pub(super) fn learn(site: &Site<'_>, cx: &Context) -> Result<(Beliefs, Vec<Group>)> {
    let survey = &Survey::of(site)?;
    let never_together = survey.never_together();
    // Only rivals can count people before anything is known: the spread would as soon take
    // everybody in black for one person.
    let first = Beliefs {
        prior: Prior::guessed(survey.group_count()),
        spread: survey.guessed_spread(),
        company: None,
        never_together,
        traffic: routes::traffic(site, &[]),
        returns: Returns::default(),
        travel: site.problem.travel.clone().unwrap_or_default().telling(),
    };
    let (beliefs, mut people) = pass(site, survey, first, cx)?;
    let company =
        Company::of(main_people(site, &people), survey.meetings(), survey.look_alike_ratio()?);
    let returns = routes::returns(site, telling_of_cameras(&people, company.closeness));
    let beliefs = Beliefs { company: Some(company), returns, ..beliefs };
    let mut beliefs = updated(site, survey, beliefs, &people, cx)?;
    for _ in 1..MOST_PASSES {
        let before = beliefs.prior.share;
        (beliefs, people) = pass(site, survey, beliefs, cx)?;
        if (beliefs.prior.share / before).ln().abs() < LEAST_CHANGE.ln() {
            break;
        }
    }
    Ok((beliefs, people))
}

fn pass(
    site: &Site<'_>,
    survey: &Survey<'_>,
    mut beliefs: Beliefs,
    cx: &Context,
) -> Result<(Beliefs, Vec<Group>)> {
    let mut people = site.sure_groups.clone();
    for _ in 0..MOST_RISES {
        people = merged(&Scorer { site, beliefs: &beliefs }, people, 0.0, |_| {}, cx)?;
        let before = beliefs.prior.share;
        beliefs = updated(site, survey, beliefs, &people, cx)?;
        if beliefs.prior.share < LEAST_CHANGE * before {
            break;
        }
    }
    Ok((beliefs, people))
}

fn updated(
    site: &Site<'_>,
    survey: &Survey<'_>,
    old: Beliefs,
    people: &[Group],
    cx: &Context,
) -> Result<Beliefs> {
    let (person_of, closeness) =
        (owners(people, site.pieces.len()), old.company.unwrap_or(Company::CROWD).closeness);
    let mut counts = vec![0; people.len()];
    let visits = visits(site, people, cx)?;
    visits.iter().filter_map(|visit| person_of[visit[0]]).for_each(|person| counts[person] += 1);
    counts.retain(|&count| count > 0);
    let prior = Prior::of_visits(&counts, closeness);
    Ok(Beliefs {
        prior: if old.company.is_some() { prior } else { prior.wary() },
        spread: survey.spread([&person_of, &owners(&visits, site.pieces.len())], closeness)?,
        traffic: routes::traffic(site, telling_of_cameras(people, closeness)),
        travel: routes::travel_times(site, people).telling(),
        ..old
    })
}

/// A close company passes all cameras, and its few links would only confirm themselves.
fn telling_of_cameras(people: &[Group], closeness: f32) -> &[Group] {
    if closeness > 0.5 { &[] } else { people }
}

/// The parts of `people` that the cues of neighbors hold together.
pub(super) fn visits(site: &Site<'_>, people: &[Group], cx: &Context) -> Result<Vec<Group>> {
    let person_of = owners(people, site.pieces.len());
    let within = site.near.edges().filter(|&([a, b], _)| person_of[a] == person_of[b]);
    let mut visits = joined(&Graph::new(site.pieces.len(), within), 0.0, cx)?;
    visits.retain(|visit| site.pieces.clear_seconds(visit) >= LEAST_VISIT_SECONDS);
    Ok(visits)
}

/// The number of people, with those who are seen little counting little: many are scraps of others.
fn main_people(site: &Site<'_>, people: &[Group]) -> f32 {
    let seconds = people.iter().map(|own| site.pieces.clear_seconds(own));
    seconds.clone().sum::<f32>().powi(2) / seconds.map(|own| own * own).sum::<f32>().max(1e-9)
}
