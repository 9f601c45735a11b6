use std::fs;
use std::path::Path;
use std::sync::Mutex;

use reid::{Filter, Gallery};
use serde_json::{Value, json};

use crate::{assert_same, crops, fixture, stored_answer};

/// The name of the gallery, and so of the schema, in the PostgreSQL dump.
pub(crate) const DUMPED_GALLERY: &str = "release_1";

/// Every item, and the search and the threshold for the first crop.
pub(crate) fn answer(gallery: &Gallery) -> Value {
    let items = gallery.items(&Filter::new()).unwrap().into_iter().map(|item| {
        let seconds = item.time().map(|time| time.micros() / 1_000_000);
        json!([item.key(), item.person(), item.camera(), seconds])
    });
    let query = &crops()[0];
    let hits = gallery.search(query.view(), 10).unwrap();
    let hits = hits.iter().map(|hit| json!([hit.key(), hit.distance()]));
    let threshold = gallery.identify(query.view(), 0.1).unwrap().threshold();
    json!([Vec::from_iter(items), Vec::from_iter(hits), threshold])
}

fn assert_whole(gallery: &Gallery) {
    assert_same(&answer(gallery), &stored_answer("gallery"), "gallery");
    let crops = crops();
    assert_eq!(gallery.get("1.png").unwrap().unwrap().crop().unwrap().rgb(), crops[1].rgb());

    gallery.add("new", crops[0].view()).unwrap();
    assert_eq!(gallery.search(crops[0].view(), 1).unwrap()[0].key(), "new");
}

#[test]
fn the_stored_sqlite_gallery_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("gallery.reid");
    fs::copy(fixture("gallery.reid"), &copy).unwrap();
    assert_whole(&Gallery::open(&copy).unwrap());
}

pub(crate) fn url_of(gallery: &str) -> String {
    let server = std::env::var("REID_POSTGRES_URL").unwrap();
    format!("{server}{}gallery={gallery}", if server.contains('?') { '&' } else { '?' })
}

/// Runs a dump of the gallery `name`.
pub(crate) fn restore(name: &str, dump: &Path) {
    // Two transactions cannot create the extension at once.
    static TURN: Mutex<()> = Mutex::new(());
    let (_turn, server) = (TURN.lock(), std::env::var("REID_POSTGRES_URL").unwrap());
    let mut client = postgres::Client::connect(&server, postgres::NoTls).unwrap();
    client.batch_execute("CREATE EXTENSION IF NOT EXISTS vector").unwrap();
    client.batch_execute(&format!("DROP SCHEMA IF EXISTS {name} CASCADE")).unwrap();
    client.batch_execute(&fs::read_to_string(dump).unwrap()).unwrap();
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server with pgvector")]
fn the_stored_postgres_dump_is_whole() {
    restore(DUMPED_GALLERY, &fixture("gallery.sql"));
    assert_whole(&Gallery::open(url_of(DUMPED_GALLERY)).unwrap());
}
