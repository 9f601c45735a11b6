//! The two-stage search: a first ranking, refined for one person (Hirzer 2014, chapter 3).
//!
//! The first stage is any [`Model`](crate::Model). The second learns what sets the query apart:
//! its frames and their [`VirtualSamples`](crate::features::VirtualSamples) are the positive
//! examples, the end of the first ranking gives the negative ones, and boosting chooses from a
//! [`Pool`](crate::features::Pool) the features that tell them apart. It needs no labels.
//!
//! ```
//! use reid::two_stage::TwoStage;
//! use reid::{Context, Pipeline, Preset, Query, data::Scene};
//!
//! let (scene, cx) = (Scene::new(), Context::new());
//! let crops = (0..30).map(|person| scene.draw(person, 1, 0)).collect::<Result<Vec<_>, _>>()?;
//! let keyed = (0..).zip(&crops).map(|(n, crop)| (format!("{n}"), crop));
//! let model = Pipeline::preset(Preset::Descriptive).untrained()?;
//! let candidates = TwoStage::new().prepare(&model, keyed, &cx)?;
//!
//! let query = scene.draw(7, 0, 0)?;
//! let mut search = candidates.search(&Query::new(&query), &cx)?;
//! let refining = search.refine_in_background(&cx)?;
//! println!("at once: {}", search.first_ranking().results()[0].key());
//! println!("refined: {}", refining.wait()?.results()[0].key());
//!
//! search.unlike("12")?;
//! assert_eq!(search.refine(&cx)?.rank_of("12"), Some(30));
//! # Ok::<(), reid::Error>(())
//! ```

mod candidates;
mod gallery;
mod method;
mod settings;

use reid_boost::refining;
use reid_gallery::Hit;

pub use candidates::Candidates;
pub use refining::Mark;
pub use settings::TwoStage;

/// Another name for a [`Query`](crate::Query).
pub type Sighting<'a> = crate::Query<'a>;

/// One query's first ranking, ready to be marked and refined.
pub type Shortlist = refining::Shortlist<Hit>;

/// A second stage that runs in the background.
pub type Refining = refining::Refining<Hit>;

/// All candidates, the most alike first.
pub type Ranking = refining::Ranking<Hit>;

/// A candidate in a [`Ranking`].
pub type Ranked = refining::Ranked<Hit>;
