//! Fills the page of a comparison.

use reid_core::{Error, Labels, Result};
use reid_eval::{Estimate, QueryExample, RankedImage, SkipCause};
use reid_report::{EvaluationPage, Example, Score, Strip, Tile, TravelPlot, cmc_svg, travel_html};
use reid_track::TravelTimes;

use crate::evaluation::{Entry, Scoreboard};

const SHOWN_RANKS: [usize; 4] = [1, 5, 10, 20];

/// The tile of an image, given its place in the labels.
type Tiles<'a> = &'a dyn Fn(usize) -> Result<Tile>;

pub(super) fn page<'a>(
    scores: &'a Scoreboard,
    labels: &Labels,
    tiles: Tiles<'_>,
) -> Result<EvaluationPage<'a>> {
    let (first, images) = (scores.first(), scores.images());
    if labels.len() != images {
        let given = labels.len();
        return Err(Error::input(format!("the scores are of {images} images, not {given}")));
    }
    let labeled = |image: usize| {
        let label = &labels.as_slice()[image];
        Ok(tiles(image)?.with_label(label.known_person(), label.camera()))
    };
    let examples = |queries: &[QueryExample]| -> Result<Vec<_>> {
        queries.iter().map(|query| example(query, &labeled)).collect()
    };
    let curves = scores.entries().iter().map(|entry| (entry.name(), entry.evaluation().cmc()));
    let skipped = SkipCause::ALL.iter().map(|&why| (first.skipped_for(why), why.to_string()));
    let times = scores.entries()[0].travel_times().map(TravelTimes::from_state);
    Ok(EvaluationPage {
        summary: format!(
            "People: {}, images: {images}, cameras: {}. \
             Trials: {}, each with {} queries and {} in the gallery.",
            scores.people(),
            scores.cameras(),
            scores.trials(),
            first.queries(),
            first.gallery_size()
        ),
        protocol: [scores.protocol().to_string(), scores.protocol().description().to_owned()],
        skipped: skipped.filter(|&(count, _)| count > 0).collect(),
        warnings: scores.warnings(),
        has_trials: scores.trials() > 1,
        ranks: &SHOWN_RANKS,
        scores: scores.entries().iter().map(score).collect(),
        plot: cmc_svg(curves)?,
        travel: times.transpose()?.as_ref().map(travel).transpose()?,
        sections: [
            ("Best queries", examples(first.best_queries())?),
            ("Worst queries", examples(first.worst_queries())?),
        ],
    })
}

fn score(entry: &Entry) -> Score<'_> {
    let rates = SHOWN_RANKS.map(|rank| entry.evaluation().matching_rate(rank));
    let rates = rates.into_iter().chain([entry.evaluation().map()]).map(Estimate::percent);
    Score {
        name: entry.name(),
        remark: entry.remark(),
        basis: entry.basis(),
        figures: rates.map(|rate| [rate.mean(), rate.spread()]).collect(),
        train_seconds: entry.evaluation().train_seconds().mean(),
    }
}

fn travel(times: &TravelTimes) -> Result<String> {
    let plots = times.routes().iter().map(|own| {
        TravelPlot::new(own.cameras(), own.people(), own.likeliest_gap(), |gap| own.evidence(gap))
    });
    travel_html(plots.collect())
}

fn example(query: &QueryExample, tiles: Tiles<'_>) -> Result<Example> {
    let tile = |hit: RankedImage| -> Result<Tile> {
        Ok(tiles(hit.image())?.with_distance(hit.distance()).with_match(hit.is_match()))
    };
    let hits = query.top().iter().map(|&hit| tile(hit)).collect::<Result<Vec<_>>>()?;
    let is_shown = query.top().iter().any(|hit| hit.is_match());
    Ok(Example {
        rank: query.rank(),
        strip: Strip::new([tiles(query.query())?], hits),
        missed: (!is_shown).then(|| tile(query.true_match())).transpose()?,
    })
}
