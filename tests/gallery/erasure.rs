//! Removing a person, and all traces of them.

use std::fs;
use std::time::Duration;

use reid::metric::{BandedXqda, NullSpace, QuerySpecificEiml};
use reid::{
    Batch, CancelToken, Context, ErrorKind, Filter, Gallery, Item, Label, Labels, Matrix,
    MetricLearner, Pipeline, State, Visit,
};

use crate::copies::{self, copy, told};
use crate::support::{Dice, Place, Sql, by_color, euclidean, is_on_disk, keys, second};

on_every_store!(
    a_former_name_erases_its_person,
    a_former_name_leaves_with_the_last_visit,
    copies_of_a_track_under_other_numbers_go_too
);

fn a_former_name_erases_its_person(place: &Place) {
    let gallery = place.create(euclidean(1));
    let people = ["visitor 7", "visitor 9", "Ann", "Bob"];
    gallery.add_all(people.map(|name| (Item::new(name).with_person(name), &[0.0]))).unwrap();
    gallery.merge("visitor 7", "visitor 9").unwrap();
    gallery.merge("visitor 9", "Ann").unwrap();
    assert_eq!(place.reopen(&gallery).remove_person("visitor 7").unwrap().removed(), 3);
    assert_eq!(keys(&gallery), ["Bob"]);
    assert_eq!(gallery.former_names().unwrap(), []);
}

fn a_former_name_leaves_with_the_last_visit(place: &Place) {
    let gallery = place.create(euclidean(1));
    let visit = Visit::new("visitor 7", "door", "1", second(0), second(9));
    let item = Item::new("view").with_person("Ann");
    gallery
        .write(Batch::new().add_visit(visit).add(item, &[0.0]).merge("visitor 7", "Ann"))
        .unwrap();
    gallery.remove("view").unwrap();
    assert_eq!(gallery.former_names().unwrap(), [("visitor 7".into(), "Ann".into())]);
    gallery.expire(second(10)).unwrap();
    assert_eq!(gallery.former_names().unwrap(), []);
}

/// As release 0.2 left a gallery after linking twice: the visits under the second run's numbers, and
/// the views under both. The second run chose other views of track 2.
fn copies_of_a_track_under_other_numbers_go_too(place: &Place) {
    let gallery = place.create(euclidean(1));
    let view = |person: &str, track: &str, time: usize| {
        let item = Item::new(format!("{person}/{track}/{time}")).with_person(person);
        item.with_camera("door").with_track(track).with_time(second(time))
    };
    for erased in ["1", "3"] {
        let views = [("1", "1", 2), ("3", "1", 2), ("1", "2", 6), ("3", "2", 7)];
        let others = [("2", "2", 11), ("4", "2", 11), ("5", "1", 500)];
        let views = views.into_iter().chain(others).map(|own| (view(own.0, own.1, own.2), &[0.0]));
        gallery.add_all(views).unwrap();
        let visits = [("3", "1", 0, 4), ("3", "2", 5, 9), ("4", "2", 10, 12)];
        let visits =
            visits.map(|own| Visit::new(own.0, "door", own.1, second(own.2), second(own.3)));
        gallery.write(visits.iter().cloned().fold(Batch::new(), Batch::add_visit)).unwrap();

        gallery.remove_person(erased).unwrap();
        assert_eq!(keys(&gallery), ["2/2/11", "4/2/11", "5/1/500"]);
        assert_eq!(gallery.visits(&Filter::new()).unwrap(), visits[2..]);
    }
}

fn tensor(state: &State, name: &str) -> Option<Matrix> {
    let inner = || state.children().iter().find_map(|child| tensor(child, name));
    state.tensor(name).ok().cloned().or_else(inner)
}

fn held_by(gallery: &Gallery, name: &str) -> Option<Matrix> {
    tensor(&gallery.model().metric().to_state().unwrap(), name)
}

/// A gallery of four views of each of 40 people, one a second, whose model has learned those views.
fn of_training_people(place: &Place, learner: impl MetricLearner) -> (Gallery, Matrix) {
    let mut dice = Dice::new(5);
    let people = Vec::from_iter((0..40).map(|_| dice.code(48, 20)));
    let rows = (0..160).flat_map(|row| {
        Vec::from_iter(people[row / 4].iter().zip(dice.code(48, 3)).map(|(own, noise)| own + noise))
    });
    let rows = Matrix::new(rows.collect(), 48).unwrap();
    let labels = Labels::from_iter((0..160).map(|row| Label::new((row / 4).to_string())));
    let gallery =
        place.create(Pipeline::for_embeddings(learner).train_embeddings(&rows, &labels).unwrap());
    let item = |row: usize| Item::new(row.to_string()).with_person((row / 4).to_string());
    gallery.add_all((0..160).map(|row| item(row).with_time(second(row))).zip(rows.iter())).unwrap();
    (gallery, rows)
}

