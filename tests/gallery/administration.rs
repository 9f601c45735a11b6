//! Extensions, replication and statistics, as PostgreSQL's administrators meet them.

use reid::{Batch, ErrorKind, Gallery, Item, Search, Visit};

use crate::support::{Place, Sql, euclidean, fresh_name, keys, second};

/// The URL of a new database, which lacks only the gallery's name.
pub(crate) fn new_database(place: &Place) -> String {
    let (url, name) = (place.location(), fresh_name());
    Sql::at(&url).run(&format!("CREATE DATABASE {name}"));
    format!("{}dbname={name}&gallery=", url.split_once("gallery=").unwrap().0)
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn dropping_a_gallery_spares_the_others() {
    let place = Place::server();
    // The role's own schema comes first on the search path, and `public` comes next.
    for first in ["reid", "public"] {
        let database = new_database(&place);
        let mut sql = Sql::at(&format!("{database}{first}"));
        sql.run(&format!("CREATE SCHEMA IF NOT EXISTS {first}"));
        drop(Gallery::create(format!("{database}{first}"), euclidean(1)).unwrap());
        let other = Gallery::create(format!("{database}other"), euclidean(1)).unwrap();
        other.add("kept", &[1.0]).and(other.build_hnsw()).unwrap();
        sql.run(&format!("DROP SCHEMA {first} CASCADE"));
        assert_eq!(other.search(&[0.0], Search::items(1).with_hnsw(10)).unwrap()[0].key(), "kept");
        assert!(other.warnings().is_empty());
    }
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn an_extension_inside_a_gallery_works_with_a_warning_that_mends_it() {
    let place = Place::server();
    let database = new_database(&place);
    let mut sql = Sql::at(&format!("{database}lobby"));
    sql.run("CREATE SCHEMA lobby; CREATE EXTENSION vector SCHEMA lobby");
    drop(Gallery::create(format!("{database}lobby"), euclidean(1)).unwrap());
    let other = Gallery::create(format!("{database}other"), euclidean(1)).unwrap();
    other.add("kept", &[1.0]).unwrap();
    let [warning] = other.warnings() else { panic!("{:?}", other.warnings()) };
    sql.run(warning.rsplit('`').nth(1).unwrap());
    sql.run("DROP SCHEMA lobby CASCADE");
    assert_eq!(other.search(&[0.0], 1).unwrap()[0].key(), "kept");
    assert!(Gallery::open(format!("{database}other")).unwrap().warnings().is_empty());
}

/// Adds to, changes and removes from every table.
fn churn(gallery: &mut Gallery, sql: &mut Sql) {
    let mut batch = Batch::new().raise_counter("people", 1).raise_counter("people", 2);
    for number in 0..40 {
        let (person, track) =
            (["secret alias", "Bob"][number % 2], format!("secret track {}", number % 2));
        let item = Item::new(format!("secret key {number}")).with_person(person).with_track(&track);
        let visit = Visit::new(person, "door", track, second(number), second(number));
        batch = batch.add(item.with_camera("door"), &[7777.0]).add_visit(visit);
    }
    gallery.write(batch.merge("secret alias", "Ada secret")).unwrap();
    gallery.set_model(euclidean(1)).unwrap();
    sql.run("ANALYZE items, visits, former_names");
    assert_eq!(gallery.remove_person("secret alias").unwrap().removed(), 20);
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn every_table_can_be_changed_under_logical_replication() {
    let place = Place::server();
    let (mut gallery, mut sql) = (place.create(euclidean(1)), Sql::at(&place.location()));
    sql.run(&format!("CREATE PUBLICATION {0} FOR TABLES IN SCHEMA {0}", sql.schema));
    churn(&mut gallery, &mut sql);
    assert_eq!(keys(&gallery).len(), 20);
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn the_planners_statistics_hold_no_name() {
    let place = Place::server();
    let (mut gallery, mut sql) = (place.create(euclidean(1)), Sql::at(&place.location()));
    churn(&mut gallery, &mut sql);
    let samples = "SELECT concat(most_common_vals, histogram_bounds) FROM pg_stats WHERE schemaname = current_schema";
    let samples = sql.texts(samples).concat();
    assert!(
        samples.contains("door") && !samples.contains("secret") && !samples.contains("7777"),
        "{samples}"
    );
}

#[test]
#[cfg_attr(not(citus_cluster), ignore = "set REID_CITUS_URL to a coordinator")]
fn the_statistics_of_the_workers_hold_no_name() {
    let place = Place::cluster();
    let (mut gallery, mut sql) = (place.create(euclidean(1)), Sql::at(&place.location()));
    churn(&mut gallery, &mut sql);
    let samples = sql.texts(
        "SELECT result FROM run_command_on_shards('items', $$
             SELECT string_agg(concat(stavalues1, stavalues2), '') FROM pg_statistic
             WHERE starelid = '%s'::regclass $$)",
    );
    let samples = samples.concat();
    assert!(samples.contains("door") && !samples.contains("secret"), "{samples}");
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn shards_are_refused_where_there_is_no_cluster() {
    let place = Place::server();
    let spread = format!("{}&shards=4", place.location());
    assert!(Gallery::create(&spread, euclidean(1)).unwrap_err().to_string().contains("Citus"));
    drop(place.create(euclidean(1)));
    assert_eq!(Gallery::open(&spread).unwrap_err().kind(), ErrorKind::Unsupported);
}
