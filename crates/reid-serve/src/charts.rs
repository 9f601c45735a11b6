//! Charts as SVG, in the page's colours and on no ground.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use reid::counts::{Counts, Flow, Place, PlaceKind};
use reid::{Error, ErrorKind, Result};
use reid_report::{Bar, Chart, duration};

const INK: RGBColor = RGBColor(0x1f, 0x29, 0x33);
const MUTED: RGBColor = RGBColor(0x66, 0x72, 0x7f);
const GRID: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);
const ACCENT: RGBColor = RGBColor(0x1f, 0x6f, 0x78);

const FONT: &str = "-apple-system, 'Segoe UI', Roboto, Arial, sans-serif";
/// plotters divides it by 1.24, which leaves 12 pixels.
const FONT_SIZE: f64 = 14.88;
const LETTER_WIDTH: u32 = 7;
const FLOW_HEIGHT: u32 = 26;

/// Places along an axis are whole numbers, for which plotters takes the ticks that it is given.
const FULL: i32 = 10_000;

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Bars, or a pale area under a line. Without a chart the picture is blank.
pub(crate) fn of_chart(chart: Option<Chart>, size: [u32; 2]) -> Result<String> {
    svg(size, |canvas| chart.map_or(Ok(()), |chart| draw_chart(&chart, canvas)))
}

/// A bar for each of the busiest flows to or from `place` that there is room for.
pub(crate) fn of_flows(counts: &Counts, place: &Place, size: [u32; 2]) -> Result<String> {
    let passes = |flow: &&Flow| {
        place.kind() == PlaceKind::Site
            || place.kind() == flow.kind() && [flow.from(), flow.to()].contains(&place.name())
    };
    let mut flows = Vec::from_iter(counts.flows().iter().filter(passes));
    flows.sort_by_key(|flow| std::cmp::Reverse(flow.walks()));
    flows.truncate((size[1] / FLOW_HEIGHT) as usize);
    svg(size, |canvas| if flows.is_empty() { Ok(()) } else { draw_flows(&flows, canvas) })
}