/// Those of `rows` whose first numbers are in the files of `place`.
fn rows_on_disk(place: &Place, rows: &Matrix) -> Vec<usize> {
    let bytes = |row: &[f32]| Vec::from_iter(row[..4].iter().flat_map(|own| own.to_le_bytes()));
    (0..rows.nrows()).filter(|&row| is_on_disk(place.folder(), &bytes(rows.row(row)))).collect()
}

#[test]
fn the_stored_model_loses_the_row_of_a_training_person() {
    let place = Place::file();
    let (mut gallery, rows) = of_training_people(&place, BandedXqda::new().with_cohort(true));
    let (model, copy) = (gallery.model().clone(), Place::file());
    let trained = held_by(&gallery, "people").unwrap();
    let before = rows_on_disk(&place, &trained);
    assert!(before.len() > 35 && before.contains(&7));
    gallery.remove_person("7").unwrap();
    assert!(!rows_on_disk(&place, &trained).contains(&7));
    // Neither storing nor copying the model that this handle still has must bring the row back.
    gallery.set_model(model.clone()).unwrap();
    gallery.migrate(&copy.create(model), &Context::new()).unwrap();
    assert!(!rows_on_disk(&copy, &trained).contains(&7));
    let others = trained.view().select(&Vec::from_iter((0..40).filter(|&row| row != 7)));
    for reopened in [&place, &copy].map(|own| Gallery::open(own.location()).unwrap()) {
        assert_eq!(held_by(&reopened, "people").unwrap(), others);
        assert_eq!(reopened.search(rows.row(0), 1).unwrap()[0].key(), "0");
    }
}

#[test]
fn the_stored_model_loses_the_training_images_of_a_person() {
    let (kernel, per_query) = (Place::file(), Place::file());
    for (place, (mut gallery, rows), name, rows_left) in [
        (&kernel, of_training_people(&kernel, NullSpace::new()), "anchors", Some(156)),
        (&per_query, of_training_people(&per_query, QuerySpecificEiml::new()), "rows", None),
    ] {
        let theirs = held_by(&gallery, name).unwrap().view().slice(28..32).to_matrix();
        assert!(rows_on_disk(place, &theirs).len() >= 3);
        gallery.remove_person("7").unwrap();
        gallery.set_model(gallery.model().clone()).unwrap();
        assert_eq!(rows_on_disk(place, &theirs), [0; 0]);

        let reopened = Gallery::open(place.location()).unwrap();
        assert_eq!(held_by(&reopened, name).map(|own| own.nrows()), rows_left);
        for person in [0, 6, 8, 39] {
            let hits = reopened.search(rows.row(4 * person), 4).unwrap();
            assert!(hits.iter().all(|hit| hit.person() == Some(&person.to_string())), "{hits:?}");
        }
    }
}

#[test]
fn the_first_expiry_takes_everybody_out_of_the_stored_model() {
    let place = Place::file();
    let (gallery, rows) = of_training_people(&place, BandedXqda::new().with_cohort(true));
    let trained = held_by(&gallery, "people").unwrap();
    gallery.set_retention(Some(Duration::from_secs(1000))).unwrap();
    assert!(rows_on_disk(&place, &trained).len() > 35);
    gallery.set_retention(Some(Duration::from_secs(100))).unwrap();
    assert_eq!(rows_on_disk(&place, &trained), [0; 0]);

    // Codes from before and after still compare.
    let reopened = Gallery::open(place.location()).unwrap();
    reopened.add(Item::new("new").with_person("0").with_time(second(160)), rows.row(0)).unwrap();
    for person in [0, 20, 39] {
        let hits = reopened.search(rows.row(4 * person + 1), 1).unwrap();
        assert_eq!(hits[0].person(), Some(&*person.to_string()));
    }
}

