//! From the solver's tracklets to legs, and from corrected legs back to the user's rows.

use std::collections::HashSet;
use std::sync::Arc;

use reid_core::{Correction, Result, Span, Time, Tracklet};
use reid_track::Solution;
use reid_track::review::{self, People, Proposal, Tie};

use super::draft::Draft;
use super::links::{Leg, Link, Links};
use super::material::Material;
use crate::model::Model;
use crate::pipeline::{Input, time_of};

/// A leg is shown by the tracklets that are at least this share as clear as its clearest.
const CLEAR_SHARE: f32 = 0.7;

/// Later ones would be outdated by the answers to these.
pub(super) const MOST_QUESTIONS: usize = 100;

/// A solution with its corrections.
pub(super) struct Corrected<'a> {
    rows: Rows<'a>,
    proposal: Proposal,
    /// The place of each tracklet's leg in the proposal.
    proposed: Vec<usize>,
    pub(super) people: People,
}

#[derive(Clone, Copy)]
struct Rows<'a> {
    input: Input<'a>,
    material: &'a Material,
    solution: &'a Solution,
}

/// A box or a crop.
struct Row {
    number: usize,
    time: Option<Time>,
    /// Whether it is a second box on its person.
    is_duplicate: bool,
}

impl<'a> Rows<'a> {
    fn of(self, tracklet: usize) -> impl Iterator<Item = Row> + 'a {
        let (sightings, labels) =
            (self.material.tracklets[tracklet].sightings(), self.input.labels());
        self.material.sources[tracklet].rows.iter().enumerate().map(move |(place, &number)| {
            let boxed = sightings.get(place).map(|own| own.time());
            let time = boxed.or_else(|| time_of(&labels.as_slice()[number]));
            Row { number, time, is_duplicate: self.solution.is_duplicate(tracklet, place) }
        })
    }

    /// Consecutive tracklets of one track and one person.
    fn leg(self, places: &[usize]) -> review::Leg {
        let (tracklets, rows) =
            (&self.material.tracklets, places.iter().flat_map(|&at| self.of(at)));
        let span = Span::of(rows.filter(|row| !row.is_duplicate).filter_map(|row| row.time));
        let span = span.or(tracklets[places[0]].span());
        let seconds = places.iter().map(|&at| tracklets[at].clear_seconds()).sum();
        let (track, person) = (tracklets[places[0]].track(), self.solution.people()[places[0]]);
        let (track_name, name) = &self.material.names[track];
        let leg = review::Leg::new(self.material.camera(track), track_name, span, seconds);
        let leg = person.into_iter().fold(leg, review::Leg::with_person);
        name.iter().fold(leg, |leg, name| leg.with_name(name))
    }
}

impl<'a> Corrected<'a> {
    pub(super) fn new(
        (input, material): (Input<'a>, &'a Material),
        solution: &'a Solution,
        corrections: &[Correction],
    ) -> Result<Self> {
        let (rows, tracklets) = (Rows { input, material, solution }, &material.tracklets);
        let owner = |at: usize| (tracklets[at].track(), solution.people()[at]);
        let (mut legs, mut proposed) = (Vec::new(), Vec::new());
        for own in Vec::from_iter(0..tracklets.len()).chunk_by(|&a, &b| owner(a) == owner(b)) {
            proposed.resize(proposed.len() + own.len(), legs.len());
            legs.push(rows.leg(own));
        }
        let proposal = Proposal::new(legs, Tie::all_of(solution, tracklets, &proposed));
        Ok(Self { people: proposal.corrected(corrections)?, rows, proposal, proposed })
    }

    /// The place among the corrected legs of a moment of a tracklet.
    fn leg_at(&self, tracklet: usize, time: Option<Time>) -> usize {
        self.people.leg_at(self.proposed[tracklet], time.unwrap_or_default())
    }

