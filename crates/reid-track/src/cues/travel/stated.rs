//! Travel times that somebody knows, as from a floor plan.

use std::ops::RangeInclusive;

use reid_core::{Error, Result, Span, Time};

use super::curve::Curve;
use super::{Route, TravelTimes};
use crate::Track;
use crate::statistics::median;

/// The share of people who take longer than is stated.
const LINGERING_SHARE: f64 = 0.3;

/// How long people take between two cameras, in either direction.
#[derive(Debug, Clone, PartialEq)]
pub struct StatedRoute {
    cameras: [String; 2],
    seconds: RangeInclusive<f64>,
}

impl StatedRoute {
    /// `seconds` go from leaving the one camera's view to entering the other's, on clocks that agree.
    pub fn new(camera: &str, other: &str, seconds: RangeInclusive<f64>) -> Self {
        Self { cameras: [camera.min(other), camera.max(other)].map(str::to_owned), seconds }
    }

    fn fit(&self, cameras: &[String], tracks: &[Track]) -> Result<Route> {
        let (&least, &most) = (self.seconds.start(), self.seconds.end());
        if !(0.0 <= least && least <= most && most.is_finite()) {
            let problem = format!("must be seconds from 0 upwards, not {least} to {most}");
            return Err(Error::parameter("travel", problem));
        }
        let side = |name: &String| {
            if !cameras.contains(name) {
                return Err(Error::unknown_name(
                    "camera",
                    name,
                    cameras.iter().map(String::as_str),
                ));
            }
            let own = tracks.iter().filter(|track| cameras[track.camera] == *name);
            let spans = Vec::from_iter(own.filter_map(|track| track.span));
            let lasting = median(spans.iter().map(|span| span.seconds() as f32).collect());
            let no_tracks =
                || Error::input(format!("the camera `{name}` has no tracks with times"));
            lasting.map(f64::from).zip(spans.into_iter().reduce(Span::with)).ok_or_else(no_tracks)
        };
        let (first, second) = (side(&self.cameras[0])?, side(&self.cameras[1])?);
        // A route goes from the middle of one track to the middle of the next, and tracks vary.
        let (walk, slack) = (first.0.midpoint(second.0), first.0.midpoint(second.0) / 2.0 + 1.0);
        let gaps = (least + walk - slack).max(0.0)..=most + walk + slack;
        let ratio = first.1.with(second.1).seconds() / (2.0 * (gaps.end() - gaps.start()));
        let ratio = ratio.max(1.0);
        // Nobody is faster, but some linger or go by way of another camera.
        let at = |gap: i64| match Time::from_micros(gap.abs()).seconds() {
            seconds if seconds < *gaps.start() => 0.0,
            seconds if seconds <= *gaps.end() => (1.0 - LINGERING_SHARE) * ratio + LINGERING_SHARE,
            _ => LINGERING_SHARE,
        };
        Ok(Route {
            cameras: self.cameras.clone(),
            people: 0,
            curve: Curve::new(0, ratio.ln() as f32, at),
        })
    }
}

impl TravelTimes {
    /// The evidence that `routes` give among `tracks`, whose `cameras` are named in order.
    pub fn stated(routes: &[StatedRoute], cameras: &[String], tracks: &[Track]) -> Result<Self> {
        let routes =
            routes.iter().map(|route| route.fit(cameras, tracks)).collect::<Result<_>>()?;
        Ok(Self::default().with_routes_of(&Self { routes, weight: 0.0 }))
    }
}
