//! Removing a person, and all traces of them.

use std::fs;

use reid::{Batch, CancelToken, Context, ErrorKind, Item, Visit};

use crate::copies::{self, copy, told};
use crate::support::{Dice, Place, by_color, euclidean, is_on_disk, keys, second};

on_every_store!(a_former_name_erases_its_person, a_former_name_leaves_with_the_last_visit);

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
