//! Backups, and the damage that they are for.

use std::fs;

use reid::{Batch, Context, ErrorKind, Filter, Gallery, Item, Record, Result, Visit};

use crate::support::{Dice, Place, Sql, by_color, euclidean, is_on_disk, keys, second};

#[test]
fn a_backup_is_whole_while_others_write() {
    let (place, safe) = (Place::file(), Place::file());
    let gallery = place.create(euclidean(1));
    gallery.add("removed secret", &[0.0]).unwrap();
    gallery.remove("removed secret").unwrap();
    std::thread::scope(|scope| {
        let add = |batch| gallery.add_all((0..10).map(|key| (format!("{batch} {key}"), &[0.0])));
        add(0).unwrap();
        scope.spawn(move || (1..30).for_each(|batch| assert_eq!(add(batch).unwrap().added(), 10)));
        gallery.backup(safe.location(), &Context::new()).unwrap();
    });
    assert!(!is_on_disk(safe.folder(), b"removed secret"));
    let refusal = gallery.backup(safe.location(), &Context::new()).unwrap_err();
    assert!(refusal.to_string().contains("exists"), "{refusal}");
    let copy = Gallery::open(safe.location()).unwrap();
    assert!(matches!(copy.len().unwrap(), count @ 10.. if count % 10 == 0));
    assert!(copy.check(&Context::new()).unwrap().is_empty());
}

#[test]
fn a_stale_log_beside_a_restored_backup_is_refused() {
    for is_plain_copy in [false, true] {
        let (place, safe) = (Place::file(), Place::file());
        let (path, log) = (place.location(), place.location() + "-wal");
        let gallery = place.create(euclidean(64));
        let add = |keys: std::ops::Range<usize>| {
            gallery.add_all(keys.map(|key| (key.to_string(), &[1.0; 64])))
        };
        add(0..100).unwrap();
        match is_plain_copy {
            true => drop(fs::copy(&path, safe.location()).unwrap()),
            false => gallery.backup(safe.location(), &Context::new()).unwrap(),
        }
        add(100..900).and(add(900..910)).unwrap();
        let left_by_a_crash = fs::read(&log).unwrap();
        drop(gallery);
        fs::write(&log, left_by_a_crash).unwrap();
        fs::copy(safe.location(), &path).unwrap();

        let refusal = Gallery::open(&path).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::Damaged);
        assert!(refusal.to_string().contains("people.reid-wal"), "{refusal}");
        assert!(fs::read(&path).unwrap() == fs::read(safe.location()).unwrap());
        fs::remove_file(&log).unwrap();
        assert_eq!(keys(&Gallery::open(&path).unwrap()).len(), 100);
    }
}

type Everything = (Vec<Option<Record>>, Vec<Visit>, Vec<(String, String)>, Option<i64>);

fn everything(gallery: &Gallery) -> Result<Everything> {
    let records = gallery.items(&Filter::new())?.into_iter().map(|item| gallery.get(item.key()));
    let (visits, names) = (gallery.visits(&Filter::new())?, gallery.former_names()?);
    Ok((records.collect::<Result<_>>()?, visits, names, gallery.counter("people")?))
}

#[test]
fn a_flipped_bit_is_found_or_changes_nothing() {
    let place = Place::file();
    let (gallery, mut dice) = (place.create(by_color()).with_crops(true), Dice::new(8));
    for number in 0..4 {
        let (person, crop) = (format!("person {number}"), dice.crop());
        let item = Item::new(format!("key {number}")).with_person(&person).with_camera("lobby");
        let item = item.with_track("track 4").with_time(second(number));
        let visit = Visit::new(person, "gate", "track 5", second(number), second(0xABCDEF));
        gallery.write(Batch::new().add(item, &crop).add_visit(visit)).unwrap();
    }
    gallery
        .write(Batch::new().merge("person 0", "person 1").raise_counter("people", 0x55667788))
        .unwrap();
    let sound = everything(&gallery).unwrap();
    drop(gallery);

    let bytes = fs::read(place.location()).unwrap();
    let words: [&[u8]; 7] =
        [b"key 2", b"person 0", b"person 3", b"lobby", b"track", b"gate", b"\x55\x66\x77\x88"];
    let in_names =
        (0..bytes.len()).filter(|&at| words.iter().any(|word| bytes[at..].starts_with(word)));
    let used = Vec::from_iter((0..bytes.len()).filter(|&at| bytes[at] != 0));
    let places = Vec::from_iter(in_names.chain((0..150).map(|_| used[dice.below(used.len())])));
    let mut found = 0;
    for &at in &places {
        let (mut flipped, place) = (bytes.clone(), Place::file());
        flipped[at] ^= 1 << dice.below(8);
        fs::write(place.location(), flipped).unwrap();
        match Gallery::open(place.location()) {
            Ok(gallery) if gallery.check(&Context::new()).is_ok_and(|faults| faults.is_empty()) => {
                assert!(everything(&gallery).is_ok_and(|read| read == sound), "byte {at}");
            }
            _ => found += 1,
        }
    }
    assert!(found > places.len() * 3 / 4, "{found} of {}", places.len());
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn a_check_names_the_rows_that_changed_in_the_server() {
    let place = Place::server();
    let gallery = place.create(euclidean(2));
    gallery.add_all(["sound", "changed", "lost"].map(|key| (key, &[1.0, 2.0]))).unwrap();
    let damage = "UPDATE items SET code = '[1,3]' WHERE key = 'changed'; DELETE FROM items WHERE key = 'lost'";
    Sql::at(&place.location()).run(damage);
    let faults =
        Vec::from_iter(gallery.check(&Context::new()).unwrap().iter().map(ToString::to_string));
    assert_eq!(
        faults,
        ["there are 2 items, but 3 were written", "item \"changed\" does not match its checksum"]
    );
}