fn svg(size: [u32; 2], draw: impl FnOnce(&Canvas<'_>) -> Drawn) -> Result<String> {
    let mut text = String::new();
    let canvas = SVGBackend::with_string(&mut text, size.into()).into_drawing_area();
    draw(&canvas).and_then(|()| canvas.present()).map_err(|cause| {
        Error::new(ErrorKind::Io, format!("the chart cannot be drawn: {cause}"))
    })?;
    drop(canvas);
    Ok(text)
}

fn draw_chart(chart: &Chart, canvas: &Canvas<'_>) -> Drawn {
    let place = |percent: f64| (percent / 100.0 * f64::from(FULL)).round() as i32;
    let levels =
        Vec::from_iter(chart.levels.iter().map(|(value, at)| (place(*at), value.to_string())));
    let labels = Vec::from_iter(chart.labels.iter().map(|(text, at)| (place(*at), text.clone())));
    let left = (widest(&levels) + 10).max(24);
    let labels = with_room(labels, canvas.dim_in_pixel().0.saturating_sub(left));
    let axis = |ticks: &[(i32, String)]| {
        (0..FULL).with_key_points(ticks.iter().map(|tick| tick.0).collect())
    };
    let mut plot = ChartBuilder::on(canvas)
        .margin_top(8)
        .margin_right(8)
        .x_label_area_size(24)
        .y_label_area_size(left)
        .build_cartesian_2d(axis(&labels), axis(&levels))?;
    plot.configure_mesh()
        .disable_x_mesh()
        .bold_line_style(GRID)
        .axis_style(TRANSPARENT)
        .set_all_tick_mark_size(4)
        .label_style(font(&MUTED))
        .x_label_formatter(&|at| text_at(&labels, *at))
        .y_label_formatter(&|at| text_at(&levels, *at))
        .draw()?;

    let across = |bar: &Bar, height| [bar.left, bar.right].map(|x| (place(x), place(height)));
    if chart.means.is_empty() {
        let bars = chart.bars.iter().filter(|bar| bar.height > 0.0).map(|bar| {
            Rectangle::new([across(bar, bar.height)[0], across(bar, 0.0)[1]], ACCENT.filled())
        });
        return plot.draw_series(bars).map(drop);
    }
    let peaks = chart.bars.iter().flat_map(|bar| across(bar, bar.height));
    plot.draw_series(AreaSeries::new(peaks, 0, ACCENT.mix(0.2)))?;
    let means = chart.bars.iter().zip(&chart.means).flat_map(|(bar, &mean)| across(bar, mean));
    plot.draw_series(LineSeries::new(means, ACCENT.stroke_width(2))).map(drop)
}

fn draw_flows(flows: &[&Flow], canvas: &Canvas<'_>) -> Drawn {
    let (width, height) = canvas.dim_in_pixel();
    let letters = (width / 5 / LETTER_WIDTH) as usize;
    let texts = |text: &dyn Fn(&Flow) -> String| {
        Vec::from_iter((0..).zip(flows.iter().map(|own| text(own))))
    };
    let routes = texts(&|flow| [flow.from(), flow.to()].map(|own| shown(own, letters)).join(" → "));
    let figures = texts(&|flow| {
        let noun = if flow.walks() == 1 { "walk" } else { "walks" };
        format!("{} {noun} · {}", flow.walks(), duration(flow.median_seconds()))
    });
    let rows = flows.len() as u32;
    let mut plot = ChartBuilder::on(canvas)
        .margin_left(widest(&routes) + 10)
        .margin_right(widest(&figures).min(width / 2) + 10)
        .margin_bottom(height - rows * FLOW_HEIGHT)
        .build_cartesian_2d(0..flows[0].walks(), f64::from(rows)..0.0)?;
    for ((flow, (row, route)), (_, figure)) in flows.iter().zip(routes).zip(figures) {
        let middle = f64::from(row) + 0.5;
        let corners = [(0, middle - 0.27), (flow.walks(), middle + 0.27)];
        plot.draw_series([Rectangle::new(corners, ACCENT.filled())])?;
        let beside = |walks, shift, text, side, colour| {
            let style = font(colour).pos(Pos::new(side, VPos::Center));
            EmptyElement::at((walks, middle)) + Text::new(text, (shift, 0), style)
        };
        plot.draw_series([
            beside(0, -8, route, HPos::Right, &INK),
            beside(flow.walks(), 8, figure, HPos::Left, &MUTED),
        ])?;
    }
    Ok(())
}

fn font(colour: &'static RGBColor) -> TextStyle<'static> {
    (FontFamily::Name(FONT), FONT_SIZE).into_font().color(colour)
}

fn widest(texts: &[(i32, String)]) -> u32 {
    texts.iter().map(|(_, text)| text.chars().count() as u32 * LETTER_WIDTH).max().unwrap_or(0)
}

/// As many of the evenly spaced `labels` as neither touch nor stick out of an axis of `width` pixels.
fn with_room(labels: Vec<(i32, String)>, width: u32) -> Vec<(i32, String)> {
    let needed = (widest(&labels) + LETTER_WIDTH) * FULL as u32 / width.max(1);
    let gap = labels.get(1).map_or(needed, |second| second.0.abs_diff(labels[0].0));
    let spaced = labels.into_iter().step_by(needed.div_ceil(gap.max(1)).max(1) as usize);
    spaced.filter(|(at, _)| at.abs_diff(FULL) >= needed / 2).collect()
}

fn text_at(ticks: &[(i32, String)], place: i32) -> String {
    ticks.iter().find(|tick| tick.0 == place).map(|tick| tick.1.clone()).unwrap_or_default()
}

/// At most so many `letters` of a name. plotters escapes markup, but not what XML forbids altogether.
fn shown(name: &str, letters: usize) -> String {
    let is_forbidden =
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    let name = name.replace(is_forbidden, " ");
    match name.chars().count() > letters {
        true => name.chars().take(letters.saturating_sub(1)).chain(['…']).collect(),
        false => name,
    }
}
