//! Linking a video again of which the gallery has no digest and other views, as release 0.2 left it.

use std::collections::BTreeSet;

use reid::data::{Film, SiteFile};
use reid::link::Footage;
use reid::{Batch, Context, Filter, Gallery, Item, Linking, Links, Visit, time_at};

use crate::support::by_color;

/// Stores each leg under its person's number plus `offset`, with a crop that linking does not choose.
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

    store(&other, &footage, &links, 100, true);
    let (before, refusal) = (whole(&other), links.clone().index(&other, &cx).unwrap_err());
    assert!(refusal.to_string().contains("`start`") && whole(&other) == before, "{refusal}");
}