    /// The corrected leg that has the middle of a tracklet.
    pub(super) fn leg_of(&self, tracklet: usize) -> &review::Leg {
        let middle = self.rows.material.sources[tracklet].span.map(Span::middle);
        &self.people.legs()[self.leg_at(tracklet, middle)]
    }

    pub(super) fn into_links(self, model: Model, findings: Vec<String>) -> Links {
        let Rows { input, material, .. } = self.rows;
        let mut draft = Draft::new(material.row_count);
        draft.track_count = material.names.len();
        let (leg_of, assigned) = self.add_legs(&mut draft);
        for question in self.people.questions() {
            let [Some(a), Some(b)] = question.legs().map(|at| leg_of[at]) else { continue };
            let links = match (question.is_linked(), question.is_near_miss()) {
                (true, _) => &mut draft.links,
                (_, true) => &mut draft.near_misses,
                _ => continue,
            };
            let evidence = Some(draft.evidence.len());
            links.push(Link { legs: [a, b], confidence: question.probability(), evidence });
            draft.evidence.push(self.proposal.evidence(question).clone());
        }
        let questions = self.people.questions().iter().take(MOST_QUESTIONS).map(|own| {
            (own.legs().map(|leg| self.people.legs()[leg].stretch()), own.probability())
        });
        let told = |what: fn(&People, usize) -> Option<&str>| {
            let people = self.people.legs().iter().filter_map(review::Leg::person);
            people.filter_map(|own| Some((own, what(&self.people, own)?.to_owned()))).collect()
        };
        Links {
            unassigned_track_count: draft.track_count - assigned,
            count_range: Some(self.people.count_range()),
            findings,
            questions: questions.collect(),
            names: told(People::name_of),
            groups: told(People::group_of),
            proposal: Some(Arc::new(self.proposal)),
            ..Links::of_draft(model, input, draft)
        }
    }

    /// Gives each row its person. The result is the place in `draft` of each corrected leg that has
    /// rows, and the number of their tracks.
    fn add_legs(&self, draft: &mut Draft) -> (Vec<Option<usize>>, usize) {
        let (material, legs) = (self.rows.material, self.people.legs());
        let mut shown = vec![(None::<Span>, Vec::new()); legs.len()];
        for tracklet in 0..material.tracklets.len() {
            for row in self.rows.of(tracklet) {
                let place = self.leg_at(tracklet, row.time);
                if legs[place].person().is_none() || row.is_duplicate && !legs[place].is_certain() {
                    continue;
                }
                draft.people[row.number] = legs[place].person();
                let (span, tracklets) = &mut shown[place];
                *span = span.iter().copied().chain(row.time.map(Span::from)).reduce(Span::with);
                tracklets.extend((tracklets.last() != Some(&tracklet)).then_some(tracklet));
            }
        }
        let mut tracks = HashSet::new();
        let add = |(leg, (span, tracklets)): (&review::Leg, (_, Vec<usize>))| {
            tracks.insert(material.tracklets[*tracklets.first()?].track());
            let (camera, track) = (leg.camera().to_owned(), leg.track().to_owned());
            let views = clear_images(material, &tracklets);
            draft.legs.push(Leg { person: leg.person()?, camera, track, span, views });
            Some(draft.legs.len() - 1)
        };
        (legs.iter().zip(shown).map(add).collect(), tracks.len())
    }
}

fn clear_images(material: &Material, tracklets: &[usize]) -> Vec<usize> {
    let clarity = |&at: &usize| clarity(&material.tracklets[at]);
    let clearest = tracklets.iter().map(clarity).fold(0.0, f32::max);
    let clear = tracklets.iter().filter(|at| clarity(at) >= CLEAR_SHARE * clearest);
    clear.flat_map(|&at| &material.sources[at].images).copied().collect()
}

/// The clear seconds for each of its boxes.
fn clarity(tracklet: &Tracklet) -> f32 {
    tracklet.clear_seconds() / tracklet.sightings().len().max(1) as f32
}