#[test]
fn each_expiry_takes_its_people_out_of_a_null_space() {
    let place = Place::file();
    let (gallery, rows) = of_training_people(&place, NullSpace::new());
    let reopened = || Gallery::open(place.location()).unwrap();
    let rows_held = || held_by(&reopened(), "anchors").unwrap().nrows();
    let earliest = held_by(&gallery, "anchors").unwrap().view().slice(0..8).to_matrix();
    assert!(rows_on_disk(&place, &earliest).len() >= 6);
    gallery.expire(second(8)).unwrap();
    assert_eq!(rows_held(), 152);
    gallery.set_retention(Some(Duration::from_secs(143))).unwrap();
    assert_eq!((rows_held(), rows_on_disk(&place, &earliest)), (144, vec![]));

    // The first of these expires in the write that adds it, and the second ends person 4's time.
    let items = [("old", 0, 120), ("new", 163, 156)];
    let items = items.map(|own| (Item::new(own.0).with_time(second(own.1)), rows.row(own.2)));
    gallery.add_all(items).unwrap();
    assert_eq!(rows_held(), 136);
    for person in [5, 20, 38] {
        let hits = reopened().search(rows.row(4 * person), 4).unwrap();
        assert!(hits.iter().all(|hit| hit.person() == Some(&person.to_string())), "{hits:?}");
    }
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn removing_a_person_leaves_no_trace_in_the_files_of_tables() {
    let place = Place::server();
    // An open transaction in the same database would keep the rows alive.
    let url = crate::administration::new_database(&place) + "lobby";
    let (gallery, mut sql) = (Gallery::create(&url, euclidean(1)).unwrap(), Sql::at(&url));
    gallery.enroll("Ada Secret", Some("staff"), [&[0.0]]).unwrap();
    gallery
        .write(Batch::new().add_visit(Visit::new("Ada Secret", "door", "1", second(0), second(1))))
        .unwrap();
    let mut files_with_traces = || {
        sql.run("CHECKPOINT");
        sql.texts(
            "SELECT relname FROM pg_class WHERE relnamespace = 'lobby'::regnamespace
             AND position('Ada Secret'::bytea IN pg_read_binary_file(pg_relation_filepath(oid))) > 0",
        )
    };
    assert!(files_with_traces().len() >= 3);
    gallery.remove_person("Ada Secret").unwrap();
    assert_eq!(files_with_traces(), [""; 0]);
}

#[test]
fn removing_a_person_leaves_no_trace_on_disk() {
    let place = Place::file();
    let (gallery, mut dice) = (place.create(by_color()).with_crops(true), Dice::new(3));
    let mut traces =
        Vec::from(["Ada Secret", "secret-key", "secret-alias", "secret-track"].map(Vec::from));
    let insides = rusqlite::Connection::open(place.location()).unwrap();
    for number in 0..30 {
        if number % 3 > 0 {
            gallery.add(Item::new(number.to_string()).with_person("Bob"), &dice.crop()).unwrap();
            continue;
        }
        // Keys repeat, so some traces are of versions that were replaced.
        let key = format!("secret-key {}", number % 4);
        gallery.add(Item::new(&key).with_person("Ada Secret"), &dice.crop()).unwrap();
        let sql = "SELECT substr(code, 1, 32), substr(pixels, 500, 16) FROM items JOIN crops ON item = id WHERE key = ?";
        traces.extend(insides.query_one(sql, [key], |row| Ok([row.get(0)?, row.get(1)?])).unwrap());
    }
    let visit = Visit::new("secret-alias", "door", "secret-track", second(0), second(1));
    gallery.write(Batch::new().add_visit(visit).merge("secret-alias", "Ada Secret")).unwrap();
    let traces_on_disk = || traces.iter().filter(|trace| is_on_disk(place.folder(), trace)).count();
    assert!(traces_on_disk() >= 4 + 2 * 4);
    assert_eq!(gallery.remove_person("Ada Secret").unwrap().removed(), 4);
    assert_eq!((traces_on_disk(), gallery.len().unwrap()), (0, 20));
}

#[test]
fn an_interrupted_erasure_is_finished_by_trying_again() {
    let place = Place::file();
    let (gallery, token) = (place.create(euclidean(1)), CancelToken::new());
    gallery.add(Item::new("view").with_person("Ada Secret"), &[0.0]).unwrap();
    // While a reader looks at the old state, the erasure cannot get rid of it.
    let reader = rusqlite::Connection::open(place.location()).unwrap();
    reader.execute_batch("BEGIN; CREATE TEMP TABLE seen AS SELECT id FROM items").unwrap();
    let eraser = gallery.clone().with_context(Context::new().with_cancel_token(token.clone()));
    let eraser = std::thread::spawn(move || eraser.remove_person("Ada Secret"));
    while !gallery.is_empty().unwrap() {
        std::thread::yield_now();
    }
    token.cancel();
    assert_eq!(eraser.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
    assert!(gallery.needs_scrub().unwrap() && is_on_disk(place.folder(), b"Ada Secret"));

    reader.execute_batch("ROLLBACK").unwrap();
    assert_eq!(gallery.remove_person("Ada Secret").unwrap().removed(), 0);
    assert!(!gallery.needs_scrub().unwrap() && !is_on_disk(place.folder(), b"Ada Secret"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_scrub_makes_its_copy_beside_the_gallery() {
    if told().is_none() {
        // In a process of its own, the only file without a name is that copy.
        return assert!(copies::output(&mut copy("scrub")).contains("1 passed"));
    }
    let place = Place::file();
    // SQLite would keep the copy of a smaller gallery in memory.
    let gallery = place.create(euclidean(4096));
    gallery.add_all((0..1500).map(|key| (key.to_string(), &[1.0; 4096]))).unwrap();
    let nameless = || {
        let open = fs::read_dir("/proc/self/fd").unwrap().flatten();
        let mut paths = open.filter_map(|entry| fs::read_link(entry.path()).ok());
        paths.find(|path| path.to_string_lossy().ends_with("(deleted)"))
    };
    let seen = (0..20).find_map(|_| {
        std::thread::scope(|scope| {
            let scrub = scope.spawn(|| gallery.scrub().unwrap());
            std::iter::from_fn(|| (!scrub.is_finished()).then(nameless)).flatten().next()
        })
    });
    assert_eq!(seen.unwrap().parent(), Some(&*place.folder().canonicalize().unwrap()));
}
