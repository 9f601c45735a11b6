//! Why two things were, or were not, taken for one person.

/// A prior, and what each cue adds to it. All are log odds, so they add up.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Evidence {
    prior: f32,
    shares: Vec<(String, f32)>,
}

impl Evidence {
    pub(crate) fn new(prior: f32) -> Self {
        Self { prior, shares: Vec::new() }
    }

    pub(crate) fn add(&mut self, cue: &str, log_odds: f32) {
        match self.shares.iter_mut().find(|(name, _)| name == cue) {
            Some((_, share)) => *share += log_odds,
            None if log_odds != 0.0 => self.shares.push((cue.to_owned(), log_odds)),
            None => {}
        }
    }

    /// The log odds before any cue has spoken, which are learned from the site.
    pub fn prior(&self) -> f32 {
        self.prior
    }

    /// The name and the share of each cue that had something to say. A positive one speaks for one
    /// person.
    pub fn shares(&self) -> impl Iterator<Item = (&str, f32)> {
        self.shares.iter().map(|(name, share)| (name.as_str(), *share))
    }

    /// The prior and all shares together.
    pub fn log_odds(&self) -> f32 {
        self.prior + self.shares.iter().map(|(_, share)| share).sum::<f32>()
    }
}
