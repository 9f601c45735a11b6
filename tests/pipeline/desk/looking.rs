//! Lists, pictures, videos, search and zones.

use std::collections::BTreeSet;

use reid::data::decode_image;
use reid::link::{Origin, Output};
use reid::{Context, Time};
use reid_desk::{Desk, Hit, Mark, Order, PeopleFilter, Period, SearchOptions, Sought, Table, Zone};

use super::{FILMED, assert_counts_agree, journeys, linked, read};

#[test]
fn people_are_filtered_and_paged_as_their_visits_say() {
    let (folder, desk) = linked();
    let (since, before) = (Time::from_seconds(4.0).unwrap(), Time::from_seconds(7.0).unwrap());
    let legs = FILMED.links.legs().iter();
    let then = legs
        .filter(|leg| leg.camera() == "cam01" && leg.end() >= Some(4.0) && leg.start() < Some(7.0));
    let expected = BTreeSet::from_iter(then.map(|leg| leg.person().to_string()));
    assert!((1..FILMED.links.person_count()).contains(&expected.len()));
    let filter = PeopleFilter {
        camera: Some("cam01".into()),
        since: Some(since),
        before: Some(before),
        ..PeopleFilter::default()
    };
    assert_eq!(
        BTreeSet::from_iter(desk.people(&filter).unwrap().people.into_iter().map(|own| own.id)),
        expected
    );

    let page = |offset, limit| {
        desk.people(&PeopleFilter {
            order: Order::Longest,
            offset,
            limit,
            ..PeopleFilter::default()
        })
    };
    let all = page(0, None).unwrap();
    assert!(all.people.is_sorted_by(|a, b| a.seconds_seen >= b.seconds_seen));
    assert_eq!(
        (page(2, Some(2)).unwrap().people, all.total),
        (all.people[2..4].to_vec(), FILMED.links.person_count())
    );
    assert!(page(0, Some(501)).is_err() && page(usize::MAX, None).unwrap().people.is_empty());
    for (table, file) in [
        (Table::Visitors, "visitors.csv"),
        (Table::Occupancy, "occupancy.csv"),
        (Table::Visits, "visits.csv"),
    ] {
        assert_eq!(
            desk.table(table, &Period::default()).unwrap(),
            read(&folder, file).into_bytes(),
            "{file}"
        );
    }
}

#[test]
fn a_box_on_a_frame_finds_its_person_and_marks_rank_again() {
    let ((_folder, desk), cx) = (linked(), Context::new());
    let person = journeys(&desk).remove(0).person;
    let playback = desk.playback(&person.key).unwrap();
    let (recording, middle) =
        (playback.recording.unwrap(), playback.boxes[playback.boxes.len() / 2]);
    assert_eq!(playback.boxes[0].time, recording.span.start().shifted(playback.offset));
    assert!(desk.video(&recording.id).unwrap().path().starts_with(FILMED.film.path()));

    let (camera, time, bounds) = (&*recording.camera, middle.time, middle.bounds);
    let file = desk.frame(camera, Some(time)).unwrap();
    let search =
        |sought: Sought<'_>, options: &SearchOptions| desk.search(&sought, options, &cx).unwrap();
    let other_camera = SearchOptions {
        camera: Some(if camera == "cam00" { "cam01" } else { "cam00" }.into()),
        ..SearchOptions::default()
    };
    let hits = search(Sought::Frame { camera, time, bounds }, &SearchOptions::default());
    assert_eq!(hits[0].person, person);
    assert_eq!(
        search(Sought::Picture { file: &file, bounds: Some(bounds) }, &SearchOptions::default())[0]
            .person,
        person
    );
    assert!(
        search(Sought::Visit(&person.key), &other_camera)
            .iter()
            .all(|hit| hit.visit.camera != camera)
    );
    assert!(
        desk.search(&Sought::Picture { file: &file, bounds: None }, &other_camera, &cx).is_err()
    );

    let [best, worst] = [&hits[0], &hits[hits.len() - 1]].map(|hit| hit.visit.id.clone());
    let marks = SearchOptions {
        like: vec![worst.clone()],
        unlike: vec![best.clone()],
        limit: Some(5),
        ..SearchOptions::default()
    };
    let hits = search(Sought::Frame { camera, time, bounds }, &marks);
    let marked = |hit: &Hit| (hit.visit.id.clone(), hit.mark);
    assert_eq!(
        [marked(&hits[0]), marked(&hits[5])],
        [(worst, Some(Mark::Like)), (best, Some(Mark::Unlike))]
    );
}

#[test]
fn zones_count_without_crops_and_a_stale_edit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    Output::new(folder.path(), Origin::Footage(&FILMED.footage), true)
        .without_crops()
        .write(&FILMED.links)
        .unwrap();
    let desk = Desk::open(folder.path()).unwrap();
    let (summary, camera) = (desk.summary().unwrap(), desk.cameras().unwrap().cameras.remove(0));
    assert!(
        summary.has_boxes && summary.has_videos && !summary.has_pictures && !summary.can_search
    );
    assert_eq!(decode_image(&desk.frame(&camera.name, None).unwrap()).unwrap().width(), 320);

    let corners = vec![[0.0, 0.0], [320.0, 0.0], [320.0, 240.0], [0.0, 240.0]];
    let zones = [Zone { name: "all".into(), corners, is_ignored: false }];
    desk.set_zones(&camera.name, &zones, &[]).unwrap();
    assert!(desk.set_zones(&camera.name, &[], &[]).unwrap_err().to_string().contains("meanwhile"));
    assert_eq!(desk.cameras().unwrap().cameras[0].zones, zones);
    let counts = desk.counts(&Period::default()).unwrap();
    assert_eq!(
        counts.places().last().map(|own| (own.name(), own.visitor_count())),
        Some(("all", camera.person_count))
    );
    desk.flush().unwrap();
    assert!(read(&folder, "occupancy.csv").contains(",zone,all,"));
    assert_counts_agree(&desk, &folder);
}
