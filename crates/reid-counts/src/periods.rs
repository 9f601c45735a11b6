//! The chosen time, and the periods that it is cut into.

use reid_core::{Error, ErrorKind, Result, Span, Time};

use crate::time_zone::TimeZone;

/// The lengths in seconds that read well on a clock.
const ROUND_LENGTHS: [u32; 18] =
    [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400];

/// About as many as a chart has room for.
const USUAL_PERIODS: f64 = 120.0;

/// Periods times places.
const MOST_ROWS: f64 = 2e6;

/// From one moment up to another, which is not part of it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Window {
    pub(crate) since: Option<Time>,
    pub(crate) before: Option<Time>,
}

impl Window {
    pub(crate) fn is_open(self) -> bool {
        self.since.is_none() && self.before.is_none()
    }

    /// The part of `span` that lies inside.
    pub(crate) fn clip(self, span: Span) -> Option<Span> {
        let (since, before) = (self.since.unwrap_or(Time::MIN), self.before.unwrap_or(Time::MAX));
        (span.start() < before && last_moment(span) >= since)
            .then(|| Span::between(span.start().max(since), span.end().min(before)))
    }

    /// The periods of `every` seconds that cover `span`, which lies inside. They start with the
    /// window, or else at round times on the clock of `zone`.
    pub(crate) fn periods(
        self,
        span: Span,
        every: Option<f64>,
        zone: &TimeZone,
        place_count: usize,
    ) -> Result<Vec<Span>> {
        let every = every.unwrap_or_else(|| round_length(span.seconds() / USUAL_PERIODS));
        if span.seconds() / every * place_count as f64 > MOST_ROWS {
            let message = format!(
                "periods of {every} s over {:.0} s make more than {MOST_ROWS} rows of occupancy; \
                 choose longer periods or a shorter time",
                span.seconds()
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let origin = self.since.unwrap_or_else(|| zone.midnight_before(span.start()));
        // Periods of hours or days keep to the clock when it is put forward or back.
        let edge = |step: f64| match every > 3600.0 {
            true => zone.time_when(zone.wall_clock(origin).shifted(step * every)),
            false => origin.shifted(step * every),
        };
        let mut step = ((span.start() - origin) / every).floor() - 1.0;
        let mut periods = Vec::new();
        while edge(step) <= span.end() && edge(step) < Time::MAX {
            let period = Span::between(edge(step), edge(step + 1.0));
            if period.seconds() > 0.0 && period.end() > span.start() {
                periods.extend(self.clip(period));
            }
            step += 1.0;
        }
        Ok(periods)
    }
}

/// A span that ends as a period starts has no part in it, unless it is only that moment.
pub(crate) fn last_moment(span: Span) -> Time {
    Time::from_micros(span.end().micros() - 1).max(span.start())
}

fn round_length(least: f64) -> f64 {
    let whole_days = (least / 86400.0).ceil() * 86400.0;
    ROUND_LENGTHS.into_iter().map(f64::from).find(|&length| length >= least).unwrap_or(whole_days)
}
