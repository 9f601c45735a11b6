//! The SQLite file itself.

use std::fs;

use reid::features::Dense;
use reid::metric::Euclidean;
use reid::{ErrorKind, Gallery, Image, Item, Model, Pipeline};

use crate::support::{Dice, Place, euclidean, keys};

#[test]
fn a_file_holds_its_model_and_refuses_another() {
    let place = Place::file();
    let path = place.location();
    assert_eq!(Gallery::open(&path).unwrap_err().kind(), ErrorKind::NotFound);
    place.create(euclidean(2)).add("kept", &[1.0, 2.0]).unwrap();

    assert!(Gallery::create(&path, euclidean(2)).unwrap_err().to_string().contains("exists"));
    let other = Model::for_embeddings("another network", 2).unwrap();
    assert_eq!(Gallery::open_or_create(&path, other).unwrap_err().kind(), ErrorKind::ModelMismatch);
    let gallery = Gallery::open(&path).unwrap();
    assert_eq!(gallery.model().fingerprint(), euclidean(2).fingerprint());
    assert_eq!(keys(&gallery), ["kept"]);
}

#[test]
fn truncated_and_foreign_files_are_refused_untouched() {
    let place = Place::file();
    let path = place.location();
    let items = (0..300).map(|key| (key.to_string(), &[1.0; 32]));
    place.create(euclidean(32)).add_all(items).unwrap();
    let whole = fs::read(&path).unwrap();
    let cuts = [0, 1, 99, 100, 4096, whole.len() / 2, whole.len() - 4096, whole.len() - 1];
    let foreign = [b"a shopping list\n".repeat(500), euclidean(32).to_bytes().unwrap()];
    for bytes in cuts.map(|length| whole[..length].to_vec()).into_iter().chain(foreign) {
        fs::write(&path, &bytes).unwrap();
        for outcome in [Gallery::open(&path), Gallery::open_or_create(&path, euclidean(32))] {
            let error = outcome.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Damaged, "{} bytes: {error}", bytes.len());
            assert!(error.to_string().contains("people.reid"), "{error}");
        }
        assert!(fs::read(&path).unwrap() == bytes);
    }
}

#[test]
fn removing_a_person_leaves_no_trace_on_disk() {
    let folder = tempfile::tempdir().unwrap();
    let model = Pipeline::new(Dense::color(), Euclidean::new()).untrained().unwrap();
    let gallery = Gallery::create(folder.path().join("g"), model).unwrap().with_crops(true);
    let mut dice = Dice::new(3);
    let mut traces = vec![b"Ada Secret".to_vec(), b"secret-key".to_vec()];
    for number in 0..30 {
        let crop = Image::new((0..16 * 32 * 3).map(|_| dice.below(256) as u8).collect(), 16, 32);
        let crop = crop.unwrap();
        if number % 3 > 0 {
            gallery.add(Item::new(number.to_string()).with_person("Bob"), &crop).unwrap();
            continue;
        }
        // Keys repeat, so some traces are of versions that were replaced.
        let key = format!("secret-key {}", number % 4);
        gallery.add(Item::new(&key).with_person("Ada Secret"), &crop).unwrap();
        let record = gallery.get(&key).unwrap().unwrap();
        traces.push(record.code()[..8].iter().flat_map(|value| value.to_le_bytes()).collect());
        traces.push(crop.rgb()[..16].to_vec());
    }
    // Reading in this process would drop SQLite's locks, which matters only to other processes.
    let traces_on_disk = || {
        let files = fs::read_dir(folder.path()).unwrap();
        let bytes = Vec::from_iter(files.flat_map(|file| fs::read(file.unwrap().path()).unwrap()));
        let is_at = |trace: &[u8], window: &[u8]| window[0] == trace[0] && window == trace;
        traces.iter().filter(|t| bytes.windows(t.len()).any(|window| is_at(t, window))).count()
    };
    assert!(traces_on_disk() > traces.len() / 2);
    assert_eq!(gallery.remove_person("Ada Secret").unwrap().removed(), 4);
    assert_eq!((traces_on_disk(), gallery.len().unwrap()), (0, 20));
}

#[test]
fn a_file_stops_growing_under_a_cap() {
    let place = Place::file();
    drop(place.create(euclidean(128)));
    let mut dice = Dice::new(4);
    let mut size_after = |hour: usize| {
        let gallery = Gallery::open(place.location()).unwrap().with_cap(8);
        for minute in 0..60 {
            let codes = Vec::from_iter((0..60).map(|_| dice.code(128, 3)));
            let item = |second| Item::new(format!("{hour}:{minute}:{second}")).with_person("guard");
            gallery.add_all((0..60).map(item).zip(&codes)).unwrap();
        }
        drop(gallery);
        fs::metadata(place.location()).unwrap().len()
    };
    // By the 16th hour the log of changes is full, and SQLite spends three bytes on each of its ids.
    let sizes = Vec::from_iter((0..22).map(&mut size_after));
    assert!(sizes[21] <= sizes[15] + 4096, "{sizes:?}");
}
