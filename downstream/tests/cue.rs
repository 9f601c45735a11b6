use reid::{ErrorKind, Label, Labels, Linking, Links, Matrix, Model, Registry, Result, Time};
use telling_columns::BadgeReader;

const PEOPLE: usize = 6;

fn registry() -> Registry {
    let mut registry = reid::registry();
    BadgeReader::register(&mut registry);
    registry
}

/// Each person passes the door and then the hall, where they wear something else. Each of those
/// tracks is two rows, two seconds apart.
fn link(linking: Linking) -> Result<Links> {
    let labels = Labels::from_iter((0..4 * PEOPLE).map(|row| {
        let (track, camera) = (row / 2, ["door", "hall"][row / 2 % 2]);
        let label = Label::unnamed().with_camera(camera).with_track(track.to_string());
        label.with_time((30 * track + 2 * (row % 2)) as f64)
    }));
    let looks = Matrix::from_fn(4 * PEOPLE, 2 * PEOPLE, |row, column| {
        f32::from(column == row / 2) + 0.05 * ((row * 31 + column * 17) as f32).sin()
    });
    linking.link_embeddings(&looks, &labels)
}

fn by_looks() -> Result<Linking> {
    Ok(Linking::new(Model::for_embeddings("clothes", 2 * PEOPLE)?))
}

fn by_badges() -> Result<Linking> {
    let reader = (0..2 * PEOPLE).try_fold(BadgeReader::default(), |reader, track| {
        let (badge, camera) = (track as u64 / 2, ["door", "hall"][track % 2]);
        Time::from_seconds(30.0 * track as f64).map(|time| reader.with_swipe(badge, camera, time))
    })?;
    Ok(by_looks()?.with_cue(reader))
}

#[test]
fn it_passes_the_suite() -> Result<()> {
    // At these times, the suite's cameras see one person each.
    let reader = BadgeReader::default()
        .with_swipe(1, "door", Time::from_seconds(0.4)?)
        .with_swipe(1, "hall", Time::from_seconds(1.4)?)
        .with_swipe(2, "hall", Time::from_seconds(35.4)?);
    reid::track::suite::check_with_registry(&reader, &registry())
}

#[test]
fn it_joins_people_who_changed_their_clothes() -> Result<()> {
    let truth = Vec::from_iter((0..4 * PEOPLE).map(|row| Some(1 + row / 4)));
    assert_ne!(link(by_looks()?)?.people(), truth);
    let links = link(by_badges()?)?;
    assert_eq!(links.people(), truth);
    for link in links.links() {
        let evidence = links.evidence(link).unwrap();
        assert!(
            evidence.shares().any(|(cue, share)| cue == "badge" && share > 0.0),
            "{evidence:?}"
        );
    }
    Ok(())
}

#[test]
fn it_is_saved_in_the_model_and_loaded_through_the_registry() -> Result<()> {
    let links = link(by_badges()?)?;
    let model = Model::from_bytes(&links.model().to_bytes()?, &registry())?;
    assert_eq!(Vec::from_iter(model.cues().map(|cue| cue.name())), ["badge"]);
    assert_eq!(link(Linking::new(model))?.people(), links.people());
    Ok(())
}

#[test]
fn without_its_loader_the_model_says_what_is_missing() -> Result<()> {
    let bytes = link(by_badges()?)?.model().to_bytes()?;
    let error = Model::from_bytes(&bytes, &reid::registry()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("no loader is registered for `badge-reader`"), "{error}");
    Ok(())
}
