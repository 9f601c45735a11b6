//! Visits in their videos.

use std::path::Path;

use reid::data::{Mark, Video};
use reid::track::review::Leg;
use reid::{BoundingBox, Context, Image, Result, Span, Time};
use serde::Serialize;

use crate::desk::Desk;
use crate::site::{Visit, not_found};
use crate::source::{Recording, Reel, TimedBox, lock};
use crate::visit_id::VisitId;

/// Shown before and after the visit of a clip.
const MARGIN_SECONDS: f64 = 1.0;

/// What it takes to play a visit.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Playback {
    /// The visit.
    pub visit: Visit,
    /// The recording that shows it, if one is known.
    pub recording: Option<Recording>,
    /// The seconds into that at which the visit starts.
    pub offset: f64,
    /// The person's boxes in order of time, if they were kept.
    pub boxes: Vec<TimedBox>,
}

impl Desk {
    /// Where a visit is in the videos, and where its person is in the picture.
    pub fn playback(&self, visit: &VisitId) -> Result<Playback> {
        let site = self.source.site_with(&visit.0)?;
        let (at, _) = site.locate(visit)?;
        let (leg, reel) = (&site.legs[at], self.reel_of(&site.legs[at])?);
        let starts = leg
            .visit_span()
            .zip(reel.as_ref())
            .map(|(span, reel)| span.start() - reel.place().1.start());
        Ok(Playback {
            visit: site.visit(at),
            recording: reel.as_ref().map(Reel::recording),
            offset: starts.unwrap_or(0.0).max(0.0),
            boxes: self.source.boxes(leg)?,
        })
    }

    /// The video of the recording with this [id](Recording::id). Only the first call opens it.
    pub fn video(&self, recording: &str) -> Result<Video> {
        let reel = self.source.reels()?.into_iter().find(|reel| reel.id() == recording);
        self.video_of(&reel.ok_or_else(|| not_found("there is no such recording"))?)
    }

    /// Writes a visit as an mp4 file that browsers play, with the person's box if that was kept.
    pub fn write_clip(&self, visit: &VisitId, path: &Path, cx: &Context) -> Result<()> {
        let Playback { visit: Visit { span, .. }, recording, boxes, .. } = self.playback(visit)?;
        let (span, recording) =
            span.zip(recording).ok_or_else(|| not_found("no video of this visit is known"))?;
        let number = self.journey_of(visit)?.person.id.parse().unwrap_or(0);
        let in_video = |time: Time| Time::default().shifted(time - recording.span.start());
        let marks = boxes.iter().map(|&TimedBox { time, bounds: [left, top, width, height] }| {
            Mark::new(number, in_video(time), BoundingBox::new(left, top, width, height))
        });
        let span = Span::between(
            in_video(span.start()).shifted(-MARGIN_SECONDS),
            in_video(span.end()).shifted(MARGIN_SECONDS),
        );
        self.video(&recording.id)?.write_clip(path, span, &Vec::from_iter(marks), cx)
    }

    /// A name for a visit's clip that is safe on any file system: who, where and when.
    pub fn clip_name(&self, visit: &VisitId) -> Result<String> {
        let (site, counting) = (self.source.site_with(&visit.0)?, self.log()?.counting());
        let (at, person) = site.locate(visit)?;
        let when = site.legs[at].visit_span().map(|span| counting.time_zone().show(span.start()));
        let parts = [&person.title(), site.legs[at].camera(), &when.unwrap_or_default()];
        let parts = parts.map(|part| String::from_iter(part.chars().take(24)));
        let words = parts.iter().flat_map(|part| part.split(|own: char| !own.is_alphanumeric()));
        Ok(Vec::from_iter(words.filter(|word| !word.is_empty())).join("-") + ".mp4")
    }

    pub(crate) fn video_of(&self, reel: &Reel) -> Result<Video> {
        let gone =
            |_| not_found(format!("the video of {} is no longer where it was", reel.place().0));
        let changed = reel.path().metadata().map_err(gone)?.modified().ok();
        if let Some((_, video)) = lock(&self.videos).get(&reel.id()).filter(|own| own.0 == changed)
        {
            return Ok(video.clone());
        }
        let video = reel.open()?;
        lock(&self.videos).insert(reel.id(), (changed, video.clone()));
        Ok(video)
    }

    /// What `camera` showed at `time`.
    pub(crate) fn frame_at(&self, camera: &str, time: Time) -> Result<Image> {
        let reel = self.source.reels()?.into_iter().rfind(|reel| reel.shows(camera, time));
        let reel =
            reel.ok_or_else(|| not_found(format!("no video of {camera} at that time is known")))?;
        let frame = self
            .video_of(&reel)?
            .frame_at(Time::default().shifted(time - reel.place().1.start()))?;
        Ok(frame.into_image())
    }

    fn reel_of(&self, leg: &Leg) -> Result<Option<Reel>> {
        let Some(span) = leg.visit_span() else { return Ok(None) };
        Ok(self.source.reels()?.into_iter().rfind(|reel| reel.shows(leg.camera(), span.middle())))
    }
}
