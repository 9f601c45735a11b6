//! Folders of other kinds than footage that was linked at once.

use std::fs;

use reid::data::{Reader, Site};
use reid::link::{Origin, Output};
use reid::{Context, Correction, Dataset, ErrorKind, Gallery, Item, Linking};
use reid_desk::{Change, Desk, SearchOptions, Sought};

use super::{FILMED, assert_counts_agree, journeys, read, write};

#[test]
fn the_visits_of_release_0_2_can_be_corrected() {
    let folder = tempfile::tempdir().unwrap();
    let visits = "person,camera,track,start,end\n7,door,1,0,10\n7,hall,1,20,30\n\
                  anna,door,2,40,50\n3,hall,2,60,70\n";
    fs::write(folder.path().join("visits.csv"), visits).unwrap();
    let desk = Desk::open(folder.path()).unwrap();
    let (summary, key) =
        (desk.summary().unwrap(), |person| desk.journey(person).unwrap().person.key);
    assert!(
        !summary.has_pictures
            && summary.notices[0].contains("no crops")
            && summary.count_range.is_none()
    );
    assert_eq!(desk.picture(&key("7")).unwrap_err().kind(), ErrorKind::NotFound);
    let search = desk.search(&Sought::Visit(&key("7")), &SearchOptions::default(), &Context::new());
    assert_eq!(search.unwrap_err().kind(), ErrorKind::Unsupported);
    assert_eq!(desk.set_zones("door", &[], &[]).unwrap_err().kind(), ErrorKind::Unsupported);

    desk.change(&Change::Merge { person: key("3"), other: key("anna") }).unwrap();
    desk.change(&Change::Detach { visit: desk.journey("7").unwrap().visits[0].id.clone() })
        .unwrap();
    desk.flush().unwrap();
    let people = Vec::from_iter(
        read(&folder, "visits.csv").lines().map(|row| row.split(',').next().unwrap().to_owned()),
    );
    assert!(people[1] != people[2] && people[3..] == ["anna", "anna"], "{people:?}");
    assert_counts_agree(&desk, &folder);
    desk.undo(None).and_then(|_| desk.undo(None)).unwrap();
    desk.flush().unwrap();
    assert_eq!(read(&folder, "visits.csv"), visits);
}

#[test]
fn a_manifest_without_tracks_has_pictures_and_its_people_follow() {
    let (folder, cx) = (tempfile::tempdir().unwrap(), Context::new());
    Site::new().with_people(12).with_frames(1).write(folder.path(), &cx).unwrap();
    let (manifest, out) = (folder.path().join("tracks.csv"), folder.path().join("out"));
    fs::write(&manifest, read(&folder, "tracks.csv").replacen("track", "note", 1)).unwrap();
    let links = Linking::new(FILMED.links.model().clone())
        .link(&Dataset::open(&manifest).unwrap())
        .unwrap();
    Output::new(&out, Origin::Manifest(&manifest, &Reader::new()), false).write(&links).unwrap();

    let (desk, first) = (Desk::open(&out).unwrap(), read(&out, "people.csv"));
    let person = journeys(&desk).remove(0).person;
    assert!(desk.picture(&person.key).is_ok());
    desk.change(&Change::Name { person: person.key, name: "anna".into() }).unwrap();
    desk.flush().unwrap();
    assert_eq!(read(&out, "people.csv").matches("anna").count(), person.visit_count);
    desk.undo(None).unwrap();
    desk.flush().unwrap();
    assert_eq!(read(&out, "people.csv"), first);
}

#[test]
fn a_folder_keeps_a_gallerys_numbers_and_corrections_from_elsewhere() {
    let (folder, cx) = (tempfile::tempdir().unwrap(), Context::new());
    let gallery = Gallery::in_memory(FILMED.links.model().clone()).unwrap();
    let stranger = reid::Image::new(vec![90; 32 * 64 * 3], 32, 64).unwrap();
    gallery.add(Item::new("earlier").with_person("500"), &stranger).unwrap();
    let leg = FILMED.links.legs()[0].clone();
    let stretch = reid::Stretch::new(leg.camera(), leg.track());
    let linking =
        Linking::new(gallery.model().clone()).with_corrections([Correction::name(stretch, "anna")]);
    let mut links = linking.link_footage(&FILMED.footage).unwrap();
    links.index(&gallery, &cx).unwrap();
    write(&links, folder.path());

    let desk = Desk::open(folder.path()).unwrap();
    assert_counts_agree(&desk, &folder);
    assert!(desk.journey("anna").unwrap().person.id.parse::<usize>().unwrap() > 500);
    let anna = desk.journey("anna").unwrap().person.key;
    assert!(desk.change(&Change::Name { person: anna, name: String::new() }).is_err());
    write(&FILMED.links, folder.path());
    assert_eq!(desk.journey("anna").unwrap_err().kind(), ErrorKind::NotFound);
}
