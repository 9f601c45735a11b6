//! The experiments, by name.

mod coupled;
mod data;
mod learning;
mod masks;
mod published;
mod setup;
mod table;
mod two_stage;

use reid::{Error, Result};

pub use self::data::Data;

/// One table or figure of a paper.
pub struct Experiment {
    pub name: &'static str,
    pub title: &'static str,
    /// Gives the result in Markdown.
    pub run: fn(&Data) -> Result<String>,
}

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment::new("table-5.1", "two-stage search on VIPeR", two_stage::viper),
    Experiment::new("table-5.2", "two-stage search on PRID 2011's tracks", two_stage::prid_2011),
    Experiment::new("table-5.3", "metric learning on VIPeR", learning::viper),
    Experiment::new("table-5.4", "Zheng's descriptor, PCA to 80", learning::zheng),
    Experiment::new("table-5.4-full", "Zheng's descriptor, no PCA", learning::zheng_in_full),
    Experiment::new("figure-5.12", "query-specific EIML", learning::query_specific),
    Experiment::new("table-5.5", "metric learning on PRID 2011", learning::prid_2011),
    Experiment::new("table-5.6", "metric learning on PRID 450S", learning::prid_450s),
    Experiment::new("table-5.7", "metric learning on ETHZ", learning::ethz),
    Experiment::new("table-5.8", "metric learning on CAVIAR4REID", learning::caviar),
    Experiment::new("cml", "coupled metric learning and its parts", coupled::all),
    Experiment::new("coupling", "what coupling adds to MLR, over many trials", coupled::over_mlr),
    Experiment::new("masks", "what foreground masks change on VIPeR", masks::viper),
];

impl Experiment {
    const fn new(
        name: &'static str,
        title: &'static str,
        run: fn(&Data) -> Result<String>,
    ) -> Self {
        Self { name, title, run }
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        let names = EXPERIMENTS.iter().map(|experiment| experiment.name);
        let found = EXPERIMENTS.iter().find(|experiment| experiment.name == name);
        found.ok_or_else(|| Error::unknown_name("experiment", name, names))
    }
}
