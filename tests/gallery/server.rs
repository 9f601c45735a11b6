//! What only PostgreSQL has. `.ci/postgres` starts a server that suits these tests.

use std::net::TcpListener;

use reid::{ErrorKind, Filter, Gallery, Item, Location, Model, Search};

use crate::support::{Dice, Place, Sql, euclidean, keys, manhattan};

#[test]
fn a_server_that_hangs_up_gives_an_error_without_the_password() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    for url in [
        format!("postgres://me:hunter2@{address}/people"),
        format!("postgresql://{address}/people?user=me&password=hunter2"),
        format!("host=127.0.0.1 port={} password=hunter2", address.port()),
        format!("postgress://me:hunter2@{address}/people"),
    ] {
        let error = Gallery::open(&url).unwrap_err();
        let shown = format!("{error} {error:?} {0} {0:?}", Location::from(&url));
        assert!(!shown.contains("hunter2"), "{shown}");
    }
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn a_gallery_is_found_by_its_name_and_never_shows_its_password() {
    let place = Place::server();
    let url = place.location();
    assert_eq!(Gallery::open(&url).unwrap_err().kind(), ErrorKind::NotFound);
    let gallery = place.create(euclidean(2));
    let exists = Gallery::create(&url, euclidean(2)).unwrap_err();
    let other = Gallery::open_or_create(&url, Model::for_embeddings("other", 2).unwrap());
    assert_eq!(other.as_ref().unwrap_err().kind(), ErrorKind::ModelMismatch);
    let refused = Gallery::open(format!("{url}&password=hunter2")).unwrap_err();
    assert!(refused.to_string().contains("authentication failed"), "{refused}");

    let password = url.split(['@', ':']).nth(2).unwrap();
    let shown = format!("{gallery:?} {exists:?} {other:?} {refused:?}");
    assert!(!shown.contains(password) && !shown.contains("hunter2"), "{shown}");
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn hnsw_works_in_postgres() {
    hnsw_finds_most_hits_and_fills_a_narrow_filter(&Place::server());
}

#[test]
#[cfg_attr(not(citus_cluster), ignore = "set REID_CITUS_URL to a coordinator")]
fn hnsw_works_on_citus() {
    hnsw_finds_most_hits_and_fills_a_narrow_filter(&Place::cluster());
}

fn hnsw_finds_most_hits_and_fills_a_narrow_filter(place: &Place) {
    let gallery = place.create(euclidean(24));
    let mut dice = Dice::new(5);
    let codes = Vec::from_iter((0..3000).map(|_| dice.code(24, 100)));
    let item = |key: usize| Item::new(key.to_string()).with_camera((key % 200).to_string());
    gallery.add_all((0..).map(item).zip(&codes)).unwrap();
    gallery.build_hnsw().unwrap();

    let queries = Vec::from_iter((0..50).map(|_| dice.code(24, 100)));
    let recall = |search: Search, breadth| {
        let exact = gallery.search_all(&queries, search.clone()).unwrap();
        let walked = gallery.search_all(&queries, search.with_hnsw(breadth)).unwrap();
        assert!(walked.iter().all(|hits| hits.len() == 10));
        let found = exact.iter().zip(&walked).flat_map(|(a, b)| a.iter().filter(|h| b.contains(h)));
        found.count() as f64 / 500.0
    };
    assert!(recall(Search::items(10), 100) >= 0.95);
    assert!(recall(Search::items(10), 10) < 1.0, "the index was not used");
    assert!(recall(Search::items(10).with_filter(Filter::new().with_camera("7")), 10) >= 0.9);
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn codes_beyond_the_limits_of_pgvector_are_still_searched() {
    let models = [euclidean(2001), euclidean(4001), euclidean(16_001), manhattan(8)];
    for (model, has_index) in models.into_iter().zip([true, false, false, false]) {
        let (place, dim) = (Place::server(), model.code_dim());
        let gallery = place.create(model);
        gallery.add_all([("far", &vec![3.0; dim]), ("near", &vec![1.0; dim])]).unwrap();
        let refusal = gallery.build_hnsw().err().map(|error| error.kind());
        assert_eq!(refusal, (!has_index).then_some(ErrorKind::Unsupported));
        let hits = gallery.search(&vec![0.0; dim], Search::items(1).with_hnsw(10)).unwrap();
        assert_eq!((hits[0].key(), hits[0].distance()), ("near", dim as f32));
    }
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn half_precision_has_its_limit_in_postgres() {
    large_numbers_are_refused_only_by_the_index(&Place::server());
}

#[test]
#[cfg_attr(not(citus_cluster), ignore = "set REID_CITUS_URL to a coordinator")]
fn half_precision_has_its_limit_on_citus() {
    large_numbers_are_refused_only_by_the_index(&Place::cluster());
}

fn large_numbers_are_refused_only_by_the_index(place: &Place) {
    let (gallery, small, large) =
        (place.create(euclidean(2001)), vec![1.0; 2001], vec![70_000.0; 2001]);
    gallery.add_all([("small", &small), ("large", &large)]).unwrap();
    assert_eq!(gallery.build_hnsw().unwrap_err().kind(), ErrorKind::LimitExceeded);
    let gallery =
        Gallery::create(place.location().replace("=test_", "=half_"), euclidean(2001)).unwrap();
    gallery.add("small", &small).and(gallery.build_hnsw()).unwrap();
    let refusal = gallery.add("large", &large).unwrap_err().to_string();
    assert!(refusal.contains("\"large\"") && refusal.contains("half precision"), "{refusal}");
    assert_eq!(gallery.search(&large, Search::items(1).with_hnsw(10)).unwrap()[0].key(), "small");
}

#[test]
#[ignore = "writes 1.1 GB to the server of REID_POSTGRES_URL"]
fn a_batch_over_a_gigabyte_is_written_whole() {
    let place = Place::server();
    let code = Dice::new(1).code(1 << 20, 1 << 20);
    let gallery = place.create(euclidean(code.len()));
    assert_eq!(gallery.add_all((0..270).map(|key| (key.to_string(), &code))).unwrap().added(), 270);
    assert!(gallery.get("269").unwrap().unwrap().code() == code);
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn a_handle_refuses_a_gallery_that_was_made_anew_with_another_model() {
    let place = Place::server();
    let (stale, mut sql) = (place.create(euclidean(2)), Sql::at(&place.location()));
    sql.run(&format!("DROP SCHEMA {} CASCADE", sql.schema));
    assert_eq!(stale.len().unwrap_err().kind(), ErrorKind::NotFound);
    let new = place.create(Model::for_embeddings("another network", 2).unwrap());
    new.add("theirs", &[0.0, 0.0]).unwrap();
    assert_eq!(stale.add("ours", &[0.0, 0.0]).unwrap_err().kind(), ErrorKind::ModelMismatch);
    assert_eq!(stale.search(&[0.0, 0.0], 1).unwrap_err().kind(), ErrorKind::ModelMismatch);
    assert_eq!(keys(&new), ["theirs"]);
}
