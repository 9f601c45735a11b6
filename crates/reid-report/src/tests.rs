use reid_core::{ErrorKind, Image, Span, Time};
use reid_counts::{Counting, TimeZone, Visits};

use crate::chart::Chart;
use crate::people::spread;
use crate::reasons::{Reasons, percent};
use crate::wording::{duration, grouped};
use crate::{SearchPage, Strip, Tile, cmc_svg, render};

const MARKUP: &str = "\"><script>alert('&')</script>";

fn plain(width: usize, height: usize, color: [u8; 3]) -> Tile {
    Tile::new("a").with_crop(&Image::from_fn(width, height, |_, _| color).unwrap()).unwrap()
}

#[test]
fn a_curve_runs_between_the_ticks_of_its_rates() {
    let svg = cmc_svg([("rising", &[0.0, 0.5, 1.0][..])]).unwrap();
    assert!(svg.contains("points=\"52.0,252.0 250.0,132.0 448.0,12.0 \""), "{svg}");
    assert!(svg.contains("y=\"12.0\" dy=\"4\">100<") && svg.contains("x=\"448.0\" y=\"270\">3<"));
    assert!(!cmc_svg([("one", &[1.0][..]), ("none", &[])]).unwrap().contains("NaN"));
    for rate in [f64::NAN, -0.1, 19.0] {
        assert_eq!(cmc_svg([("bad", &[rate][..])]).unwrap_err().kind(), ErrorKind::InvalidInput);
    }
}

#[test]
fn a_strip_shows_each_crop_in_its_frame() {
    let (red, gold) = ([200, 0, 0], [200, 160, 0]);
    let hits = [Tile::new("no crop"), plain(1, 900, red), plain(900, 300, gold).with_match(true)];
    let image = Strip::new([plain(48, 128, red)], hits).to_image().unwrap();
    let pixel = |x: usize, y: usize| image.rgb().as_chunks::<3>().0[y * image.width() + x];
    let middles = [35, 111, 187, 263];
    assert_eq!(middles.map(|x| pixel(x, 76)), [red, [0xE6; 3], red, gold]);
    let (blue, green, white) = ([0, 0x72, 0xB2], [0, 0x9E, 0x73], [255; 3]);
    assert_eq!(middles.map(|x| pixel(x, 0)), [blue, white, white, green]);

    assert!(Strip::new([], []).to_image().is_err());
    let blanks = |count| Strip::new([], vec![Tile::new("a"); count]).to_image();
    assert_eq!(blanks(863).unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn markup_stays_text() {
    let tile = Tile::new(MARKUP).with_label(Some(MARKUP), Some(MARKUP));
    let page = SearchPage { strip: &Strip::new([tile.clone()], [tile]), note: MARKUP };
    for text in [render(&page).unwrap(), cmc_svg([(MARKUP, &[1.0][..])]).unwrap()] {
        assert!(text.contains("alert(") && !text.contains("<script"), "{text}");
    }
}

#[test]
fn each_bar_starts_where_the_last_ends_and_the_sum_starts_from_zero() {
    let reasons =
        Reasons::of_terms([("prior", -4.0), ("looks", 10.0), ("travel", -1.0)].into_iter());
    let bars = Vec::from_iter(
        reasons.bars.iter().map(|bar| (bar.name, bar.log_odds, bar.left, bar.width)),
    );
    let expected = [
        ("prior", -4.0, 0.0, 40.0),
        ("looks", 10.0, 0.0, 100.0),
        ("travel", -1.0, 90.0, 10.0),
        ("sum", 5.0, 40.0, 50.0),
    ];
    assert_eq!((bars, reasons.zero), (expected.to_vec(), 40.0));
    assert_eq!(Reasons::of_terms([("prior", 0.0)].into_iter()).zero, 50.0);
    assert_eq!([0.0, 0.618, 0.996].map(percent), ["under 1%", "62%", "over 99%"]);
}

#[test]
fn a_journey_shows_long_legs_from_all_of_its_time() {
    let legs = [9.0, 8.0, 7.0, 0.1, 2.0, 0.2, 0.3, 0.4, 1.0];
    assert_eq!(spread(&legs, 3, |&seconds| seconds), [&9.0, &2.0, &1.0]);
    assert_eq!(spread(&legs, 10, |&seconds| seconds), Vec::from_iter(&legs));
}

#[test]
fn numbers_read_as_people_say_them() {
    let durations = [0.2, 59.6, 75.0, 3599.6, 7190.0, 90_000.0].map(duration);
    assert_eq!(durations, ["0 s", "1 min", "1 min 15 s", "1 h", "2 h", "1 d 1 h"]);
    assert_eq!([999, 1_002_030].map(grouped), ["999", "1,002,030"]);
}

#[test]
fn a_chart_steps_with_the_occupancy_and_is_labeled_in_the_time_zone() {
    let zone: TimeZone = "+05:30".parse().unwrap();
    // From 22:00 on 13 March 2026 in that zone.
    let at = |hours: f64| Time::from_seconds(1_773_419_400.0 + 3600.0 * hours).unwrap();
    let mut visits = Visits::new();
    visits.add("1", "a", Span::between(at(0.0), at(3.5)));
    visits.add("2", "a", Span::between(at(2.0), at(3.0)));
    let counts = Counting::new().with_time_zone(zone).with_every(7200.0).count(&visits);
    let counts = counts.unwrap();
    let chart = Chart::of_occupancy(&counts, counts.site()).unwrap();
    assert_eq!(chart.area(), "M0 100V50.0H50.00V0.0H100.00V100Z");
    assert_eq!(chart.line(), "M0 50.0H50.00V37.5H100.00");
    let labels = [("22:00", 0.0), ("23:00", 25.0), ("14 Mar", 50.0), ("01:00", 75.0)];
    assert_eq!(chart.labels, labels.map(|(text, left)| (text.to_owned(), left)));
    let arrivals = Chart::of_arrivals(&counts).unwrap().area();
    assert!(arrivals.matches("V0.0").count() == 2 && arrivals.contains("M50.33 100V0.0"));
}
