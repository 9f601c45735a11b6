//! Galleries of older schemas. `tests/compatibility` holds their answers.

use std::fs;

use reid::{Batch, Context, Filter, Gallery, Item, Visit};

use crate::support::{Place, Sql, contents, euclidean, fixture, fresh_name, second};

/// Puts the stored gallery of version 1 at `place`, with `copies` more of its item that has a crop.
pub(crate) fn restore_version_1(place: &Place, copies: usize) {
    let more = format!(
        "WITH RECURSIVE more (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM more WHERE n < {copies})"
    );
    if let Place::Server { url, .. } = place {
        let mut sql = Sql::at(url);
        if sql.texts("SELECT 1 FROM pg_extension WHERE extname = 'vector'").is_empty() {
            // Creating a gallery installs pgvector, and takes turns at it with the other tests.
            drop(Gallery::create(url.replace(&sql.schema, &fresh_name()), euclidean(1)).unwrap());
        }
        sql.run(
            &fs::read_to_string(fixture("gallery.sql")).unwrap().replace("release_1", &sql.schema),
        );
        return Sql::at(url).run(&format!(
            "{more} INSERT INTO items (key, code, crop) SELECT 'copy ' || n, code, crop FROM more, items WHERE id = 1;
             UPDATE gallery SET items = items + {copies}"
        ));
    }
    fs::copy(fixture("gallery.reid"), place.location()).unwrap();
    let sql = format!(
        "{more} INSERT INTO items (key, code) SELECT 'copy ' || n, code FROM more, items WHERE key = '1.png';
         INSERT INTO crops SELECT id, (SELECT pixels FROM crops LIMIT 1) FROM items WHERE key LIKE 'copy %'"
    );
    rusqlite::Connection::open(place.location()).unwrap().execute_batch(&sql).unwrap();
}

fn use_all_tables(gallery: &Gallery) {
    let crop = gallery.get("1.png").unwrap().unwrap().into_crop().unwrap();
    let visit = Visit::new("007", "door", "4", second(0), second(1));
    let batch = Batch::new().add(Item::new("new").with_track("4"), &crop).add_visit(visit);
    gallery
        .write(batch.raise_counter("people", 7).set_group("007", Some("staff")).merge("007", "Zoë"))
        .unwrap();
    assert_eq!(gallery.groups().unwrap()["Zoë"], "staff");
    assert_eq!(gallery.get("new").unwrap().unwrap().item().track(), Some("4"));
    assert!(gallery.check(&Context::new()).unwrap().is_empty());
    let erased = gallery.remove_person("007").unwrap();
    assert_eq!((erased.removed(), erased.removed_visits()), (3, 1));
}

#[test]
fn reading_and_a_failed_write_leave_an_old_file_as_it_is() {
    for (name, version) in [("gallery.reid", 1), ("../v2/gallery.reid", 2)] {
        let (place, elsewhere, cx) = (Place::file(), Place::file(), Context::new());
        fs::copy(fixture(name), place.location()).unwrap();
        let before = contents(place.folder());
        let gallery = Gallery::open(place.location()).unwrap();
        assert_eq!(gallery.search_key("1.png", 2).unwrap().len(), 2);
        assert!(gallery.check(&cx).unwrap().is_empty() && gallery.groups().unwrap().is_empty());
        assert_eq!((gallery.retention().unwrap(), gallery.videos().unwrap()), (None, vec![]));
        gallery.backup(elsewhere.location(), &cx).unwrap();
        gallery.remove("").unwrap_err();
        drop(gallery);
        assert!(contents(place.folder()) == before, "{name}");
        let copy = rusqlite::Connection::open(elsewhere.location()).unwrap();
        assert_eq!(copy.query_one("PRAGMA user_version", [], |row| row.get(0)), Ok(version));
    }
}

#[test]
fn an_upgraded_file_has_all_that_a_new_one_has() {
    let place = Place::file();
    restore_version_1(&place, 1);
    use_all_tables(&Gallery::open(place.location()).unwrap());
    let file = rusqlite::Connection::open(place.location()).unwrap();
    let sql = "SELECT user_version, substr(pixels, 2, 3), key, person, camera, time, code
               FROM pragma_user_version, items JOIN crops ON item = id";
    let found: (i64, Vec<u8>) =
        file.query_one(sql, [], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
    assert_eq!(found, (4, b"PNG".into()));
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn only_the_owner_upgrades_a_schema_and_the_others_keep_their_rights() {
    let place = Place::server();
    restore_version_1(&place, 1);
    let (mut sql, role) = (Sql::at(&place.location()), fresh_name());
    sql.run(&format!(
        "CREATE ROLE {role} LOGIN PASSWORD 'x'; GRANT USAGE ON SCHEMA {0} TO {role};
         GRANT ALL ON ALL TABLES IN SCHEMA {0} TO {role}; ANALYZE items",
        sql.schema
    ));
    let guest = Gallery::open(format!("{}&user={role}&password=x", place.location())).unwrap();
    assert_eq!(guest.search_key("1.png", 10).unwrap().len(), 5);
    assert_eq!(guest.visits(&Filter::new()).unwrap(), []);
    assert!(guest.remove("1.png").unwrap_err().to_string().contains("owner"));
    let sampled = format!(
        "SELECT attname FROM pg_stats WHERE schemaname = '{}' AND attname IN ('key', 'person')",
        sql.schema
    );
    assert_eq!(sql.texts(&sampled).len(), 2);

    let owner = Gallery::open(place.location()).unwrap();
    assert_eq!(
        (owner.len().unwrap(), sql.texts("SELECT version FROM gallery")),
        (6, vec!["1".into()])
    );
    owner.write(Batch::new()).unwrap();
    assert!(Gallery::open(place.location()).unwrap().warnings().is_empty());
    assert_eq!(sql.texts("SELECT version FROM gallery"), ["4"]);
    assert!(sql.texts(&sampled).is_empty());
    use_all_tables(&guest);
}
