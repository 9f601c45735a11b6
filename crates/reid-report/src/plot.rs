//! Cumulative matching curves as SVG.

use askama::Template;
use reid_core::{Error, Result};

use crate::page::render;

/// Nobody looks further down a ranking.
const MAX_RANK: usize = 50;

/// The edges of the plotting area.
const LEFT: f64 = 52.0;
const RIGHT: f64 = 448.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 252.0;

const LEGEND_TOP: usize = 316;
const LEGEND_LINE: usize = 20;

/// Okabe and Ito's colors, which color-blind readers can tell apart. Dashes add to them.
const COLORS: [&str; 7] =
    ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"];
const DASHES: [&str; 3] = ["none", "7 4", "2 3"];

#[derive(Template)]
#[template(path = "cmc.svg", escape = "html")]
struct Plot {
    curves: Vec<Curve>,
    /// Each tick's number and its coordinate.
    rank_ticks: Vec<(usize, f64)>,
    rate_ticks: Vec<(usize, f64)>,
    height: usize,
}

struct Curve {
    name: String,
    points: Vec<(f64, f64)>,
    color: &'static str,
    dashes: &'static str,
    legend_y: usize,
}

/// Draws named CMC curves up to rank 50, as an SVG document.
///
/// A curve is the matching rate at ranks 1, 2, …, as `Evaluation::cmc` gives it.
/// Fails unless the rates are fractions.
pub fn cmc_svg<'a>(curves: impl IntoIterator<Item = (&'a str, &'a [f64])>) -> Result<String> {
    let curves: Vec<_> = curves.into_iter().collect();
    let last = curves.iter().map(|(_, rates)| rates.len()).max().unwrap_or(0).clamp(2, MAX_RANK);
    let x = |rank: usize| LEFT + (RIGHT - LEFT) * (rank - 1) as f64 / (last - 1) as f64;
    let y = |rate: f64| BOTTOM - (BOTTOM - TOP) * rate;
    let curve = |(number, &(name, rates)): (usize, &(&str, &[f64]))| {
        // A mean of ones can be a rounding error above one.
        if let Some(rate) = rates.iter().find(|rate| !(0.0..=1.0 + 1e-9).contains(*rate)) {
            return Err(Error::input(format!("the rate {rate} of `{name}` is not from 0 to 1")));
        }
        Ok(Curve {
            // XML has no way to write control characters.
            name: name.replace(char::is_control, " "),
            points: (1..=last).zip(rates).map(|(rank, &rate)| (x(rank), y(rate))).collect(),
            color: COLORS[number % COLORS.len()],
            dashes: DASHES[number % DASHES.len()],
            legend_y: LEGEND_TOP + number * LEGEND_LINE,
        })
    };
    let step = match last {
        ..=10 => 1,
        11..=30 => 5,
        _ => 10,
    };
    let ranks = (1..=last).filter(|rank| *rank == 1 || rank % step == 0);
    render(&Plot {
        curves: curves.iter().enumerate().map(curve).collect::<Result<_>>()?,
        rank_ticks: ranks.map(|rank| (rank, x(rank))).collect(),
        rate_ticks: (0..=100).step_by(20).map(|rate| (rate, y(rate as f64 / 100.0))).collect(),
        height: LEGEND_TOP + curves.len() * LEGEND_LINE,
    })
}
