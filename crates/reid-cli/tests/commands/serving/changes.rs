//! Changes, while other clients and other commands work on the same site.

use std::collections::BTreeSet;
use std::thread;

use serde_json::{Value, json};

use super::http::Served;
use super::{LINK, linked, text};
use crate::assert_has;

fn name(served: &Served, person: &str, name: &str) -> Value {
    served.post("api/change", json!({"kind": "name", "person": person, "name": name})).json()
}

fn names(served: &Served) -> BTreeSet<String> {
    served.people().iter().filter_map(|person| Some(person["name"].as_str()?.to_owned())).collect()
}

#[test]
fn clients_of_two_servers_and_a_link_meanwhile_lose_nothing() {
    let site = linked();
    let servers = [0, 1].map(|_| Served::start(&site, "out"));
    let keys = servers[0].keys();
    thread::scope(|scope| {
        let link = scope.spawn(|| site.run(LINK));
        for (number, key) in keys.iter().enumerate() {
            let served = &servers[number % 2];
            scope.spawn(move || name(served, key, &format!("guest {number}")));
        }
        while !link.is_finished() {
            assert!(!servers[0].people().is_empty());
            thread::sleep(std::time::Duration::from_millis(20));
        }
    });
    let expected = BTreeSet::from_iter((0..keys.len()).map(|number| format!("guest {number}")));
    assert!(expected.len() >= 4);
    servers.iter().for_each(|served| assert_eq!(names(served), expected));
    drop(servers);
    site.run(LINK);
    assert_has(
        &site.read("out/visitors.csv"),
        &Vec::from_iter(expected.iter().map(String::as_str)),
    );
}

#[test]
fn a_change_is_saved_at_once_counted_and_undone() {
    let site = linked();
    let mut served = Served::start(&site, "out");
    let visitors = || served.get("api/counts").json()["visitors"].as_u64().unwrap();
    let (before, people, keys) = (visitors(), served.people(), served.keys());
    let version = served.get("api/version").json();
    let denied =
        served.post("api/change", json!({"kind": "not_a_person", "person": keys[0]})).json();
    name(&served, &keys[1], "anna");
    assert_has(&site.read("out/corrections.csv"), &["anna"]);
    assert!(visitors() == before - 1 && served.get("api/version").json() != version);
    served.post("api/undo", json!({"change": denied["id"]})).json();
    assert_eq!((visitors(), names(&served).len()), (before, 1));
    served.post("api/undo", json!({})).json();
    assert_eq!(served.people(), people);
    served.post("api/undo", json!({})).fails(404, "undo");

    let till = json!([{"name": "till", "corners": [[0, 0], [320, 0], [320, 240], [0, 240]], "is_ignored": false}]);
    let zones = json!({"camera": "cam00", "zones": till, "replaced": []});
    assert_eq!(served.post("api/zones", zones).json()["cameras"][0]["zones"][0]["name"], "till");
    served
        .post("api/zones", json!({"camera": "cam00", "zones": [], "replaced": []}))
        .fails(400, "");
    assert_has(
        &served.get("api/chart?name=occupancy&zone=till").text("image/svg+xml"),
        &["<polyline"],
    );

    #[cfg(unix)]
    {
        served
            .post("api/change", json!({"kind": "group", "person": keys[0], "group": "staff"}))
            .json();
        served.interrupt();
        assert_eq!(site.json("counts out")["visitors"], before - 1);
    }
}

#[test]
fn a_question_is_skipped_or_answered() {
    let site = crate::Site::new();
    let day = reid::data::Site::new().with_people(40).with_frames(2);
    day.write(site.path(""), &reid::Context::new()).unwrap();
    site.run("link tracks.csv --preset fast -o out");
    let served = Served::start(&site, "out");
    let question =
        |query: &str| served.get(&format!("api/review?{query}")).json()["question"].clone();
    let first = question("");
    assert_ne!(question(&format!("skipped={}", text(&first["id"])))["id"], first["id"]);
    let visits = [0, 1].map(|side| text(&first["sides"][side]["visit"]["id"]));
    let is_linked = first["is_linked"] == true;
    let kind = if is_linked { "different" } else { "same" };
    served.post("api/change", json!({"kind": kind, "visits": visits})).json();
    let [a, b] = visits.map(|own| served.get(&format!("api/journey?visit={own}")).json());
    assert_eq!(a == b, !is_linked);
    assert_ne!(question("")["id"], first["id"]);
}

#[test]
fn it_keeps_up_with_a_gallery_that_is_being_written_and_erases_from_it() {
    let site = linked();
    let served = {
        site.run("index g cam00/000001.png --model out/site.model");
        Served::start(&site, "g")
    };
    let (version, visitors) =
        (served.get("api/version").json(), || served.get("api/counts").json()["visitors"].clone());
    assert_eq!(visitors(), 0);
    let live = thread::scope(|scope| {
        let link = scope.spawn(|| site.json("link site.csv --online --gallery g -o live"));
        while !link.is_finished() {
            assert!(visitors().is_u64());
            thread::sleep(std::time::Duration::from_millis(20));
        }
        link.join().unwrap()
    });
    assert!(visitors() == live["people"] && served.get("api/version").json() != version);

    let (person, before) =
        (served.people().remove(0), site.json("info g")["visits"].as_u64().unwrap());
    let erasure = json!({"person": person["key"], "visit_count": person["visit_count"]});
    let erased = served.post("api/erase", erasure).json()["erased_visits"].as_u64().unwrap();
    assert!(erased > 0 && site.json("info g")["visits"] == before - erased);
    served.get(&format!("api/picture?visit={}", text(&person["key"]))).fails(404, "");
}
