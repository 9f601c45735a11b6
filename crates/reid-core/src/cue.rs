//! The traits of whatever tells who is who.

use std::any::Any;

use crate::{Component, Context, Result, Tracklet};

/// Holds the parameters of one kind of evidence, and fits a [`FittedCue`] to a site with them.
pub trait Cue: Component {
    /// Learns from a site's tracklets, whose people are not known. Where they do not show what the
    /// cue needs, the result says nothing.
    fn fit(&self, tracklets: &[Tracklet], cx: &Context) -> Result<Box<dyn FittedCue>>;
}

/// One kind of evidence on whether two tracklets show one person.
///
/// Evidence is a log likelihood ratio: the natural logarithm of how much likelier what is seen is for
/// one person than for two. So cues add up, and 0 says nothing.
pub trait FittedCue: Component {
    /// A word or two for reports, such as `floor`.
    fn name(&self) -> &str;

    /// The evidence of two tracklets. It is finite, and the same in either order.
    fn log_odds(&self, a: &Tracklet, b: &Tracklet) -> Result<f32>;

    /// The pairs of `tracklets` of which it has something to say, each once, if every pair is a fact
    /// of its own: being seen on one spot, say. The evidence of two people is then the sum over
    /// their pairs.
    ///
    /// By default it gives `None`: the cue speaks of any two, and all pairs of two people repeat one
    /// fact, such as their clothes. Their evidence is then [`pooled`](Self::pooled).
    fn pairs(&self, _tracklets: &[Tracklet]) -> Option<Vec<[usize; 2]>> {
        None
    }

    /// The evidence of two people, each given by some tracks, for a cue without
    /// [`pairs`](Self::pairs). By default it is the mean over their pairs.
    fn pooled(&self, a: &[&Tracklet], b: &[&Tracklet]) -> Result<f32> {
        let each = a.iter().flat_map(|a| b.iter().map(|b| self.log_odds(a, b)));
        Ok(each.sum::<Result<f32>>()? / (a.len() * b.len()).max(1) as f32)
    }

    /// The cue for another recording of the same site, if it should not be used as it is: a camera
    /// may have been moved, or a clock set.
    fn refit(&self, _tracklets: &[Tracklet], _cx: &Context) -> Result<Option<Box<dyn FittedCue>>> {
        Ok(None)
    }

    /// What it has found out about the site, as sentences for the user.
    fn findings(&self) -> Vec<String> {
        Vec::new()
    }
}

impl dyn FittedCue {
    /// The concrete cue, if it is a `T`.
    pub fn downcast_ref<T: FittedCue>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }
}
