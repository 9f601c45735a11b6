//! The page of a comparison.

use askama::Template;
use reid_core::{Error, Labels, Result};
use reid_eval::{Estimate, QueryExample, RankedImage, SkipCause};

use super::travel::travel_html;
use super::{Strip, Tile, cmc_svg};
use crate::{Entry, Scoreboard};

const SHOWN_RANKS: [usize; 4] = [1, 5, 10, 20];

/// The tile of an image, given its place in the labels.
type Tiles<'a> = &'a dyn Fn(usize) -> Result<Tile>;

#[derive(Template)]
#[template(path = "evaluation.html")]
pub(super) struct EvaluationPage<'a> {
    scores: &'a Scoreboard,
    plot: String,
    travel: Option<String>,
    sections: [(&'static str, Vec<Example>); 2],
}

struct Example {
    rank: f64,
    strip: Strip,
    /// The true match, if it is not among the strip's hits.
    missed: Option<Tile>,
}

impl<'a> EvaluationPage<'a> {
    pub(super) fn new(scores: &'a Scoreboard, labels: &Labels, tiles: Tiles<'_>) -> Result<Self> {
        if labels.len() != scores.images() {
            let (given, scored) = (labels.len(), scores.images());
            return Err(Error::input(format!("the scores are of {scored} images, not {given}")));
        }
        let labeled = |image: usize| {
            let label = &labels.as_slice()[image];
            Ok(tiles(image)?.with_label(label.known_person(), label.camera()))
        };
        let examples = |queries: &[QueryExample]| -> Result<Vec<_>> {
            queries.iter().map(|query| Example::new(query, &labeled)).collect()
        };
        let curves = scores.entries().iter().map(|entry| (entry.name(), entry.evaluation().cmc()));
        let sections = [
            ("Best queries", examples(scores.first().best_queries())?),
            ("Worst queries", examples(scores.first().worst_queries())?),
        ];
        let travel = scores.entries()[0].travel_times().map(travel_html).transpose()?;
        Ok(Self { scores, plot: cmc_svg(curves)?, travel, sections })
    }

    fn ranks(&self) -> [usize; 4] {
        SHOWN_RANKS
    }

    /// An entry's row of the table, in percent.
    fn figures(&self, entry: &Entry) -> Vec<Estimate> {
        let rates = SHOWN_RANKS.map(|rank| entry.evaluation().matching_rate(rank));
        rates.into_iter().chain([entry.evaluation().map()]).map(Estimate::percent).collect()
    }

    fn skipped(&self) -> Vec<(usize, SkipCause)> {
        let counts = SkipCause::ALL.iter().map(|&why| (self.scores.first().skipped_for(why), why));
        counts.filter(|&(count, _)| count > 0).collect()
    }
}

impl Example {
    fn new(query: &QueryExample, tiles: Tiles<'_>) -> Result<Self> {
        let tile = |hit: RankedImage| -> Result<Tile> {
            Ok(tiles(hit.image())?.with_distance(hit.distance()).with_match(hit.is_match()))
        };
        let hits = query.top().iter().map(|&hit| tile(hit)).collect::<Result<Vec<_>>>()?;
        let is_shown = query.top().iter().any(|hit| hit.is_match());
        Ok(Self {
            rank: query.rank(),
            strip: Strip::new([tiles(query.query())?], hits),
            missed: (!is_shown).then(|| tile(query.true_match())).transpose()?,
        })
    }
}
