//! Who gets nothing, and what bad requests get.

use std::collections::BTreeSet;

use reid::Image;
use reid::data::encode_png;
use serde_json::json;

use super::http::{Reply, Served};
use super::{linked, list, text};
use crate::assert_has;

#[test]
fn only_the_page_itself_with_the_secret_gets_anything() {
    let site = linked();
    let served = Served::start(&site, "out");
    let ask = |method: &str, target: &str, headers: &[&str]| {
        Reply::read(served.open(method, target, headers))
    };
    let other_port = format!("Origin: http://127.0.0.1:{}", served.port - 1);
    let routes = served.get("api/routes").json();
    for route in
        list(&routes).iter().map(text).chain(["GET ", "GET index.html", "OPTIONS api/site"])
    {
        let (method, path) = route.split_once(' ').unwrap();
        let secret = &served.secret;
        for start in ["", "/", &format!("/{}", &secret[1..]), &format!("/{secret}0")] {
            ask(method, &format!("{start}/{path}"), &[]).fails(403, "whole address");
        }
        for (header, words) in [
            ("Host: other.example", "127.0.0.1"),
            ("Host: localhost.other.example", "127.0.0.1"),
            ("Host: other.example@localhost", "127.0.0.1"),
            ("Origin: https://other.example", "other sites"),
            ("Origin: null", "other sites"),
            (&other_port, "other sites"),
            ("Sec-Fetch-Site: cross-site", "other sites"),
            ("Sec-Fetch-Site: same-site", "other sites"),
        ] {
            let reply = ask(method, &served.target(path), &[header]);
            reply.fails(403, words);
            assert_eq!(reply.header("access-control-allow-origin"), None);
        }
    }

    let through_proxy = ["Origin: https://reid.example", "Sec-Fetch-Site: same-origin"];
    for headers in [&through_proxy[..], &["Host: localhost:9", "Origin: http://localhost:9"]] {
        served.send("GET", "api/site", headers, b"").json();
    }
    let follow =
        |path, place| served.send("GET", path, &["Sec-Fetch-Site: cross-site", place], b"");
    follow("", "Sec-Fetch-Dest: document").bytes("text/html");
    follow("", "Sec-Fetch-Dest: iframe").fails(403, "other sites");
    let refusal = follow("api/people", "Sec-Fetch-Dest: document");
    assert!(refusal.status == 403 && refusal.body.starts_with(b"Refused: pages of other sites"));
    let without_slash = ask("GET", &format!("/{}", served.secret), &[]);
    assert_eq!(without_slash.header("location"), Some(&*format!("{}/", served.secret)));

    for reply in
        [served.get(""), served.get("api/people"), served.get("absent"), ask("GET", "/", &[])]
    {
        let policy = reply.header("content-security-policy").unwrap();
        assert_has(policy, &["default-src 'none'", "frame-ancestors 'none'"]);
        let others = ["cache-control", "x-content-type-options", "referrer-policy", "set-cookie"];
        let expected = [Some("no-store"), Some("nosniff"), Some("no-referrer"), None];
        assert_eq!(others.map(|name| reply.header(name)), expected);
    }
}

#[test]
fn a_bad_request_is_told_why_and_reaches_no_file() {
    let site = linked();
    let served = Served::start(&site, "out");
    let (version, visit) = (served.get("api/version").json(), &served.keys()[0]);
    for (path, status, words) in [
        ("visits.csv", 404, "nothing"),
        ("../site.csv", 404, "nothing"),
        ("scripts/%2e%2e/%2e%2e/Cargo.toml", 404, "nothing"),
        ("package.json", 404, "nothing"),
        ("api/table?name=../site", 400, "../site"),
        ("api/segment?recording=../cam00&index=0", 404, ""),
        ("api/frame?camera=../cam00", 404, "../cam00"),
        ("api/picture?visit=../site.csv", 400, "visit"),
        ("api/people?sinse=5", 400, "sinse"),
        ("api/people?limit=-1", 400, "limit"),
        ("api/people?order=height", 400, "longest"),
        ("api/journey", 400, "person"),
        ("api/journey?person=nobody", 404, "nobody"),
        ("api/counts?since=yesterday", 400, "yesterday"),
        ("api/counts?since=9&before=5", 400, "earlier"),
        ("api/counts?every=NaN", 400, "every"),
        ("api/chart?name=pie", 400, "occupancy"),
        ("api/chart?name=dwell&width=100000", 400, "width"),
        ("api/chart?name=dwell&zone=till", 404, "till"),
        ("api/clips?visits=", 400, "1 to 200"),
        ("api/undo", 405, "Method"),
    ] {
        served.get(path).fails(status, words);
    }
    served
        .send("POST", "api/undo", &["Content-Type: text/plain"], b"{}")
        .fails(415, "application/json");
    served.send("POST", "api/change", &["Content-Type: application/json"], b"{").fails(400, "JSON");
    served.post("api/change", json!({"kind": "promote"})).fails(400, "promote");
    served.post("api/erase", json!({"person": visit})).fails(400, "visit_count");
    served.post("api/erase", json!({"person": visit, "visit_count": 999})).fails(400, "");

    let search =
        |query: &str, body: &[u8]| served.send("POST", &format!("api/search?{query}"), &[], body);
    let picture = encode_png(&Image::new(vec![90; 3 * 20 * 50], 20, 50).unwrap()).unwrap();
    search("", b"").fails(400, "who is sought");
    search(&format!("visit={visit}"), &picture).fails(400, "who is sought");
    search("", b"<svg/>").fails(400, "not a JPEG");
    search("", &picture[..picture.len() - 30]).fails(400, "damaged");
    search("box=1,2,3", &picture).fails(400, "LEFT,TOP");
    search("box=NaN,0,9,9", &picture).fails(400, "box");
    search("", b"P6 8000 8000 255 ").fails(413, "50 million pixels");
    let announced =
        served.open("POST", &served.target("api/search"), &["Content-Length: 26214401"]);
    Reply::read(announced).fails(413, "25 MiB");
    assert_eq!(served.get("api/version").json(), version);
}

#[test]
fn the_manual_has_every_route_with_its_parameters_and_no_other() {
    let site = crate::Site::with_people(2);
    site.run("index g a");
    let served = Served::start(&site, "g");
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/api.md"));
    let (manual, mut documented) = (manual.unwrap(), BTreeSet::new());
    let quoted =
        |text: &str| BTreeSet::from_iter(text.split('`').skip(1).step_by(2).map(str::to_owned));
    for row in
        manual.lines().filter(|row| row.starts_with("| `GET ") || row.starts_with("| `POST "))
    {
        let cells = Vec::from_iter(row.split('|'));
        let route = cells[1].trim().trim_matches('`');
        let (method, path) = route.split_once(' ').unwrap();
        documented.insert(route.to_owned());
        // The refusal of an unknown parameter lists the known ones.
        let body = json!({"unknown": 1}).to_string();
        let reply = served.send(
            method,
            &format!("{path}?unknown=1"),
            &["Content-Type: application/json"],
            body.as_bytes(),
        );
        assert!([200, 400].contains(&reply.status), "{route}");
        let refusal = String::from_utf8(reply.body).unwrap();
        let mut known = refusal
            .split_once("unknown field `unknown`")
            .map_or_else(BTreeSet::new, |own| quoted(own.1));
        known.remove("version");
        assert_eq!(quoted(cells[2]), known, "{route}");
    }
    let routes = served.get("api/routes").json();
    assert_eq!(documented, list(&routes).iter().map(|route| text(route).to_owned()).collect());
}
