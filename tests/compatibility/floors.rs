//! A model whose site, in version 2, holds cues.

use reid::data::{Film, SiteFile};
use reid::link::Footage;
use reid::track::cues::SharedFloors;
use reid::{Context, Linking, Model};

#[test]
fn a_saved_floor_still_explains_its_cameras() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compatibility/v3/floors.model");
    let model = Model::load(path).unwrap();
    let floors = model.cues().find_map(|cue| cue.downcast_ref::<SharedFloors>()).unwrap();
    let [overlap] = floors.overlaps() else { panic!("{floors:?}") };
    assert_eq!(overlap.cameras(), ["cam00", "cam01"]);
    assert!(overlap.clock_offset().abs() < 0.1 && (overlap.explained_share() - 0.82).abs() < 0.01);

    let (folder, cx) = (tempfile::tempdir().unwrap(), Context::new());
    Film::new().with_seed(5).with_people(4).with_seconds(20.0).write(folder.path(), &cx).unwrap();
    let footage = Footage::read(&SiteFile::open(folder.path().join("site.csv")).unwrap(), &cx);
    let links = Linking::new(model).link_footage(&footage.unwrap()).unwrap();
    assert!(links.findings().concat().contains("share a floor"), "{:?}", links.findings());
}
