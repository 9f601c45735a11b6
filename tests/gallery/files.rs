//! The SQLite file itself.

use std::fs;
use std::sync::mpsc;

use reid::data::{Reader, Scene, write_png};
use reid::{Context, ErrorKind, Event, Gallery, Image, Item, Model};

use crate::copies::{self, told};
use crate::support::{Dice, Place, by_color, contents, euclidean, fixture, keys};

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

#[test]
fn crops_are_compressed_without_loss() {
    let place = Place::file();
    let gallery = place.create(by_color()).with_crops(true);
    let wall = Image::new((0..1000 * 1000 * 3).map(|at| (at / 9000) as u8).collect(), 1000, 1000);
    let crops = [wall.unwrap(), Scene::new().with_masks(true).draw(0, 0, 0).unwrap()];
    for crop in &crops {
        gallery.add("key", crop).unwrap();
        assert!(gallery.get("key").unwrap().unwrap().crop() == Some(crop));
    }
    drop(gallery);
    assert!(fs::metadata(place.location()).unwrap().len() < 500_000);
}

#[test]
fn large_pictures_are_read_a_few_at_a_time_and_kept_small() {
    let place = Place::file();
    let picture = place.folder().join("4k.png");
    write_png(&picture, Image::new(vec![90; 3840 * 2160 * 3], 3840, 2160).unwrap().view()).unwrap();
    let files = vec![Reader::new().list_images([picture]).unwrap().0.remove(0); 4];
    let (sender, writes) = mpsc::channel();
    let cx = Context::new().with_observer(move |event| {
        if let Event::Progress { done, .. } = event {
            sender.send(*done).unwrap();
        }
    });
    let gallery = place.create(by_color()).with_crops(true).with_crop_limit(512);
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    one_thread.install(|| gallery.add_files(&files, None, &cx)).unwrap();
    assert_eq!(Vec::from_iter(writes.try_iter()), [3, 4]);
    let kept = gallery.get(files[0].key()).unwrap().unwrap().into_crop().unwrap();
    assert_eq!((kept.width(), kept.height()), (512, 288));
}

#[cfg(unix)]
#[test]
fn a_write_to_a_gallery_that_lost_its_name_fails() {
    for fate in ["renamed", "deleted", "replaced"] {
        let place = Place::file();
        let (gallery, elsewhere) = (place.create(euclidean(1)), place.folder().join("elsewhere"));
        gallery.add("before", &[0.0]).unwrap();
        fs::rename(place.location(), &elsewhere).unwrap();
        match fate {
            "deleted" => fs::remove_file(&elsewhere).unwrap(),
            "replaced" => drop(fs::copy(&elsewhere, place.location()).unwrap()),
            _ => {}
        }
        let error = gallery.add("after", &[0.0]).unwrap_err().to_string();
        assert!(error.contains("renamed, replaced or deleted"), "{fate}: {error}");
        drop(gallery);
        if fate != "deleted" {
            assert_eq!(keys(&Gallery::open(&elsewhere).unwrap()), ["before"], "{fate}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_only_folder_is_searched_and_left_as_it_is() {
    use std::os::unix::fs::PermissionsExt;
    if let Some(location) = told() {
        let gallery = Gallery::open(location).unwrap();
        assert_eq!(gallery.search_key("1.png", 10).unwrap().len(), gallery.len().unwrap() - 1);
        assert!(gallery.check(&Context::new()).unwrap().is_empty());
        assert!(gallery.remove("1.png").unwrap_err().to_string().contains("read-only"));
        return println!("found {}", gallery.len().unwrap());
    }
    for (state, file_mode, items) in [
        ("version 1", 0o444, 5),
        ("version 1", 0o644, 5),
        ("closed", 0o444, 4),
        ("crashed", 0o444, 4),
    ] {
        let (place, source) = (Place::file(), Place::file());
        fs::copy(fixture("gallery.reid"), place.location()).unwrap();
        if state == "closed" {
            Gallery::open(place.location()).unwrap().remove("2.png").unwrap();
        } else if state == "crashed" {
            // The last write is only in the log.
            Gallery::open(place.location()).unwrap().remove("nothing").unwrap();
            fs::copy(place.location(), source.location()).unwrap();
            let running = Gallery::open(source.location()).unwrap();
            running.remove("2.png").unwrap();
            fs::copy(source.location() + "-wal", place.location() + "-wal").unwrap();
        }
        let set_mode = |path: &std::path::Path, mode| {
            fs::set_permissions(path, fs::Permissions::from_mode(mode))
        };
        let before = contents(place.folder());
        before.iter().for_each(|(path, _)| set_mode(path, file_mode).unwrap());
        set_mode(place.folder(), 0o555).unwrap();
        let printed = copies::output(&mut copies::unprivileged(&place.location()));
        set_mode(place.folder(), 0o755).unwrap();
        assert!(printed.contains(&format!("found {items}")), "{state}: {printed}");
        assert!(contents(place.folder()) == before, "{state}");
    }
}
