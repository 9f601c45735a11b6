//! Reports as a browser lays them out.

use std::process::Command;

use serde_json::Value;

use crate::{HOSTILE, Site, assert_has};

/// Shows `report.html` at desktop and phone width, and replaces itself by what it sees there.
const PROBE: &str = r#"<!DOCTYPE html>
<iframe src="report.html" width="1200"></iframe><iframe src="report.html" width="360"></iframe>
<script>
onload = () => {
  const seen = Array.from(frames, ({ document: page }) => ({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    pictures: [...page.images].filter(image => image.naturalWidth > 0).length,
    curves: [...page.querySelectorAll("polyline")].filter(line => line.getTotalLength() > 0).length,
    matches: page.querySelectorAll(".match").length,
    foreign: page.querySelectorAll("script, link, [href], [src]:not([src^='data:'])").length,
    text: page.body.innerText,
  }));
  document.documentElement.textContent = JSON.stringify(seen).replace(/[<>&\u00a0]/g,
    c => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
};
</script>"#;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --allow-file-access-from-files --dump-dom";

/// What the browser sees of the site's `report.html` at each width.
fn views(site: &Site) -> [Value; 2] {
    site.write("probe.html", PROBE);
    let mut chromium = Command::new(std::env::var_os("REID_CHROMIUM").unwrap());
    chromium.args(FLAGS.split_whitespace());
    chromium.arg(format!("--user-data-dir={}", site.path("profile").display()));
    // Chromium's sandbox refuses to start as root.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&site.path("probe.html").metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    let output = chromium.arg(site.path("probe.html")).output().unwrap();
    let dom = String::from_utf8_lossy(&output.stdout);
    let seen = dom.split_once("<html>").and_then(|(_, rest)| rest.split_once("</html>"));
    let views: [Value; 2] = seen
        .and_then(|(seen, _)| serde_json::from_str(seen).ok())
        .unwrap_or_else(|| panic!("the probe did not run: {output:?}"));
    for view in &views {
        assert_eq!([&view["overflow"], &view["foreign"]], [0, 0], "{view}");
    }
    views
}

#[test]
#[cfg_attr(not(chromium), ignore = "set REID_CHROMIUM to the browser's path")]
fn an_evaluation_shows_its_curves_and_strips() {
    let site = Site::with_people(20);
    site.run("eval people.csv --preset thesis --trials 2 --report report.html");
    for view in views(&site) {
        assert_eq!([&view["curves"], &view["matches"], &view["pictures"]], [2, 10, 110]);
        assert_has(view["text"].as_str().unwrap(), &["Best queries", "Worst queries", "baseline"]);
    }
}

#[test]
#[cfg_attr(not(chromium), ignore = "set REID_CHROMIUM to the browser's path")]
fn a_search_shows_hostile_names_as_text() {
    let site = Site::with_hostile_names();
    site.draw("q.png", 0, 0);
    site.run("index g hostile.csv");
    site.run("search g q.png --report report.html");
    for view in views(&site) {
        assert_eq!(view["pictures"], 9);
        assert_has(view["text"].as_str().unwrap(), &HOSTILE);
    }
}

#[test]
#[cfg_attr(not(chromium), ignore = "set REID_CHROMIUM to the browser's path")]
fn findings_and_reasons_fit_and_show_hostile_names_as_text() {
    let site = crate::evidence::shared_floor();
    site.write(
        "site.csv",
        site.read("site.csv").replace("\ncam01,", &format!("\n{},", HOSTILE[0])),
    );
    site.run("link site.csv --preset fast --report report.html -o out");
    for view in views(&site) {
        assert_has(view["text"].as_str().unwrap(), &[HOSTILE[0], "share a floor", "prior", "sum"]);
    }
}

#[test]
#[cfg_attr(not(chromium), ignore = "set REID_CHROMIUM to the browser's path")]
fn a_thousand_people_fit_on_a_page() {
    let (site, mut manifest) = (Site::new(), "path\tcamera\ttrack\ttime\tperson\n".to_owned());
    for person in 0..1000 {
        site.draw(&format!("{person}.png"), person, 0);
        // Two tracks of one picture are surely linked.
        for (camera, delay) in [(HOSTILE[0], 0), ("hall", 40)] {
            manifest += &format!("{person}.png\t{camera}\t{person}\t{}\t\n", 5 * person + delay);
        }
    }
    site.write("tracks.csv", manifest);
    let people = &site.json("link tracks.csv --preset fast --report report.html -o out")["people"];
    assert!(people.as_u64().unwrap().abs_diff(1000) < 20, "{people}");
    assert!(site.read("report.html").len() < 10 << 20);
    for view in views(&site) {
        let (text, count) = (view["text"].as_str().unwrap(), format!("{people} people"));
        assert_has(text, &[&count, HOSTILE[0], "0:00:40", "\t40 s"]);
        let places =
            ["Journeys", "Least sure links", "Flows"].map(|title| text.find(title).unwrap());
        assert!(places.is_sorted() && view["pictures"].as_u64().unwrap() >= 2000);
    }
}

#[test]
#[cfg_attr(not(chromium), ignore = "set REID_CHROMIUM to the browser's path")]
fn the_counts_fit_and_show_hostile_names_as_text() {
    let site = crate::counting::visited(HOSTILE[0]);
    site.run_with(0, "counts out --report report.html --title", &[HOSTILE[3]]);
    for view in views(&site) {
        assert_has(view["text"].as_str().unwrap(), &[HOSTILE[0], HOSTILE[3], "People present"]);
    }
}
