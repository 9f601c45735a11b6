//! The ways to divide images into training, queries and gallery.

use std::fmt;
use std::str::FromStr;

use reid_core::{Error, Labels, Result, Role};

use crate::trial::Pooling;

/// How a trial divides the images into training, queries and gallery.
///
/// Half of the people train unless a variant says otherwise. [`description`](Self::description) puts
/// each in a sentence, and [`default_trials`](Self::default_trials) gives its number of trials.
///
/// ```
/// use reid_eval::Protocol;
///
/// let protocol: Protocol = "two-images".parse()?;
/// assert_eq!((protocol, protocol.default_trials()), (Protocol::TwoImages, 10));
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Protocol {
    /// Of two cameras, the first by name queries the other.
    Directed,
    /// Each person's two cameras swap roles with probability 1/2, in training too (Hirzer 2014,
    /// section 5.3.1).
    Shuffled,
    /// Two random images of each person (Li et al., Coupled Metric Learning, section 4.1).
    TwoImages,
    /// One random image of each person queries all the rest. For any number of cameras.
    RandomQuery,
    /// The split that the labels' roles give.
    Fixed,
    /// 100 of the 200 people in both cameras train, and the others query 649 people (Hirzer 2014,
    /// section 5.3.2).
    Prid2011,
    /// The same split on tracks, with [`Pooling::BestOfFive`] (Hirzer 2014, section 5.4.1.2).
    Prid2011MultiShot,
    /// 225 queries against 225 people (Hirzer 2014, section 5.3.3).
    Prid450s,
    /// Two images of everyone train, and two others of the same people test (Hirzer 2014, section
    /// 5.3.4).
    Ethz,
    /// Of the 50 people in both cameras, 42 train and 8 test, with [`Pooling::Mean`] (Hirzer 2014,
    /// section 5.3.5).
    Caviar4Reid,
    /// The fixed split of Market-1501, less the junk images of person `-1` (Zheng et al. 2015).
    Market1501,
    /// 485 people train; both shots of the 486 others query the second camera (Li et al. 2012).
    Cuhk01,
}

impl Protocol {
    /// Every protocol.
    pub const ALL: &'static [Self] = &[
        Self::Directed,
        Self::Shuffled,
        Self::TwoImages,
        Self::RandomQuery,
        Self::Fixed,
        Self::Prid2011,
        Self::Prid2011MultiShot,
        Self::Prid450s,
        Self::Ethz,
        Self::Caviar4Reid,
        Self::Market1501,
        Self::Cuhk01,
    ];

    /// The protocol for data that is no known benchmark: [`Fixed`](Self::Fixed) if images have
    /// roles, [`Directed`](Self::Directed) if each comes from one of two cameras, and otherwise
    /// [`RandomQuery`](Self::RandomQuery). The role [`Test`](Role::Test) says only who is tested,
    /// so it leaves the choice to the cameras.
    pub fn default_for(labels: &Labels) -> Self {
        if labels.as_slice().iter().any(|label| label.role().is_some()) && !splits_by_person(labels)
        {
            Self::Fixed
        } else if labels.camera_names().len() == 2 && !labels.cameras().contains(&None) {
            Self::Directed
        } else {
            Self::RandomQuery
        }
    }

    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Directed => "directed",
            Self::Shuffled => "shuffled",
            Self::TwoImages => "two-images",
            Self::RandomQuery => "random-query",
            Self::Fixed => "fixed",
            Self::Prid2011 => "prid-2011",
            Self::Prid2011MultiShot => "prid-2011-multi-shot",
            Self::Prid450s => "prid-450s",
            Self::Ethz => "ethz",
            Self::Caviar4Reid => "caviar4reid",
            Self::Market1501 => "market-1501",
            Self::Cuhk01 => "cuhk01",
        }
    }

    /// One sentence that says what the protocol does.
    pub fn description(self) -> &'static str {
        match self {
            Self::Directed | Self::Prid450s | Self::Cuhk01 => {
                "Half of the people train; of the others, the first camera queries the second."
            }
            Self::Shuffled => {
                "Half of the people train, and a coin decides for each person which camera queries \
                 the other."
            }
            Self::TwoImages => {
                "Half of the people train, and each person gives two random images: a query and \
                 its match."
            }
            Self::RandomQuery => {
                "Half of the people train; one random image of each other person queries the rest, \
                 and with three or more cameras a match from the query's own camera does not count."
            }
            Self::Fixed => {
                "The data's own split is used; with several cameras, a match from the query's own \
                 camera does not count."
            }
            Self::Prid2011 => {
                "Half of the people whom both cameras saw train; the others query everyone in the \
                 second camera who did not train."
            }
            Self::Prid2011MultiShot => {
                "Half of the people whom both cameras saw train; one frame of each other person \
                 meets five frames of each track in the second camera, and the best counts."
            }
            Self::Ethz => {
                "Two images of each person train and two others test, so the test is on the same \
                 people as the training and says nothing about new ones."
            }
            Self::Caviar4Reid => {
                "Of every 50 people whom both cameras saw, 42 train; the others are compared by \
                 the mean distance over all pairs of their images."
            }
            Self::Market1501 => {
                "The benchmark's own split is used; junk images, and matches from the query's own \
                 camera, do not count."
            }
        }
    }

    /// The usual number of trials.
    pub fn default_trials(self) -> usize {
        match self {
            Self::Fixed | Self::Market1501 => 1,
            Self::Prid2011MultiShot => 3,
            Self::Ethz | Self::Caviar4Reid => 100,
            _ => 10,
        }
    }

    /// Whether the people who train are tested too. Only [`Ethz`](Self::Ethz) does that.
    pub fn tests_on_training_people(self) -> bool {
        self == Self::Ethz
    }

    pub(crate) fn has_fixed_split(self) -> bool {
        matches!(self, Self::Fixed | Self::Market1501)
    }

    pub(crate) fn pooling(self) -> Option<Pooling> {
        match self {
            Self::Prid2011MultiShot => Some(Pooling::BestOfFive),
            Self::Caviar4Reid => Some(Pooling::Mean),
            _ => None,
        }
    }
}

/// Whether the roles say who trains and who is tested, but not which images are the queries.
pub(crate) fn splits_by_person(labels: &Labels) -> bool {
    let has = |role| labels.as_slice().iter().any(|label| label.role() == Some(role));
    has(Role::Test) && !has(Role::Query)
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Protocol {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = || Self::ALL.iter().copied();
        all()
            .find(|protocol| protocol.name() == name)
            .ok_or_else(|| Error::unknown_name("protocol", name, all().map(Self::name)))
    }
}
