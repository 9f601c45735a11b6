//! Starting and stopping.

use std::fs;

use super::http::{Reply, Served};
use crate::{Site, assert_has};

fn with_gallery() -> Site {
    let site = Site::with_people(2);
    site.run("index g a");
    site
}

#[test]
fn a_wrong_site_or_a_busy_port_is_named() {
    let site = with_gallery();
    site.fails(1, "serve absent --port 0", &["absent"]);
    site.fails(1, "serve a --port 0", &["visits.csv"]);
    site.fails(2, "serve g --port 70000", &["--port"]);
    let served = Served::start(&site, "g");
    site.fails(
        1,
        &format!("serve g --port {}", served.port),
        &[&format!("port {} is busy", served.port)],
    );
    assert!(!site.path("absent").exists());
    assert_has(&site.run("serve --help").out, &["Examples:", "  reid serve"]);
}

#[test]
#[cfg(unix)]
fn ctrl_c_ends_it_despite_a_stalled_client_and_no_temporary_folder_stays() {
    use std::os::unix::fs::PermissionsExt;

    let site = with_gallery();
    let folders =
        || Vec::from_iter(fs::read_dir(site.path("tmp")).unwrap().map(|own| own.unwrap().path()));
    let [killed, mut first] = [0, 1].map(|_| Served::start(&site, "g"));
    assert_eq!(folders().len(), 2);
    assert_eq!(folders()[0].metadata().unwrap().permissions().mode() & 0o777, 0o700);
    drop(killed);
    let mut second = Served::start(&site, "g");
    assert_eq!(folders().len(), 2);
    Reply::read(second.open("GET", &first.target("api/site"), &[])).fails(403, "whole address");

    let _stalled = first.open("POST", &first.target("api/search"), &["Content-Length: 9"]);
    first.get("api/site").json();
    first.interrupt();
    second.interrupt();
    assert!(folders().is_empty());
}
