//! Knows a video again of which a gallery holds the tracks, but neither the digest nor the same views.
//! Release 0.2 and live linking store footage that way.

use std::collections::{BTreeMap, HashMap};

use reid_core::{Matrix, Span, Time};
use reid_gallery::{Record, VideoFile, Visit};
use reid_linalg::squared_distance;

use super::links::{Leg, Links};
use crate::gallery::track_of;

/// Two times are of one frame if they differ by no more than their rounding.
const SAME_FRAME_SECONDS: f64 = 0.005;

/// Two sets of views are of one track if their least squared distance is under this share of the usual one.
const SAME_TRACK: f32 = 0.5;

/// What a run and a gallery each have of one video.
pub(super) struct Retracing<'a> {
    pub(super) links: &'a Links,
    /// Those of the run's views, and the usual squared distance between them.
    pub(super) codes: &'a Matrix,
    pub(super) usual_distance: f32,
    pub(super) records: &'a [Record],
    pub(super) visits: &'a [Visit],
}

impl<'a> Retracing<'a> {
    /// Each leg of `video` with the stored person who has it, if most stored tracks of that camera and
    /// time start and end on the very frames of one of the run's, and look like it.
    pub(super) fn of(&self, video: &VideoFile) -> Option<Vec<(&'a Leg, &'a str)>> {
        let is_in_video =
            |camera: &str, span: Span| camera == video.camera() && span.overlaps(frames_of(video));
        let mut stored = BTreeMap::<_, Vec<_>>::new();
        for visit in self.visits.iter().filter(|own| is_in_video(own.camera(), own.span())) {
            stored.entry(visit.track()).or_default().push(visit);
        }
        let tracks = self.links.provenance.tracks.iter();
        let tracks = tracks.filter_map(|((camera, track), span)| {
            span.filter(|&span| is_in_video(camera, span)).map(|span| (span, track.as_str()))
        });
        let mut tracks = Vec::from_iter(tracks);
        tracks.sort_by_key(|(span, track)| (span.start(), *track));
        let twins = Vec::from_iter(stored.iter().filter_map(|(&name, visits)| {
            let span = visits.iter().map(|own| own.span()).reduce(Span::with)?;
            Some((name, twin_of(span, name, &tracks)?, span))
        }));
        // Whoever stands there from the first frame on may do so in another day's video too.
        let enters = |span: Span| !is_same_frame(span.start(), video.span().start());
        if 2 * twins.len() < stored.len() || !twins.iter().any(|twin| enters(twin.2)) {
            return None;
        }

        let (mut legs, mut records) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for leg in self.links.legs.iter().filter(|leg| leg.camera == video.camera()) {
            legs.entry(leg.track()).or_default().push(leg);
        }
        for record in self.records {
            let place = track_of(record.item()).zip(record.item().time());
            if let Some(((_, track), _)) = place.filter(|own| is_in_video(own.0.0, own.1.into())) {
                records.entry(track).or_default().push(record);
            }
        }
        let are_alike = twins.iter().filter_map(|(stored, own, _)| {
            Some(self.least_distance(legs.get(own)?, records.get(stored)?)? < SAME_TRACK)
        });
        let votes: isize = are_alike.map(|is_alike| if is_alike { 1 } else { -1 }).sum();
        let people = twins.iter().flat_map(|(name, own, _)| {
            let visits = &stored[name];
            legs.get(own).into_iter().flatten().filter_map(move |&leg| {
                let middle = leg.span?.middle().into();
                Some((leg, visits.iter().find(|own| own.span().overlaps(middle))?.person()))
            })
        });
        (votes > 0).then(|| people.collect())
    }

    /// Whether stored visits reach over more than half of `video`'s time.
    pub(super) fn is_filled(&self, video: &VideoFile) -> bool {
        let (frames, own) = (frames_of(video), |own: &&Visit| own.camera() == video.camera());
        let spans = self.visits.iter().filter(own).map(Visit::span);
        spans.filter(|span| span.overlaps(frames)).reduce(Span::with).is_some_and(|span| {
            span.end().min(frames.end()) - span.start().max(frames.start()) > frames.seconds() / 2.0
        })
    }

    /// As a share of the usual one.
    fn least_distance(&self, legs: &[&Leg], records: &[&Record]) -> Option<f32> {
        let views = legs.iter().flat_map(|leg| &leg.views).map(|&view| self.codes.row(view));
        let distances = views
            .flat_map(|view| records.iter().map(move |own| squared_distance(view, own.code())));
        Some(distances.reduce(f32::min)? / self.usual_distance)
    }
}

/// From the first frame to just before the end of the last, where the camera's next video may start.
pub(super) fn frames_of(video: &VideoFile) -> Span {
    let (start, end) = (video.span().start(), video.span().end());
    Span::between(start, end.shifted(-SAME_FRAME_SECONDS).max(start))
}

/// The one of `tracks`, which are in order of their start, that has this `span`. Of several, the one with
/// this `name` wins.
fn twin_of<'a>(span: Span, name: &str, tracks: &[(Span, &'a str)]) -> Option<&'a str> {
    let first = tracks.partition_point(|own| span.start() - own.0.start() > SAME_FRAME_SECONDS);
    let starting =
        tracks[first..].iter().take_while(|own| is_same_frame(own.0.start(), span.start()));
    let twins = starting.filter(|own| is_same_frame(own.0.end(), span.end()));
    twins.map(|own| own.1).max_by_key(|&own| own == name)
}

fn is_same_frame(a: Time, b: Time) -> bool {
    (a - b).abs() <= SAME_FRAME_SECONDS
}
