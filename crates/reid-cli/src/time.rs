//! Times on the command line and in its output.

use clap::Args;
use jiff::{Span, SpanRelativeTo};
use reid::Time;
use reid::counts::TimeZone;

#[derive(Debug, Args)]
pub(crate) struct ZoneArgs {
    /// The time zone of dates in the output, such as Europe/Vienna or +01:00 [default: that of the
    /// site file or manifest, or else the system's]
    #[arg(long, visible_alias = "time-zone", value_name = "ZONE", allow_hyphen_values = true)]
    zone: Option<TimeZone>,
}

impl ZoneArgs {
    pub(crate) fn given(&self) -> Option<TimeZone> {
        self.zone.clone()
    }

    pub(crate) fn or_system(&self) -> TimeZone {
        self.given().unwrap_or_else(TimeZone::system)
    }

    /// The one that is given, or else that of the input's dates.
    pub(crate) fn or_offset(&self, utc_offset: Option<i32>) -> reid::Result<Option<TimeZone>> {
        Ok(self.given().or(utc_offset.map(TimeZone::of_offset).transpose()?))
    }
}

pub(crate) fn parse(text: &str) -> reid::Result<Time> {
    reid::data::parse_time(text)
}

/// A length of time: seconds, or numbers with units.
pub(crate) fn parse_seconds(text: &str) -> Result<f64, &'static str> {
    let with_units = || {
        let length = text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours());
        Some(length.ok()?.as_secs_f64())
    };
    let seconds = text.parse().ok().or_else(with_units);
    let seconds = seconds.filter(|&seconds| seconds > 0.0 && seconds.is_finite());
    seconds.ok_or("give a length of time above 0, such as 90, 30s, 15m, 1h30m or 7d")
}
