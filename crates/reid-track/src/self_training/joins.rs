//! What self-training reports about its pseudo-labels.

use reid_core::{Result, State};

/// The pseudo-labels that training without labels found for one pair of cameras.
#[derive(Debug, Clone, PartialEq)]
pub struct Joins {
    pub(super) cameras: [String; 2],
    pub(super) count: usize,
    pub(super) sureness: f32,
}

impl Joins {
    /// The two cameras.
    pub fn cameras(&self) -> [&str; 2] {
        [&self.cameras[0], &self.cameras[1]]
    }

    /// The pairs of tracks that were taken for one person.
    pub fn count(&self) -> usize {
        self.count
    }

    /// From 0 to 1: how far best matches stood out from strangers, by looks or by time, before
    /// anything was learned from them. It is a guide and no probability. Strangers give about 0.
    pub fn sureness(&self) -> f32 {
        self.sureness
    }

    /// The saved form.
    pub fn to_state(&self) -> State {
        State::new("joins", 1)
            .with_parameter("cameras", self.cameras.to_vec())
            .with_parameter("count", self.count)
            .with_parameter("sureness", self.sureness)
    }

    /// Reads the saved form.
    pub fn from_state(state: &State) -> Result<Self> {
        state.check("joins", 1)?;
        let cameras = state.parameter::<Vec<_>>("cameras")?.try_into();
        Ok(Self {
            cameras: cameras.map_err(|_| state.damaged("it needs two cameras"))?,
            count: state.parameter("count")?,
            sureness: state.parameter("sureness")?,
        })
    }
}
