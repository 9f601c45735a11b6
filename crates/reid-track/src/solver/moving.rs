//! Lets parts of groups change sides.

use rayon::prelude::*;
use reid_core::{Context, Result};

use super::{Group, Odds, groups_near, in_order, owners, union, without};

/// A move must gain this much, so that rounding cannot keep a part going to and fro.
const LEAST_GAIN: f32 = 0.01;

/// Moves each of `parts` to the group with which it has the best log odds, or out on its own if
/// none are above `least`. A part that is not within one group stays as it is.
pub(crate) fn moved<O: Odds>(
    odds: &O,
    groups: Vec<Group>,
    parts: &[Group],
    least: f32,
    cx: &Context,
) -> Result<Vec<Group>> {
    let mut division = Division::of(odds, groups, least);
    let parts = Vec::from_iter(parts.iter().map(|part| &part[..]));
    division.settle(&parts, &mut Vec::new(), cx)?;
    Ok(in_order(division.groups))
}

/// Joins the groups that only a few [clashing](Odds::clashes) items keep apart, if that and moving
/// some of `parts` away gains in all. No single merge or move could get there.
pub(crate) fn forced<O: Odds>(
    odds: &O,
    groups: Vec<Group>,
    parts: &[Group],
    least: f32,
    cx: &Context,
) -> Result<Vec<Group>> {
    let mut division = Division::of(odds, groups, least);
    let mut parts_with = vec![Vec::new(); odds.item_count()];
    for part in parts {
        part.iter().for_each(|&item| parts_with[item].push(&part[..]));
    }
    for pair in division.hopeful_pairs()? {
        let ([from, to], [a, b]) = (pair, pair.map(|at| &division.summaries[at]));
        if pair.iter().any(|&at| division.groups[at].is_empty()) {
            continue;
        }
        let clashing = odds.clashes(a, b).into_iter().flat_map(|clash| clash.0);
        let mut suspects = Vec::from_iter(clashing.flat_map(|item| &parts_with[item]).copied());
        suspects.sort_unstable();
        suspects.dedup();
        let (mut gain, whole) = (odds.log_odds(a, b)? - least, division.groups[from].clone());
        let mut undo = vec![(whole.clone(), from)];
        division.apply(&whole, from, Some(to));
        gain += division.settle(&suspects, &mut undo, cx)?;
        // Where most of a group has left again, nothing was joined.
        let stayed = whole.iter().filter(|&&item| division.owners[item] == Some(to)).count();
        if gain < LEAST_GAIN || 2 * stayed <= whole.len() {
            for (part, home) in undo.into_iter().rev() {
                division.owners[part[0]]
                    .into_iter()
                    .for_each(|now| division.apply(&part, now, Some(home)));
            }
        }
    }
    Ok(in_order(division.groups))
}

struct Division<'a, O: Odds> {
    odds: &'a O,
    least: f32,
    groups: Vec<Group>,
    summaries: Vec<O::Summary>,
    owners: Vec<Option<usize>>,
}

struct Move {
    gain: f32,
    from: usize,
    to: Option<usize>,
}

impl<'a, O: Odds> Division<'a, O> {
    fn of(odds: &'a O, groups: Vec<Group>, least: f32) -> Self {
        let summaries = groups.par_iter().map(|own| odds.summary(own)).collect();
        Self { odds, least, owners: owners(&groups, odds.item_count()), summaries, groups }
    }

    /// The smaller and the larger of the groups that would be one but for their clashes, best first.
    fn hopeful_pairs(&self) -> Result<Vec<[usize; 2]>> {
        let size = |at: usize| (self.groups[at].len(), at);
        let pairs = (0..self.groups.len()).into_par_iter().flat_map_iter(|a| {
            let near = groups_near(self.odds, &self.groups[a], &self.owners);
            near.into_iter().filter(move |&b| size(a) < size(b)).map(move |b| [a, b])
        });
        let hope = |pair: [usize; 2]| {
            let [a, b] = pair.map(|at| &self.summaries[at]);
            let against: f32 = self.odds.clashes(a, b).iter().map(|clash| clash.1).sum();
            Ok((if against < 0.0 { self.odds.log_odds(a, b)? - against } else { f32::MIN }, pair))
        };
        let mut hopes: Vec<_> = pairs.map(hope).collect::<Result<_>>()?;
        hopes.retain(|own| own.0 > self.least + 0.0);
        hopes.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(hopes.into_iter().map(|own| own.1).collect())
    }

    /// Makes the moves of `parts`, best first, and gives their gain. `undo` gets each with its old group.
    fn settle(
        &mut self,
        parts: &[&[usize]],
        undo: &mut Vec<(Group, usize)>,
        cx: &Context,
    ) -> Result<f32> {
        let gain = |&part| {
            cx.check_cancelled()?;
            Ok(self.best_move(part)?.map(|best| (best.gain, part)))
        };
        let gains: Vec<_> = parts.par_iter().map(gain).collect::<Result<_>>()?;
        let mut restless = Vec::from_iter(gains.into_iter().flatten());
        restless.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut total = 0.0;
        for (_, part) in restless {
            // The moves before it may have changed its mind.
            if let Some(Move { gain, from, to }) = self.best_move(part)? {
                self.apply(part, from, to);
                undo.push((part.to_vec(), from));
                total += gain;
            }
        }
        Ok(total)
    }

    fn best_move(&self, part: &[usize]) -> Result<Option<Move>> {
        let is_whole = |&from: &usize| part.iter().all(|&item| self.owners[item] == Some(from));
        let Some(from) = self.owners[part[0]].filter(is_whole) else { return Ok(None) };
        let (summary, rest) = (self.odds.summary(part), without(&self.groups[from], part));
        let staying = match rest.is_empty() {
            true => self.least,
            false => self.odds.log_odds(&summary, &self.odds.summary(&rest))?,
        };
        let mut best = Move { gain: self.least - staying, from, to: None };
        for to in groups_near(self.odds, part, &self.owners).into_iter().filter(|&to| to != from) {
            let gain = self.odds.log_odds(&summary, &self.summaries[to])? - staying;
            if gain > best.gain {
                best = Move { gain, from, to: Some(to) };
            }
        }
        Ok((best.gain > LEAST_GAIN).then_some(best))
    }

    fn apply(&mut self, part: &[usize], from: usize, to: Option<usize>) {
        let to = to.unwrap_or_else(|| {
            self.groups.push(Vec::new());
            self.summaries.push(self.odds.summary(part));
            self.groups.len() - 1
        });
        self.groups[from] = without(&self.groups[from], part);
        self.groups[to] = union(&self.groups[to], part);
        part.iter().for_each(|&item| self.owners[item] = Some(to));
        [from, to]
            .into_iter()
            .for_each(|at| self.summaries[at] = self.odds.summary(&self.groups[at]));
    }
}
