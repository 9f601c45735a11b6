//! The evidence on a link, as a waterfall chart.

use crate::link::Evidence;

/// One term of the sum of log odds, or the sum itself.
pub(super) struct Bar<'a> {
    pub(super) name: &'a str,
    pub(super) log_odds: f32,
    /// In percent of the chart's width.
    pub(super) left: f32,
    pub(super) width: f32,
}

/// Each bar starts where the one before it ends, and the last, the sum, starts from 0 again.
pub(super) struct Reasons<'a> {
    pub(super) bars: Vec<Bar<'a>>,
    /// The place of 0, in percent of the width.
    pub(super) zero: f32,
}

impl<'a> Reasons<'a> {
    pub(super) fn of(evidence: &'a Evidence) -> Self {
        Self::of_terms([("prior", evidence.prior())].into_iter().chain(evidence.shares()))
    }

    pub(super) fn of_terms(terms: impl Iterator<Item = (&'a str, f32)>) -> Self {
        let (mut steps, mut sum, mut least, mut most) = (Vec::new(), 0.0_f32, -1.0_f32, 1.0_f32);
        for (name, log_odds) in terms {
            steps.push((name, sum, log_odds));
            sum += log_odds;
            (least, most) = (least.min(sum), most.max(sum));
        }
        steps.push(("sum", 0.0, sum));
        let scale = 100.0 / (most - least);
        let bar = |(name, start, log_odds): (&'a str, f32, f32)| Bar {
            name,
            log_odds,
            left: (start + log_odds.min(0.0) - least) * scale,
            width: log_odds.abs() * scale,
        };
        Self { bars: steps.into_iter().map(bar).collect(), zero: -least * scale }
    }
}

/// A probability in whole percent, which never claims to be certain.
pub(super) fn percent(probability: f32) -> String {
    match probability {
        ..0.01 => "under 1%".to_owned(),
        ..=0.99 => format!("{:.0}%", 100.0 * probability),
        _ => "over 99%".to_owned(),
    }
}
