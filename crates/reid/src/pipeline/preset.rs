//! Ready-made pipelines.

use std::fmt;
use std::str::FromStr;

use reid_core::{Error, Result};
use reid_features::Dense;
use reid_metric::Euclidean;

use super::Pipeline;

/// A ready-made [`Pipeline`]. Each lowers its dimensions to what the training data can support.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preset {
    /// Covariance stripes under the Förstner distance (Hirzer 2014, 3.3). Needs no training.
    Descriptive,
    /// `Descriptive`, refined for each query by boosting (Hirzer 2014, 3.4). Needs no training.
    /// Its model is the first stage: [`two_stage`](crate::two_stage) adds the second.
    Boosted,
    /// Dense patches, PCA to 80 and EIML (Hirzer 2014, 4.4).
    #[default]
    Thesis,
    /// DCH and wHSV with coupled metric learning, as Li et al. run it on VIPeR.
    Cml,
}

impl Preset {
    /// Every preset.
    pub const ALL: &[Self] = &[Self::Descriptive, Self::Boosted, Self::Thesis, Self::Cml];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Descriptive => "descriptive",
            Self::Boosted => "boosted",
            Self::Thesis => "thesis",
            Self::Cml => "cml",
        }
    }

    pub(super) fn pipeline(self) -> Pipeline {
        // Until each preset's own descriptor and learner exist.
        Pipeline::new(Dense::new(), Euclidean::new())
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Preset {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = Self::ALL.iter().copied();
        let unknown = || Error::unknown_name("preset", name, all.clone().map(Self::name));
        all.clone().find(|preset| preset.name() == name).ok_or_else(unknown)
    }
}
