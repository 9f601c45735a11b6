//! `reid counts`, and the tables that `link` writes.

use reid::counts::{Zone, read_zones, write_zones};
use serde_json::{Value, json};

use crate::linking::filmed;
use crate::{HOSTILE, Site, assert_has, column};

/// A folder with visits alone, as 0.2 wrote it, on 14 March 2026 from 08:00 in UTC.
pub(crate) fn visited(camera: &str) -> Site {
    let site = Site::new();
    let rows = [("1", camera, 0, 10), ("1", "hall", 40, 100), ("anna", "hall", 60, 80)];
    let rows = rows.map(|(person, camera, start, end)| {
        format!("{person},{camera},7,{},{}\n", 1_773_475_200 + start, 1_773_475_200 + end)
    });
    site.write("out/visits.csv", format!("person,camera,track,start,end\n{}", rows.concat()));
    site
}

fn headlines(counts: &Value) -> Value {
    json!(
        ["visitors", "returning", "median_dwell_seconds", "peak_occupancy"].map(|key| &counts[key])
    )
}

#[test]
fn a_folder_of_visits_is_counted_for_a_chosen_time_in_a_chosen_zone() {
    let site = visited("door");
    assert_eq!(headlines(&site.json("counts out")), json!([2, 0, 60.0, 2]));
    let late = site.json("counts out --zone +01:00 --since 2026-03-14T09:01:30");
    assert_eq!(headlines(&late), json!([1, 0, 10.0, 1]));
    assert_eq!(site.json("counts out --zone +01:00 --since 2026-03-14T08:01:30Z"), late);
    assert_eq!(headlines(&site.json("counts out --before 2026-01-01")), json!([0, 0, null, 0]));

    let printed = site.run("counts out --zone Europe/Vienna --every 1m -o tables --report r.html");
    assert_has(
        &printed.out,
        &["2 visitors", "14 Mar 2026, 09:00:00", "hall: 1 walk, typically 30 s"],
    );
    assert_has(&site.read("r.html"), &["09:00:00 to 09:01:40 (Europe/Vienna)", "door → hall"]);
    let rows = [
        ("visitors", "\nanna,anna,,2026-03-14T09:01:00+01:00,2026-03-14T09:01:20+01:00,20,false\n"),
        ("occupancy", "\n2026-03-14T09:01:00+01:00,2026-03-14T09:02:00+01:00,camera,hall,2,1,2\n"),
        ("flows", "\ndoor,hall,1,30,camera\n"),
    ];
    for (table, row) in rows {
        assert_has(&site.read(&format!("tables/{table}.csv")), &[row]);
    }
}

#[test]
fn staff_and_those_returning_are_known_from_the_visitors() {
    let site = visited("door");
    site.write("out/visitors.csv", "Person;Name;Group;Returning\n1;;;TRUE\n2;anna;staff;\n");
    assert_eq!(headlines(&site.json("counts out")), json!([1, 1, 100.0, 1]));
}

#[test]
fn what_cannot_be_counted_is_refused_with_its_cause() {
    let site = visited(HOSTILE[0]);
    site.fails(1, "counts .", &["visits.csv"]);
    site.fails(1, "counts out -o out", &["another folder"]);
    site.fails(1, "counts out --report out/visits.csv", &["not replaced"]);
    site.fails(2, "counts out --since 09:00:00", &["needs a date"]);
    site.fails(2, "counts out --since 9 --before 5", &["earlier"]);
    site.fails(2, "counts out --every soon", &["15m"]);
    site.fails(2, "counts out --zone Mars", &["Europe/Vienna"]);
    for (row, words) in [
        ("till,hall,0 0 9 0 9", &["row 2", "odd"][..]),
        ("till,hall,0 0 9 9", &["row 2", "three corners"]),
        ("till,hall,0 0 9 0 9 9", &["hall", "where in the picture"]),
    ] {
        site.write("zones.csv", format!("zone,camera,polygon\n{row}\n"));
        site.fails(1, "counts out --zones zones.csv", words);
    }
    site.write("out/findings.json", r#"{"version": 2}"#);
    site.fails(1, "counts out", &["findings.json", "later release"]);
}

#[test]
fn link_writes_the_tables_in_the_zone_of_the_site_file() {
    let site = filmed("door");
    let start = "2026-03-14 09:00:00-05:00";
    site.write(
        "site.csv",
        format!("camera,tracks,frames,fps,start\ndoor,rows.txt,frames,5,{start}\n"),
    );
    site.run("link site.csv --preset fast --gallery g --report people.html -o out");
    let stay = "2026-03-14T09:00:00-05:00,2026-03-14T09:00:08.8-05:00,8.8,false";
    let header = "person,name,group,first,last,dwell_seconds,returning";
    assert_eq!(site.read("out/visitors.csv"), format!("{header}\n1,,,{stay}\n2,,,{stay}\n"));
    assert_has(&site.read("people.html"), &["UTC-05:00", "09:00:00"]);
    let counts = site.json("counts out");
    assert_eq!(headlines(&counts), json!([2, 0, 8.8, 2]));
    assert_eq!(site.json("counts g --zone -05:00"), counts);
}

#[test]
fn zones_are_counted_from_the_kept_boxes_and_drawn_on_the_heat_map() {
    // The feet of the first walker go from 27 to 159 pixels, and those of the second stay beyond 270.
    let site = filmed("door");
    let band = |name: &str, left: f32, right: f32| {
        let corners = vec![[left, 0.0], [right, 0.0], [right, 128.0], [left, 128.0]];
        Zone::new(name, "door", corners).unwrap()
    };
    let zones = [
        band("=in", 0.0, 60.0),
        band("till", 120.0, 200.0),
        band("street", 250.0, 360.0).ignored(),
    ];
    std::fs::create_dir(site.path("out")).unwrap();
    write_zones(site.path("out/zones.csv"), &zones).unwrap();
    assert_eq!(read_zones(site.path("out/zones.csv")).unwrap(), zones);
    site.run("link site.csv --preset fast -o out");
    assert_has(&site.read("out/visitors.csv"), &["\n1,,,0,8.8,8.8,false\n2,,,,,,false\n"]);
    assert_has(&site.read("out/flows.csv"), &["\n'=in,till,1,4."]);

    let counts = site.json("counts out --report scene.html");
    assert_eq!(headlines(&counts), json!([1, 0, 8.8, 1]));
    assert_eq!(column(&counts["places"], "name"), ["door", "=in", "till"]);
    site.run("counts out --report plain.html --no-pictures");
    let [scene, plain] = ["scene.html", "plain.html"].map(|name| site.read(name));
    assert_has(&plain, &["Heat map of door", "street (ignored)"]);
    assert_ne!(scene, plain);

    site.write("none.csv", "zone,camera,polygon\n");
    assert_eq!(site.json("counts out --zones none.csv")["visitors"], 2);
    site.fails(1, "link site.csv --online --model out/site.model -o out", &["zones.csv"]);
}
