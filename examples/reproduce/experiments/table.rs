//! Results as Markdown.

use std::fmt::Display;

use reid::eval::{Estimate, Evaluation};

use super::published::Published;

/// The ranks at which most of the thesis's tables give the matching rate.
pub const RANKS: &[usize] = &[1, 10, 20, 50, 100];

pub fn markdown<const N: usize>(
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let lines = [header.join(" | "), ["---"; N].join(" | ")].into_iter();
    lines.chain(rows.map(|row| row.join(" | "))).map(|line| format!("| {line} |\n")).collect()
}

/// `results` beside the rows of `published`, in the same order.
pub fn beside(published: &Published, results: &[Evaluation]) -> String {
    let rows = published.rows.iter().zip(results).map(|((name, printed), result)| {
        let [rates, spread] = measured(result, published.ranks);
        let seconds = format!("{:.3} s", result.train_seconds().mean());
        [format!("`{name}`"), rates, spread, slashed(*printed), seconds]
    });
    markdown(["Method", &heading(published.ranks), "± at rank 1", "Published", "Training"], rows)
}

pub fn heading(ranks: &[usize]) -> String {
    format!("% at ranks {}", slashed(ranks))
}

/// The matching rates, and their standard deviation over the trials at rank 1.
pub fn measured(result: &Evaluation, ranks: &[usize]) -> [String; 2] {
    let rate = |&rank: &usize| result.matching_rate(rank).percent();
    let spread =
        if result.trials().len() > 1 { format!("{:.1}", rate(&1).spread()) } else { "–".into() };
    [slashed(ranks.iter().map(|rank| format!("{:.1}", rate(rank).mean()))), spread]
}

/// The points by which `after` beats `before`, trial by trial: their mean and its standard error.
pub fn gains(before: &Evaluation, after: &Evaluation, ranks: &[usize]) -> String {
    let count = before.trials().len();
    slashed(ranks.iter().map(|&rank| {
        let pairs = before.trials().iter().zip(after.trials());
        let gain = Estimate::of(pairs.map(|(a, b)| b.matching_rate(rank) - a.matching_rate(rank)))
            .percent();
        if count > 1 {
            format!("{:+.1} ± {:.1}", gain.mean(), gain.spread() / (count as f64).sqrt())
        } else {
            format!("{:+.1}", gain.mean())
        }
    }))
}

fn slashed(figures: impl IntoIterator<Item: Display>) -> String {
    figures.into_iter().map(|figure| figure.to_string()).collect::<Vec<_>>().join(" / ")
}
