//! A track that has not ended yet.

use reid_core::{CameraId, Image, Span, Time};
use reid_track::live::Look;

/// The pause between two described frames grows by these seconds with each, up to a limit. Frames close
/// in time are much alike, and the first answers matter most.
const PAUSE_STEP: f64 = 0.4;
const LONGEST_PAUSE: f64 = 3.0;

const VIEWS: usize = 3;

/// A frame that may go to a gallery.
#[derive(Debug, Clone)]
pub(super) struct View {
    pub(super) time: Time,
    pub(super) code: Vec<f32>,
    pub(super) camera: CameraId,
    pub(super) crop: Option<Image>,
}

impl View {
    pub(super) fn look(&self) -> Look {
        Look::of(&self.code, Some(self.camera))
    }
}

#[derive(Debug)]
pub(super) struct Following {
    pub(super) span: Span,
    /// When it was last seen, on the clock that all cameras share.
    pub(super) last_seen: Time,
    /// 0 until there is an answer.
    pub(super) person: usize,
    /// The number that it got for being new, if it ever was.
    pub(super) own_number: Option<usize>,
    pub(super) look: Look,
    pub(super) last_look: Option<Look>,
    pub(super) views: Vec<View>,
    /// The last described frame, if it looked like somebody else. It is left out of the look.
    pub(super) stray: Option<View>,
    described: usize,
    last_described: Time,
    has_clear_frame: bool,
}

impl Following {
    pub(super) fn new(time: Time) -> Self {
        Self {
            span: time.into(),
            last_seen: time,
            person: 0,
            own_number: None,
            look: Look::default(),
            last_look: None,
            views: Vec::new(),
            stray: None,
            described: 0,
            last_described: time,
            has_clear_frame: false,
        }
    }

    /// Whether a frame at `time` is worth describing.
    pub(super) fn wants(&self, time: Time, is_clear: bool) -> bool {
        let pause = (self.described as f64 * PAUSE_STEP).min(LONGEST_PAUSE);
        match (is_clear, self.has_clear_frame) {
            (true, false) => true,
            (false, true) => false,
            _ => match &self.stray {
                Some(stray) => time >= stray.time.shifted(PAUSE_STEP),
                None => time >= self.last_described.shifted(pause),
            },
        }
    }

    /// Whether its look is settled enough to tell somebody else from.
    pub(super) fn is_settled(&self) -> bool {
        self.has_clear_frame && self.described >= 2
    }

    /// Takes in a frame, and tells whether so much is new that the answer should be checked. The
    /// first clear frame takes the place of all covered ones.
    pub(super) fn describe(&mut self, view: View, is_clear: bool) -> bool {
        if is_clear && !self.has_clear_frame {
            (self.look, self.views, self.described) = (Look::default(), Vec::new(), 0);
            self.has_clear_frame = true;
        }
        let look = view.look();
        self.look.absorb(&look);
        (self.last_look, self.last_described) = (Some(look), view.time);
        self.described += 1;
        let is_milestone = self.described.is_power_of_two();
        if is_milestone {
            self.views.drain(..usize::from(self.views.len() == VIEWS));
            self.views.push(view);
        }
        is_milestone
    }
}
