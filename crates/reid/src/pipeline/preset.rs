//! Ready-made pipelines.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use reid_core::{Error, Extractor, MetricLearner, Result};
use reid_descriptive::Forstner;
use reid_features::{Concat, CovarianceStripes, Dch, Dense, Fusion, Whsv};
use reid_metric::{BandedXqda, Cml, Eiml};

/// A ready-made [`Pipeline`](crate::Pipeline). Each lowers its dimensions to what the training data can support.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preset {
    /// Covariance stripes of the equalized crop, under the Förstner distance (Hirzer 2014, 3.3).
    /// Needs no training.
    Descriptive,
    /// `Descriptive`, refined for each query by boosting (Hirzer 2014, 3.4). Needs no training.
    /// Its model is the first stage: [`two_stage`](crate::two_stage) adds the second.
    Boosted,
    /// Dense patches, PCA to 80 and EIML (Hirzer 2014, 4.4).
    Thesis,
    /// DCH and wHSV with coupled metric learning, as Li et al. run it on VIPeR.
    Cml,
    /// [`Fusion::light`] with a self-tuning [`BandedXqda`]: color and texture alone.
    Fast,
    /// [`Fusion::new`] with a self-tuning [`BandedXqda`]: `Fast`, and GOG in Lab.
    #[default]
    Balanced,
    /// [`Fusion::full`] with a self-tuning [`BandedXqda`]: the most accurate, with the longest codes.
    Accurate,
}

impl Preset {
    /// Every preset.
    pub const ALL: &[Self] = &[
        Self::Descriptive,
        Self::Boosted,
        Self::Thesis,
        Self::Cml,
        Self::Fast,
        Self::Balanced,
        Self::Accurate,
    ];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Descriptive => "descriptive",
            Self::Boosted => "boosted",
            Self::Thesis => "thesis",
            Self::Cml => "cml",
            Self::Fast => "fast",
            Self::Balanced => "balanced",
            Self::Accurate => "accurate",
        }
    }

    /// The descriptor, the principal components kept of it, and the learner.
    pub(super) fn parts(self) -> (Arc<dyn Extractor>, Option<usize>, Arc<dyn MetricLearner>) {
        let tuned = |max_dim| Arc::new(BandedXqda::new().with_max_dim(max_dim));
        match self {
            Self::Descriptive | Self::Boosted => {
                let stripes = CovarianceStripes::new().with_equalization(true);
                (Arc::new(stripes), None, Arc::new(Forstner::new()))
            }
            Self::Thesis => (Arc::new(Dense::new()), Some(80), Arc::new(Eiml::new())),
            Self::Cml => {
                let colors = Concat::new().with(Dch::new(), 1.0).with(Whsv::new(), 1.0);
                (Arc::new(colors), None, Arc::new(Cml::new()))
            }
            Self::Fast => (Arc::new(Fusion::light()), None, tuned(320)),
            Self::Balanced => (Arc::new(Fusion::new()), None, tuned(512)),
            Self::Accurate => (Arc::new(Fusion::full()), None, tuned(1024)),
        }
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
