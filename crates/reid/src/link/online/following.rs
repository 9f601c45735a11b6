//! A track that has not ended yet.

use reid_core::Image;
use reid_track::{Look, Span};

/// The pause between two described frames grows by this much with each, up to a limit. Frames close
/// in time are much alike, and the first answers matter most.
const PAUSE_STEP: i64 = 400_000;
const LONGEST_PAUSE: i64 = 3_000_000;

const VIEWS: usize = 3;

/// A frame that may go to a gallery.
#[derive(Debug, Clone)]
pub(super) struct View {
    pub(super) time: i64,
    pub(super) code: Vec<f32>,
    pub(super) crop: Option<Image>,
}

#[derive(Debug)]
pub(super) struct Following {
    pub(super) span: Span,
    /// When it was last seen, on the clock that all cameras share.
    pub(super) last_seen: i64,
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
    last_described: i64,
    has_clear_frame: bool,
}

impl Following {
    pub(super) fn new(time: i64) -> Self {
        Self {
            span: Span { start: time, end: time },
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
    pub(super) fn wants(&self, time: i64, is_clear: bool) -> bool {
        let pause = (self.described as i64 * PAUSE_STEP).min(LONGEST_PAUSE);
        match (is_clear, self.has_clear_frame) {
            (true, false) => true,
            (false, true) => false,
            _ => match &self.stray {
                Some(stray) => time - stray.time >= PAUSE_STEP,
                None => time - self.last_described >= pause,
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
        let look = Look::of(&view.code);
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
