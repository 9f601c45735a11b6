//! Linking a video again that the gallery holds in another way.

use std::collections::BTreeSet;
use std::fs;

use reid::data::{Film, SiteFile};
use reid::link::Footage;
use reid::{Batch, Context, Filter, Gallery, Item, Linking, Links, Visit, time_at};

use crate::support::by_color;

/// Stores each leg as release 0.2 did, with no video and a crop of its own choice, under its person's
/// number plus `offset`.
/// If it `swaps`, each leg gets a crop of the next person, as on another day with the same tracks.
fn store(gallery: &Gallery, footage: &Footage, links: &Links, offset: usize, swaps: bool) {
    let (crops, legs) = (footage.crops(), links.legs());
    let mut batch = Batch::new();
    let pictures = Vec::from_iter(legs.iter().map(|leg| {
        let other = legs.iter().find(|own| own.person() == leg.person() % links.person_count() + 1);
        let shown = if swaps { other.unwrap() } else { leg };
        let own = crops.labels().as_slice().iter().enumerate().filter(|(_, own)| {
            (own.camera(), own.track()) == (Some(shown.camera()), Some(shown.track()))
                && (shown.start()..=shown.end()).contains(&own.time())
        });
        own.map(|own| crops.image(own.0).unwrap()).nth(1)
    }));
    for (at, (leg, picture)) in legs.iter().zip(&pictures).enumerate() {
        let person = (leg.person() + offset).to_string();
        let [start, end] = [leg.start(), leg.end()].map(|own| time_at(own.unwrap()).unwrap());
        batch = batch.add_visit(Visit::new(&person, leg.camera(), leg.track(), start, end));
        let item = Item::new(format!("old/{person}/{at}")).with_person(&person).with_time(start);
        let item = item.with_camera(leg.camera()).with_track(leg.track());
        batch = picture.iter().fold(batch, |batch, own| batch.add(item.clone(), own));
    }
    gallery.write(batch).unwrap();
}

#[test]
fn the_same_video_replaces_every_copy_and_other_people_are_refused() {
    let (folder, cx) = (tempfile::tempdir().unwrap(), Context::new());
    let film = Film::new().with_people(5).with_seconds(24.0).with_rooms(&[1]).with_mistakes(false);
    film.write(folder.path(), &cx).unwrap();
    let footage = Footage::read(&SiteFile::open(folder.path().join("site.csv")).unwrap(), &cx);
    let footage = footage.unwrap();
    let links = Linking::new(by_color()).link_footage(&footage).unwrap();
    let [fresh, doubled, other] = [(); 3].map(|()| Gallery::in_memory(by_color()).unwrap());
    links.clone().index(&fresh, &cx).unwrap();

    [100, 200].into_iter().for_each(|offset| store(&doubled, &footage, &links, offset, false));
    let mut again = links.clone();
    again.index(&doubled, &cx).unwrap();
    let whole = |gallery: &Gallery| {
        (crate::support::keys(gallery), gallery.visits(&Filter::new()).unwrap().len())
    };
    assert_eq!(whole(&doubled), whole(&fresh));
    let people = BTreeSet::from_iter(again.legs().iter().map(|leg| leg.person()));
    assert_eq!(people.len(), links.person_count());
    assert!(people.iter().all(|&own| !again.is_returning(own) && own % 100 <= people.len()));

    let (span, strange) = (footage.recordings()[0].span(), Gallery::in_memory(by_color()).unwrap());
    let by_another_tracker = Visit::new("1", "cam00", "9000", span.start(), span.end());
    strange.write(Batch::new().add_visit(by_another_tracker)).unwrap();
    assert!(links.clone().index(&strange, &cx).is_err());

    store(&other, &footage, &links, 100, true);
    let (before, refusal) = (whole(&other), links.clone().index(&other, &cx).unwrap_err());
    assert!(refusal.to_string().contains("`start`") && whole(&other) == before, "{refusal}");
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn a_corrected_start_moves_the_visits_and_the_video() {
    let (folder, cx) = (tempfile::tempdir().unwrap(), Context::new());
    let film = Film::new().with_people(3).with_seconds(16.0).with_rooms(&[1]);
    film.write_videos(folder.path(), &cx).unwrap();
    let after = |starts: &[u32]| {
        let (site, gallery) =
            (folder.path().join("site.csv"), Gallery::in_memory(by_color()).unwrap());
        for start in starts {
            let rows = format!("camera,tracks,frames,start\ncam00,cam00.txt,cam00.mp4,{start}\n");
            fs::write(&site, rows).unwrap();
            let footage = Footage::read(&SiteFile::open(&site).unwrap(), &cx).unwrap();
            Linking::new(by_color()).link_footage(&footage).unwrap().index(&gallery, &cx).unwrap();
        }
        let spans = Vec::from_iter(gallery.visits(&Filter::new()).unwrap().iter().map(Visit::span));
        (crate::support::keys(&gallery), spans, gallery.videos().unwrap())
    };
    assert_eq!(after(&[0, 12]), after(&[12]));
}
