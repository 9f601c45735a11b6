//! What `reid link` says beside the count, and the travel times that it can be told.

use reid::Context;
use reid::data::Film;
use serde_json::{Value, json};

use crate::{Site, assert_has};

/// Two cameras on one floor. The clock of the second is 3 seconds ahead.
pub(crate) fn shared_floor() -> Site {
    let site = Site::new();
    Film::new().with_clock_offset(1, 3.0).write(site.path(""), &Context::new()).unwrap();
    site
}

fn crops() -> Site {
    let (site, day) = (Site::new(), reid::data::Site::new().with_people(40).with_frames(2));
    day.write(site.path(""), &Context::new()).unwrap();
    site
}

/// The numbers beside the bars of each chart in a page.
fn charts(page: &str) -> Vec<Vec<f64>> {
    let number = |cell: &str| cell.split_once('<').unwrap().0.parse().unwrap();
    let tables = page.split("<table class=\"reasons\"").skip(1);
    tables
        .map(|rest| {
            rest.split_once("</table>").unwrap().0.split("<td>").skip(1).map(number).collect()
        })
        .collect()
}

#[test]
fn a_shared_floor_and_the_tracks_of_nobody_are_told_everywhere() {
    let site = shared_floor();
    let link = "link site.csv --preset fast --report people.html -o out";
    let (result, printed, page) = (site.json(link), site.run(link).out, site.read("people.html"));
    let [tracks, fewest, people, most, unassigned] =
        ["tracks", "fewest_people", "people", "most_people", "unassigned_tracks"]
            .map(|name| result[name].as_u64().unwrap());
    assert!(printed.starts_with(&format!("{tracks} tracks are {people} people. Wrote out\n")));
    assert!(fewest <= people && people <= most, "{result}");
    for text in [&printed, &page] {
        assert_eq!(text.contains(&format!("may have been {fewest} to {most}")), fewest < most);
    }

    assert!(
        unassigned > 0
            && site.read("out/cam00.txt").lines().any(|row| row.split(',').nth(1) == Some("-1"))
    );
    assert_has(&printed, &[&format!("Left to nobody: {unassigned} track")]);
    assert_has(&page, &[&format!(" {unassigned} of them "), "left to nobody"]);

    let finding = result["findings"][0].as_str().unwrap();
    assert_has(finding, &["cam00 and cam01 share a floor", "s ahead"]);
    for text in [&printed, &page, &site.run("info out/site.model").out] {
        assert_has(text, &[finding]);
    }
    let model = site.json("info out/site.model");
    assert_eq!([&model["cues"], &model["findings"]], [&json!(["floor"]), &result["findings"]]);

    let charts = charts(&page);
    assert!(!charts.is_empty());
    for chart in charts {
        let (sum, terms) = chart.split_last().unwrap();
        assert!((terms.iter().sum::<f64>() - sum).abs() < 0.051 * chart.len() as f64, "{chart:?}");
    }
}

#[test]
fn near_misses_have_reasons_and_online_links_claim_no_probability() {
    let site = crops();
    site.run("link tracks.csv --preset fast --caution 10 --report wary.html -o wary");
    let page = site.read("wary.html");
    assert!(!charts(page.split_once("Near misses").unwrap().1).is_empty());

    site.run("link tracks.csv --preset fast -o out");
    let online =
        site.json("link tracks.csv --online --model out/site.model --report live.html -o live");
    assert_eq!(
        ["fewest_people", "most_people"].map(|name| online.get(name)),
        [Some(&Value::Null); 2]
    );
    let page = site.read("live.html");
    assert!(charts(&page).is_empty() && !page.contains("probability"));
}

#[test]
fn stated_travel_times_are_kept_in_the_model() {
    let site = crops();
    site.run("link tracks.csv --preset fast --travel cam01 cam00 10 60.5 --travel cam01 cam02 0 90 -o out");
    let info = site.run("info out/site.model").out;
    assert_has(&info, &["between cam00 and cam01: stated", "between cam01 and cam02: stated"]);
    assert_eq!(site.json("info out/site.model")["travel_times"][0]["stated"], true);
    site.fails(2, "link tracks.csv --preset fast --travel cam00 hall 1 2 -o bad", &["`hall`"]);
    assert!(!site.path("bad").exists());
}

#[test]
fn a_wrong_travel_time_is_refused_before_anything_is_read() {
    for (flags, words) in [
        ("door hall 5", "4 values"),
        ("door hall soon 9", "`soon` is not a number of seconds"),
        ("door hall -5 9", "`-5` is not"),
        ("door hall 5 inf", "`inf` is not"),
        ("door hall NaN 9", "`NaN` is not"),
        ("door hall 9 5", "the least seconds first"),
        ("door hall 5 9 --travel hall door 1 2", "twice"),
        ("door hall 5 9 --no-time", "cannot be used with"),
        ("door hall 5 9 --online --model m", "cannot be used with"),
    ] {
        Site::new().fails(
            2,
            &format!("link none.csv -o out --travel {flags}"),
            &["--travel", words],
        );
    }
}
