//! What only PostgreSQL has. `.ci/postgres` starts a server that suits these tests.

use std::env;
use std::net::TcpListener;
use std::process::Command;
use std::sync::PoisonError;

use reid::{ErrorKind, Filter, Gallery, Item, Location, Model, Search};

use crate::support::{Dice, Place, SERVER, euclidean, fresh_url, keys, manhattan};

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("set {name}, or source .ci/postgres"))
}

#[test]
fn a_server_that_hangs_up_gives_an_error_without_the_password() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    for url in [
        format!("postgres://me:hunter2@{address}/people"),
        format!("postgresql://{address}/people?user=me&password=hunter2"),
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
fn tls_checks_who_signed_the_certificate() {
    let place = Place::server();
    drop(place.create(euclidean(2)));
    let open = |settings: &str| Gallery::open(format!("{}&{settings}", place.location()));
    open("sslmode=require").unwrap();
    open(&format!("sslmode=verify-full&sslrootcert={}", setting("REID_POSTGRES_CA"))).unwrap();
    let untrusted = open("sslmode=verify-full").unwrap_err().to_string();
    assert!(untrusted.contains("certificate"), "{untrusted}");
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn a_gallery_survives_a_restart_of_the_server() {
    let _alone = SERVER.write().unwrap_or_else(PoisonError::into_inner);
    let gallery = Gallery::create(fresh_url(), euclidean(1)).unwrap();
    gallery.add("before", &[0.0]).unwrap();
    assert!(Command::new(setting("REID_POSTGRES_RESTART")).status().unwrap().success());
    gallery.add("after", &[1.0]).unwrap();
    assert_eq!(keys(&gallery), ["after", "before"]);
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn hnsw_finds_most_hits_and_fills_a_narrow_filter() {
    let place = Place::server();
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
