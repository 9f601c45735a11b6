//! Moving a gallery to another model, and changing the codes of one camera.

use reid::features::Dense;
use reid::metric::Euclidean;
use reid::{Batch, Context, ErrorKind, Filter, Gallery, Item, Pipeline, Record, Visit};
use reid_gallery::{CodeSpace, PostgresStore, Recoding, SqliteStore, Store};

use crate::support::{Dice, Place, by_color, euclidean, second};

on_every_store!(all_but_the_codes_survive_a_migration, the_same_model_needs_no_crops);

fn all_but_the_codes_survive_a_migration(place: &Place) {
    let old = Gallery::in_memory(by_color()).unwrap().with_crops(true);
    let (mut dice, cx, all) = (Dice::new(9), Context::new(), Filter::new());
    for number in 0..5 {
        let item = Item::new(format!("key {number}")).with_person(number.to_string());
        old.add(item.with_camera("door").with_track("7").with_time(second(number)), &dice.crop())
            .unwrap();
    }
    old.clone().with_crops(false).add("bare", &dice.crop()).unwrap();
    let visit = Visit::new("passer-by", "door", "8", second(0), second(1));
    let batch = Batch::new().add_visit(visit).merge("passer-by", "5").merge("0", "1");
    old.write(batch.raise_counter("people", 5)).unwrap();

    let new = place.create(Pipeline::new(Dense::new(), Euclidean::new()).untrained().unwrap());
    let migration = old.migrate(&new, &cx).unwrap();
    assert_eq!((migration.moved(), migration.without_crop()), (5, &["bare".to_owned()][..]));
    assert_eq!(new.items(&all).unwrap(), old.items(&all.clone().without_key("bare")).unwrap());
    assert_eq!(new.visits(&all).unwrap(), old.visits(&all).unwrap());
    assert_eq!(new.former_names().unwrap(), old.former_names().unwrap());
    assert_eq!(new.counter("people").unwrap(), Some(5));
    let crop = old.get("key 3").unwrap().unwrap().into_crop().unwrap();
    let hit = &new.search(&crop, 1).unwrap()[0];
    assert!(hit.key() == "key 3" && hit.distance() < 1e-6, "{hit:?}");

    old.add("key 3", &dice.crop()).unwrap();
    let again = old.migrate(&new, &cx).unwrap();
    assert_eq!((again.moved(), again.already_moved()), (1, 4));
}

fn the_same_model_needs_no_crops(place: &Place) {
    let (old, new) = (Gallery::in_memory(euclidean(2)).unwrap(), place.create(euclidean(2)));
    old.add_all([("a", &[1.0, 2.0]), ("b", &[3.0, 4.0])]).unwrap();
    assert_eq!(old.migrate(&new, &Context::new()).unwrap().moved(), 2);
    assert_eq!(new.records(&Filter::new()).unwrap(), old.records(&Filter::new()).unwrap());
}

#[test]
fn a_camera_is_recoded_at_once_in_sqlite() {
    recode(&Place::file(), |path| Box::new(SqliteStore::open(path).unwrap()));
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn a_camera_is_recoded_at_once_in_postgres() {
    recode(&Place::server(), |url| Box::new(PostgresStore::open(url).unwrap()));
}

#[test]
#[cfg_attr(not(citus_cluster), ignore = "set REID_CITUS_URL to a coordinator")]
fn a_camera_is_recoded_at_once_on_citus() {
    recode(&Place::cluster(), |url| Box::new(PostgresStore::open(url).unwrap()));
}

fn recode(place: &Place, open: fn(&str) -> Box<dyn Store>) {
    let gallery = place.create(euclidean(1));
    let item = |key: &str| Item::new(key).with_camera(&key[..4]);
    gallery.add_all(["door 1", "door 2", "gate 1"].map(|key| (item(key), &[1.0]))).unwrap();
    let (store, model) = (open(&place.location()), gallery.model());
    let (space, bytes) =
        (CodeSpace::new(store.fingerprint(), model.metric()), model.to_bytes().unwrap());
    let codes = |gallery: &Gallery| {
        Vec::from_iter(gallery.records(&Filter::new()).unwrap().iter().map(|r| r.code()[0]))
    };

    let mut recoding = Recoding::of(["door"]);
    recoding.insert(&Record::new("door 1", [1.0]), [5.0]);
    recoding.insert(&Record::new("door 2", [0.5]), [6.0]);
    let old = store.model().unwrap();
    assert_eq!(store.replace_model(space, &old, &bytes, &recoding).unwrap().unwrap(), ["door 2"]);
    assert_eq!(codes(&gallery), [1.0; 3]);

    recoding.insert(&Record::new("door 2", [1.0]), [6.0]);
    assert_eq!(store.replace_model(space, b"an earlier model", b"lost", &recoding).unwrap(), None);
    assert_eq!((&store.model().unwrap(), codes(&gallery)), (&old, vec![1.0; 3]));
    assert_eq!(store.replace_model(space, &old, &bytes, &recoding).unwrap(), Some(Vec::new()));
    assert_eq!(gallery.add(item("door 3"), &[1.0]).unwrap_err().kind(), ErrorKind::ModelMismatch);
    assert_eq!(gallery.search(&[0.0], 1).unwrap_err().kind(), ErrorKind::ModelMismatch);
    let reopened = place.reopen(&gallery);
    assert_eq!(codes(&reopened), [5.0, 6.0, 1.0]);
    assert_eq!(reopened.search(&[6.0], 1).unwrap()[0].key(), "door 2");
    assert!(reopened.check(&Context::new()).unwrap().is_empty());
}
