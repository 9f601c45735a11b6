//! The page of a comparison.

use askama::Template;

use crate::strip::{Strip, Tile};

/// A table of pipelines, their curves, and queries in pictures.
#[derive(Debug, Template)]
#[template(path = "evaluation.html")]
pub struct EvaluationPage<'a> {
    /// The sentences on the data and the trials.
    pub summary: String,
    /// The protocol's name and description.
    pub protocol: [String; 2],
    /// How many queries were skipped, for each cause.
    pub skipped: Vec<(usize, String)>,
    /// What may flatter the result.
    pub warnings: &'a [String],
    /// Whether the rates have a spread.
    pub has_trials: bool,
    /// The ranks whose rates are shown.
    pub ranks: &'a [usize],
    /// The rows of the table.
    pub scores: Vec<Score<'a>>,
    /// From [`cmc_svg`](crate::cmc_svg).
    pub plot: String,
    /// From [`travel_html`](crate::travel_html).
    pub travel: Option<String>,
    /// Headings, each with queries of the first pipeline.
    pub sections: [(&'static str, Vec<Example>); 2],
}

/// One pipeline's row.
#[derive(Debug)]
pub struct Score<'a> {
    /// The pipeline's name.
    pub name: &'a str,
    /// A few words under it.
    pub remark: Option<&'a str>,
    /// What it learned from.
    pub basis: String,
    /// The mean and the spread in percent of each rank's rate, and then of mAP.
    pub figures: Vec<[f64; 2]>,
    /// The time that training took.
    pub train_seconds: f64,
}

/// One query.
#[derive(Debug)]
pub struct Example {
    /// The rank of the true match.
    pub rank: f64,
    /// The query and its first hits.
    pub strip: Strip,
    /// The true match, if it is not among those.
    pub missed: Option<Tile>,
}
