//! What needs SQL or the file's insides. The suite of all stores is in the root package.

use std::fs;
use std::path::Path;

use reid_core::{Context, ErrorKind, Geometry, Rows, Samples};
use rusqlite::Connection;

use super::writer::KEPT_CHANGES;
use crate::testing::Plain;
use crate::{Changes, Edit, Filter, Record, Search, SqliteStore, Store};

fn put(key: impl ToString, value: f32) -> Edit {
    Edit::Put(Record::new(key.to_string(), [value]))
}

fn create(path: &Path) -> (SqliteStore, Plain) {
    let metric = Plain::new(1, Geometry::SquaredEuclidean);
    (SqliteStore::create(path, metric.space(), b"model").unwrap(), metric)
}

fn write(store: &SqliteStore, metric: &Plain, edits: &[Edit]) -> reid_core::Result<Changes> {
    store.write(metric.space(), edits, &Context::new())
}

fn nearest(store: &SqliteStore, metric: &Plain) -> reid_core::Result<Vec<String>> {
    let query = [Samples::new(Rows::single(&[0.0]))];
    let hits = store.search(metric.space(), &query, &Search::items(3), &Context::new())?;
    Ok(hits[0].iter().map(|hit| hit.key().to_owned()).collect())
}

#[test]
fn a_reader_that_fell_behind_the_list_of_changes_reads_everything_again() {
    let folder = tempfile::tempdir().unwrap();
    let (store, metric) = create(&folder.path().join("g"));
    write(&store, &metric, &[put("gone", 0.0), put("stays", 1.0)]).unwrap();
    assert_eq!(nearest(&store, &metric).unwrap(), ["gone", "stays"]);
    let mut edits = vec![Edit::Remove("gone".into())];
    edits.extend((0..KEPT_CHANGES + 1).map(|_| put("busy", 2.0)));
    write(&store, &metric, &edits).unwrap();
    assert_eq!(nearest(&store, &metric).unwrap(), ["stays", "busy"]);
}

#[test]
fn a_full_disk_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (store, metric) = create(&folder.path().join("g"));
    write(&store, &metric, &[put("first", 0.0)]).unwrap();
    store
        .writer
        .as_ref()
        .unwrap()
        .lock()
        .unwrap()
        .execute_batch("PRAGMA max_page_count = 30")
        .unwrap();
    let mut edits = vec![Edit::Remove("first".into())];
    edits.extend((0..5000).map(|key| put(key, 1.0)));
    let error = write(&store, &metric, &edits).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Storage);
    assert!(std::error::Error::source(&error).unwrap().is::<rusqlite::Error>());
    write(&store, &metric, &[put("second", 1.0)]).unwrap();
    assert_eq!(nearest(&store, &metric).unwrap(), ["first", "second"]);
}

#[test]
fn other_databases_and_later_schemas_are_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let [foreign, later] = ["foreign", "later"].map(|name| folder.path().join(name));
    drop(create(&later));
    for (path, sql, kind) in [
        (&foreign, "PRAGMA journal_mode = WAL; CREATE TABLE items (x)", ErrorKind::Damaged),
        (&later, "PRAGMA user_version = 5", ErrorKind::NewerVersion),
    ] {
        Connection::open(path).unwrap().execute_batch(sql).unwrap();
        let before = fs::read(path).unwrap();
        assert_eq!(SqliteStore::open(path).unwrap_err().kind(), kind);
        assert_eq!(fs::read(path).unwrap(), before);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_damaged_code_is_an_error_until_it_is_removed() {
    let folder = tempfile::tempdir().unwrap();
    let (store, metric) = create(&folder.path().join("g"));
    write(&store, &metric, &[put("a", 0.0), put("b", 1.0)]).unwrap();
    assert_eq!(nearest(&store, &metric).unwrap(), ["a", "b"]);
    let damage = "UPDATE items SET code = x'0000c07f' WHERE key = 'a'";
    store.writer.as_ref().unwrap().lock().unwrap().execute_batch(damage).unwrap();
    assert_eq!(nearest(&store, &metric).unwrap_err().kind(), ErrorKind::Damaged);
    write(&store, &metric, &[Edit::Remove("a".into())]).unwrap();
    assert_eq!(nearest(&store, &metric).unwrap(), ["b"]);
}

#[test]
fn a_log_is_not_replayed_into_a_truncated_file_or_a_new_one() {
    let folder = tempfile::tempdir().unwrap();
    let [path, copy] = ["g", "copy"].map(|name| folder.path().join(name));
    let (store, metric) = create(&path);
    write(&store, &metric, &Vec::from_iter((0..5000).map(|key| put(key, 1.0)))).unwrap();
    store.scrub(&Context::new()).unwrap();
    write(&store, &metric, &[put("in the log", 0.0)]).unwrap();
    let whole = fs::read(&path).unwrap();
    let half = &whole[..whole.len() / 2];
    fs::write(&copy, half).unwrap();
    fs::copy(folder.path().join("g-wal"), folder.path().join("copy-wal")).unwrap();
    assert_eq!(SqliteStore::open(&copy).unwrap_err().kind(), ErrorKind::Damaged);
    assert_eq!(fs::read(&copy).unwrap(), half);

    fs::remove_file(&copy).unwrap();
    assert_eq!(create(&copy).0.count(&Filter::new()).unwrap(), 0);
}

#[test]
fn a_commit_flushes_the_drives_own_cache() {
    let folder = tempfile::tempdir().unwrap();
    let (store, _) = create(&folder.path().join("g"));
    let setting =
        |name| super::rows::number(&store.writer.as_ref().unwrap().lock().unwrap(), name).unwrap();
    assert_eq!([setting("PRAGMA fullfsync"), setting("PRAGMA synchronous")], [1, 2]);
}
