//! An operator who answers the linker's questions from the truth.

use std::collections::HashMap;

use reid::track::review::{People, Proposal, Question};
use reid::{Correction, Result, Time};

use crate::scoring::{idf1, majority};
use crate::site::RealSite;

pub(crate) struct Operator<'a> {
    truth: &'a [Option<usize>],
    proposal: &'a Proposal,
    /// The proposal's leg and the time of each row that is in one.
    rows: Vec<Option<(usize, Time)>>,
}

impl<'a> Operator<'a> {
    /// `given` is the person of each row before any answer.
    pub(crate) fn new(site: &'a RealSite, proposal: &'a Proposal, given: &[Option<usize>]) -> Self {
        let mut tracks = HashMap::<_, Vec<_>>::new();
        for (place, leg) in proposal.legs().iter().enumerate() {
            tracks.entry((leg.camera(), leg.track())).or_default().push((place, leg));
        }
        let rows = site.rows.iter().zip(given).map(|(row, person)| {
            let time = Time::from_seconds(row.time?).ok()?;
            let (place, _) = tracks.get(&(&row.camera, &row.track))?.iter().find(|(_, leg)| {
                leg.person() == *person && leg.span().is_some_and(|span| span.overlaps(time.into()))
            })?;
            Some((*place, time))
        });
        Self { truth: &site.truth, proposal, rows: rows.collect() }
    }

    /// The IDF1 before any answer, and after each of `count`. `choose` takes one of the open questions.
    pub(crate) fn answer(
        &self,
        count: usize,
        mut choose: impl FnMut(usize) -> usize,
    ) -> Result<Vec<f64>> {
        let (mut answers, mut scores) = (Vec::new(), Vec::new());
        loop {
            let people = self.proposal.corrected(&answers)?;
            let leg = |row: &Option<_>| row.map(|(proposed, time)| people.leg_at(proposed, time));
            let leg_of = Vec::from_iter(self.rows.iter().map(leg));
            let given = leg_of.iter().map(|leg| people.legs()[(*leg)?].person());
            scores.push(idf1(self.truth, &Vec::from_iter(given)));
            let mut open = self.answers(&people, &leg_of);
            if answers.len() == count || open.is_empty() {
                return Ok(scores);
            }
            answers.push(open.swap_remove(choose(open.len())));
        }
    }

    /// The answer to each question about two legs that mostly show somebody known.
    fn answers(&self, people: &People, leg_of: &[Option<usize>]) -> Vec<Correction> {
        let mut rows = vec![Vec::new(); people.legs().len()];
        for (row, leg) in leg_of.iter().enumerate() {
            leg.iter().for_each(|&leg| rows[leg].push(row));
        }
        let truth = Vec::from_iter(rows.iter().map(|rows| majority(self.truth, rows)));
        let answer = |question: &Question| {
            let [a, b] = question.legs();
            let said =
                if truth[a]? == truth[b]? { Correction::same } else { Correction::different };
            Some(said(people.legs()[a].stretch(), people.legs()[b].stretch()))
        };
        people.questions().iter().filter_map(answer).collect()
    }
}
