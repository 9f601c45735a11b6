//! Describes what the linker wants to see of a frame.

use std::time::{Instant, SystemTime};

use reid_core::{CameraId, Error, ImageView, Result, Side, Time};
use reid_track::live::{Answer, Detection, Frame};

use super::linker::Linker;
use crate::link::batch::checked_caution;
use crate::model::Appearance;

/// A first frame whose time is within these seconds of the computer's is believed.
const PRESENT_SECONDS: f64 = 60.0;

impl Linker {
    /// Takes one frame of `camera` at the time `seconds`, and gives the person of each detection.
    ///
    /// A camera's frames come in order of time. Give those without detections too, so that tracks end
    /// on time. Only some crops are described, so most frames cost next to nothing.
    pub fn update(
        &mut self,
        camera: &str,
        seconds: f64,
        frame: ImageView<'_>,
        detections: &[Detection],
    ) -> Result<Vec<usize>> {
        let crop = |own: &Detection| frame.crop(own.bounds()?).ok().map(Appearance::Crop);
        let seen = Frame::new(camera, time_of(camera, seconds)?, detections);
        let crops = Vec::from_iter(detections.iter().map(crop));
        self.observe(seen.with_height(frame.height()), &crops, vec![None; crops.len()])
    }

    /// As [`update`](Self::update), for tracks with their embeddings or ready-cut crops.
    pub fn update_with<'a>(
        &mut self,
        camera: &str,
        seconds: f64,
        tracks: impl IntoIterator<Item = (u64, impl Into<Appearance<'a>>)>,
    ) -> Result<Vec<usize>> {
        let tracks = tracks.into_iter().map(|(track, own)| (Detection::without_box(track), own));
        self.update_detections(camera, seconds, tracks)
    }

    /// As [`update_with`](Self::update_with), where the boxes are known too. They tell much: who stands
    /// on one spot in two cameras, and who walks on under a new number.
    pub fn update_detections<'a>(
        &mut self,
        camera: &str,
        seconds: f64,
        detections: impl IntoIterator<Item = (Detection, impl Into<Appearance<'a>>)>,
    ) -> Result<Vec<usize>> {
        let detections = detections.into_iter().map(|(own, looks)| (own, Some(looks.into())));
        let (detections, appearances): (Vec<_>, Vec<_>) = detections.unzip();
        let frame = Frame::new(camera, time_of(camera, seconds)?, &detections);
        self.observe(frame, &appearances, vec![None; detections.len()])
    }

    /// Ends all tracks now, and gives their final answers. It waits for a last refit.
    pub fn finish(&mut self) -> Result<&[Answer]> {
        self.refit_now()?;
        self.live.finish(&mut self.keeper)?;
        self.publish()?;
        Ok(self.answers())
    }

    /// `codes` has those of `looks` that are made already.
    pub(in crate::link) fn observe(
        &mut self,
        frame: Frame<'_>,
        looks: &[Option<Appearance<'_>>],
        mut codes: Vec<Option<Vec<f32>>>,
    ) -> Result<Vec<usize>> {
        checked_caution(self.caution)?;
        let (camera, arrival) = (frame.camera(), Instant::now());
        let pause = self.last_frame.map(|last| (arrival - last).as_secs_f64());
        let is_present = || (frame.time() - SystemTime::now().into()).abs() < PRESENT_SECONDS;
        let is_believed = self.is_replaying || pause.is_none() && is_present();
        let frame =
            frame.with_pause(if is_believed { f64::INFINITY } else { pause.unwrap_or(0.0) });
        let wanted = self.live.wants(&frame)?;
        looks.iter().flatten().try_for_each(|&own| self.check(camera, own))?;
        let missing = Vec::from_iter(wanted.into_iter().filter(|&at| codes[at].is_none()));
        let made =
            self.codes(&Vec::from_iter(missing.iter().map(|&at| Some((camera, looks[at]?)))))?;
        missing.into_iter().zip(made).for_each(|(at, code)| codes[at] = code);
        if self.live.clock_offsets(camera).is_none() {
            self.describer.warn_of_unseen([Some(camera)], &self.cx);
        }
        match pause {
            // The people of a gallery tell what the site is like.
            None if self.live.person_count() > 0 => self.refit_now()?,
            _ => self.collect_refit()?,
        }

        let before = self.live.now();
        let people = self.live.update(&frame, &codes, &mut self.keeper)?;
        self.last_frame = Some(arrival);
        self.keeper.add_views(&frame, looks, codes)?;
        self.keeper.keep_clock(camera, &self.live)?;
        self.refits.note_pace(self.live.now() - before, pause.unwrap_or(0.0));
        self.start_refit()?;
        self.publish()?;
        Ok(people)
    }

    /// A code for each camera's look.
    pub(in crate::link) fn codes(
        &mut self,
        looks: &[Option<(&str, Appearance<'_>)>],
    ) -> Result<Vec<Option<Vec<f32>>>> {
        let given = looks.iter().flatten();
        given.clone().try_for_each(|&(camera, look)| self.check(camera, look))?;
        let (cameras, given): (Vec<_>, Vec<_>) =
            given.map(|&(camera, look)| (Some(CameraId::named(camera)), look)).unzip();
        if given.is_empty() {
            return Ok(vec![None; looks.len()]);
        }
        let codes = self.describer.codes_of(&given, &cameras, Side::Gallery, &self.cx.silent())?;
        let mut codes = codes.iter().map(<[_]>::to_vec);
        Ok(looks.iter().map(|own| own.and_then(|_| codes.next())).collect())
    }

    fn check(&mut self, camera: &str, look: Appearance<'_>) -> Result<()> {
        if let (Some(teaching), Appearance::Embedding(first @ [_, _, ..])) = (&self.teaching, look)
            && self.describer.extractor().is_none()
            && self.describer.code_dim() == 1
        {
            self.describer = teaching.pipeline.descriptor_model(first.len())?;
            self.model = self.describer.clone();
        }
        self.describer
            .check_appearance(look)
            .map_err(|error| error.at(format!("camera `{camera}`")))
    }
}

fn time_of(camera: &str, seconds: f64) -> Result<Time> {
    let no_number = || Error::input(format!("the time {seconds} is no number of seconds"));
    let time = if seconds.is_finite() { Time::from_seconds(seconds) } else { Err(no_number()) };
    time.map_err(|error| error.at(format!("camera `{camera}`")))
}
