//! The odds that two groups are one person before any cue has spoken.

/// The prior of two that are neighbors in time and place, however large the site is.
const AMONG_NEIGHBORS: f32 = 0.15;

/// Judged against their rivals, even strangers find about this many matches each. And no more than
/// about that many can be told from the rivals themselves.
const MATCHES_BY_CHANCE: f32 = 0.18;
const MOST_MATCHES: f32 = 18.0;

/// In a close company, each visit is given this many pairs beyond those that are found. Otherwise
/// one timid pass would leave no prior for the next.
const GUESSED_PAIRS_PER_VISIT: f32 = 0.1;

/// Fainter evidence of neighbors is as often chance.
const LEAST_EVIDENCE: f32 = 0.5;

/// A person is established from this many tracks on.
const ESTABLISHED_TRACKS: usize = 4;

#[derive(Debug, Clone, Copy)]
pub(super) struct Prior {
    /// The share of all pairs of visits that are one person.
    pub(super) share: f32,
    /// The odds for two groups that are not neighbors.
    odds: f32,
    /// What a single track gains with an established person.
    lone: f32,
    /// The odds that a scrap shows any one of the people.
    of_scrap: f32,
}

impl Prior {
    /// Before anybody is known, each of `visit_count` visits is taken to have one match.
    pub(super) fn guessed(visit_count: usize) -> Self {
        let share = (1.0 / visit_count as f32).min(0.1);
        Self { share, odds: share, lone: 0.0, of_scrap: 0.0 }
    }

    /// From the number of `visits` of each person. `closeness` is that of the
    /// [company](crate::cues::Company): among a few who are all known, somebody new is as rare as a
    /// first visit.
    pub(super) fn of_visits(visits: &[usize], closeness: f32) -> Self {
        let pairs = |count: usize| (count * count.saturating_sub(1) / 2) as f32;
        let total: usize = visits.iter().sum();
        let found: f32 = visits.iter().map(|&own| pairs(own)).sum();
        let guessed = 0.5 + GUESSED_PAIRS_PER_VISIT * closeness * total as f32;
        let share = (found + guessed) / (pairs(total) + 5.0);
        let per_person = total.max(1) as f32 / visits.len().max(1) as f32;
        let matches = share * total.max(1) as f32;
        let believed = matches / (matches + MATCHES_BY_CHANCE) / (1.0 + matches / MOST_MATCHES);
        Self {
            share,
            odds: share * per_person.powf(closeness) * believed.powf(1.0 - closeness),
            lone: (1.0 - closeness) * per_person.ln(),
            of_scrap: closeness / visits.len().max(1) as f32,
        }
    }

    /// The same for the pass that counts people, which must not merge too many: a count that is too
    /// low makes all later passes bolder.
    pub(super) fn wary(self) -> Self {
        Self { lone: self.lone / 4.0, ..self }
    }

    /// The same with `factor` times the odds for two groups that are not neighbors.
    pub(super) fn scaled(self, factor: f32) -> Self {
        Self { odds: self.odds * factor, ..self }
    }

    /// The same for a scrap and a person. Where few people come back, a whole visit is likely somebody
    /// new, but a glimpse is still mostly of somebody who is there.
    pub(super) fn for_scrap(self) -> Self {
        Self { odds: self.odds.max(self.of_scrap), ..self }
    }

    /// For two groups with these numbers of `tracks`, of which the cues of neighbors say `near`.
    ///
    /// Those cues weigh one person against the few others who are around, and not against the whole
    /// site. So the more they have to say, the higher the prior is. It is also higher for a track that
    /// would otherwise be seen only once, where most people are seen often.
    pub(super) fn log_odds(self, near: f32, tracks: [usize; 2]) -> f32 {
        let nearness = -(-near.max(0.0)).exp_m1();
        let odds = self.odds + nearness * (AMONG_NEIGHBORS - self.odds).max(0.0);
        let (fewer, more) = (tracks[0].min(tracks[1]), tracks[0].max(tracks[1]));
        let established =
            (more.min(ESTABLISHED_TRACKS) - 1) as f32 / (ESTABLISHED_TRACKS - 1) as f32;
        odds.ln() + self.lone * established / fewer as f32
    }

    /// The evidence that gives neighbors these `odds`, if that is worth saying.
    pub(super) fn evidence_for(self, odds: f32) -> Option<f32> {
        Some((odds / self.odds.max(AMONG_NEIGHBORS)).ln()).filter(|&own| own > LEAST_EVIDENCE)
    }
}
