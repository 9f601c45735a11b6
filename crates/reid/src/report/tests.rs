use reid_core::{ErrorKind, Image, Label, Labels, Matrix};
use reid_metric::Euclidean;

use super::people::spread;
use super::reasons::{Reasons, percent};
use super::{Report, Strip, Tile, cmc_svg};
use crate::{Comparison, Pipeline};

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
    let page = Report::of_search(&Strip::new([tile.clone()], [tile]), MARKUP).unwrap();
    for text in [page.html(), &cmc_svg([(MARKUP, &[1.0][..])]).unwrap()] {
        assert!(text.contains("alert(") && !text.contains("<script"), "{text}");
    }
}

#[test]
fn a_match_beyond_the_strip_is_shown_with_its_rank() {
    // Everyone has the same number in both cameras, but person 0 is far off in the second.
    let rows = (0..24).map(|row| if row == 1 { 1000.0 } else { (row / 2) as f32 });
    let rows = Matrix::new(rows.collect(), 1).unwrap();
    let label = |row: usize| {
        let role = [reid_core::Role::Query, reid_core::Role::Gallery][row % 2];
        Label::new(format!("p{}", row / 2)).with_role(role)
    };
    let labels: Labels = (0..24).map(label).collect();
    let pipelines = [Pipeline::for_embeddings(Euclidean::new())];
    let scores = Comparison::of_embeddings(&rows, &labels).unwrap().run(&pipelines).unwrap();

    let page = Report::of_embeddings(&scores, &labels).unwrap();
    let (best, worst) = page.html().split_once("Worst queries").unwrap();
    assert_eq!(best.matches("True match at rank 1<").count(), 5);
    assert!(!best.contains("title=\"row 1\"") && worst.contains("title=\"row 1\""));
    assert!(worst.contains("True match at rank 12<"));
    assert!(Report::of_embeddings(&scores, &labels.select(&[0, 1])).is_err());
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
