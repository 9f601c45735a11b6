//! What the screens read, against what the command and the files say.

use std::fs;

use reid::data::decode_image;
use serde_json::{Value, json};

use super::http::Served;
use super::{LINK, film, linked, list, text};
use crate::{HOSTILE, Site, assert_has, column};

#[test]
fn the_overview_agrees_with_the_command() {
    let site = linked();
    let served = Served::start(&site, "out");
    let counts = served.get("api/counts?since=0:00:04&before=20&every=4").json();
    let mut printed = site.json("counts out --since 4 --before 20 --every 4");
    printed.as_object_mut().unwrap().remove("people");
    assert_eq!(counts, printed);
    site.run("counts out --since 4 --report report.html");
    assert!(served.get("api/report?since=4").text("text/html") == site.read("report.html"));
    for name in ["visitors", "occupancy", "flows", "visits"] {
        let table = served.get(&format!("api/table?name={name}"));
        assert_eq!(table.text("text/csv"), site.read(&format!("out/{name}.csv")));
        assert_has(
            table.header("content-disposition").unwrap(),
            &["attachment", &format!("{name}.csv")],
        );
    }

    let chart = |query: &str| served.get(&format!("api/chart?{query}")).text("image/svg+xml");
    let peak = site.json("counts out")["peak_occupancy"].clone();
    let labels =
        [r#"width="500" height="150""#, "<polyline", "\n0:00:10\n", &format!("\n{peak}\n")];
    assert_has(&chart("name=occupancy&width=500&height=150"), &labels);
    assert_has(&chart("name=dwell&camera=cam00"), &["<rect", "\n0 s\n"]);
    for name in ["occupancy", "dwell", "flows"] {
        assert!(!chart(&format!("name={name}&since=9999")).contains("<text"));
    }
}

#[test]
fn every_way_of_searching_finds_the_person_and_marks_come_back() {
    let site = linked();
    let served = Served::start(&site, "out");
    let person = served.people().into_iter().max_by_key(|own| own["visit_count"].as_u64()).unwrap();
    let key = text(&person["key"]);
    let journey = served.get(&format!("api/journey?visit={key}")).json();
    assert_eq!(journey, served.get(&format!("api/journey?person={}", text(&person["id"]))).json());
    let playback = served.get(&format!("api/playback?visit={key}")).json();
    let (camera, boxes) = (text(&playback["visit"]["camera"]), list(&playback["boxes"]));
    let (time, bounds) = (&boxes[boxes.len() / 2]["time"], &boxes[boxes.len() / 2]["bounds"]);
    let bounds = Vec::from_iter(list(bounds).iter().map(Value::to_string)).join(",");
    let frame = served.get(&format!("api/frame?camera={camera}&time={time}"));
    assert_eq!(decode_image(frame.bytes("image/jpeg")).unwrap().width(), 320);
    let crop = served.get(&format!("api/picture?visit={key}"));

    let search = |query: &str, body: &[u8]| {
        list(&served.send("POST", &format!("api/search?{query}"), &[], body).json()["hits"])
            .to_vec()
    };
    for (query, body) in [
        (String::new(), crop.bytes("image/jpeg")),
        (format!("box={bounds}"), &frame.body),
        (format!("frame={camera}&time={time}&box={bounds}"), b""),
        (format!("visit={key}"), b""),
    ] {
        assert_eq!(search(&query, body)[0]["person"]["id"], person["id"], "{query}");
    }
    let hits = search("camera=cam01&limit=2", &crop.body);
    assert!(hits.len() == 2 && hits.iter().all(|hit| hit["visit"]["camera"] == "cam01"));
    let stranger = served.keys().into_iter().find(|own| own != key).unwrap();
    let hits = search(&format!("like={key}&unlike={stranger}"), &crop.body);
    let marked = |mark: &str| hits.iter().position(|hit| hit["mark"] == mark).unwrap();
    assert!(hits[marked("like")]["visit"]["id"] == key && marked("like") < marked("unlike"));
}

#[test]
fn without_crops_and_videos_it_says_so_and_does_the_rest() {
    let site = Site::new();
    film().write(site.path(""), &reid::Context::new()).unwrap();
    let people = site.json(&format!("{LINK} --no-crops"))["people"].clone();
    ["cam00", "cam01"].iter().for_each(|name| fs::remove_dir_all(site.path(name)).unwrap());
    let served = Served::start(&site, "out");
    let (summary, key) = (served.get("api/site").json(), &served.keys()[0]);
    assert_eq!(
        [&summary["has_pictures"], &summary["has_videos"], &summary["can_search"]],
        [false; 3]
    );
    assert_has(&summary["notices"].to_string(), &["crops", "video"]);
    assert_eq!(served.get("api/counts").json()["visitors"], people);
    served.get(&format!("api/picture?visit={key}")).fails(404, "");
    served.send("POST", &format!("api/search?visit={key}"), &[], b"").fails(409, "no pictures");
    served.get(&format!("api/clips?visits={key}")).fails(404, "");
    let playback = served.get(&format!("api/playback?visit={key}")).json();
    assert!(list(&playback["segments"]).is_empty() && playback["problem"].is_string());
    served.post("api/change", json!({"kind": "name", "person": key, "name": "anna"})).json();
    assert_eq!(column(&served.get("api/people?text=ann").json()["people"], "name"), ["anna"]);
}

#[test]
fn names_stay_text() {
    let site = Site::with_people(2);
    let manifest = format!(
        "path,camera,track,time,person\na/00.png,{0},1,0,{2}\nb/00.png,{1},1,9,{2}\na/01.png,{0},2,30,\n",
        HOSTILE[0], "a&b\u{ffff}", HOSTILE[2]
    );
    site.write("tracks.csv", manifest);
    site.run("link tracks.csv --preset descriptive -o out");
    let served = Served::start(&site, "out");
    served
        .post("api/change", json!({"kind": "name", "person": served.keys()[1], "name": HOSTILE[3]}))
        .json();
    assert_eq!(column(&served.get("api/people").json()["people"], "name"), HOSTILE[2..]);
    assert_has(&served.get("api/table?name=visitors").text("text/csv"), &[",'=1+1,"]);
    let chart = served.get("api/chart?name=flows&width=1000").text("image/svg+xml");
    assert_has(&chart, &["&lt;script&gt;alert(1)&lt;script&gt; → a&amp;b \n"]);
}
