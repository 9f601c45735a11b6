//! The evidence on a link, as a waterfall chart.

/// One term of the sum of log odds, or the sum itself.
#[derive(Debug)]
pub(crate) struct Bar<'a> {
    pub(crate) name: &'a str,
    pub(crate) log_odds: f32,
    /// In percent of the chart's width.
    pub(crate) left: f32,
    pub(crate) width: f32,
}

/// Each bar starts where the one before it ends, and the last, the sum, starts from 0 again.
#[derive(Debug)]
pub struct Reasons<'a> {
    pub(crate) bars: Vec<Bar<'a>>,
    /// The place of 0, in percent of the width.
    pub(crate) zero: f32,
}

impl<'a> Reasons<'a> {
    /// From the names and log odds of the prior and the cues.
    pub fn of_terms(terms: impl Iterator<Item = (&'a str, f32)>) -> Self {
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
pub(crate) fn percent(probability: f32) -> String {
    match probability {
        ..0.01 => "under 1%".to_owned(),
        ..=0.99 => format!("{:.0}%", 100.0 * probability),
        _ => "over 99%".to_owned(),
    }
}
