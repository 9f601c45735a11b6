//! Cutting the person to look for out of a whole frame.

use reid_core::{BoundingBox, Detector, Error, ImageView, Result};

/// A detector's box below this confidence is nobody to ask about.
const LEAST_CONFIDENCE: f32 = 0.4;

/// The part of `picture` that shows the person to look for: `region` if it is given, or else the
/// one person whom `detector` finds, or else all of it.
///
/// Fails, and asks which person, if the detector finds several, or if the picture has the shape of a
/// whole frame and there is neither a region nor a detector.
pub fn person_in<'a>(
    picture: ImageView<'a>,
    region: Option<BoundingBox>,
    detector: Option<&dyn Detector>,
) -> Result<ImageView<'a>> {
    let (width, height) = (picture.width(), picture.height());
    match (region, detector) {
        (Some(region), _) => picture.crop(region),
        (None, Some(detector)) => picture.crop(only_person(picture, detector)?),
        (None, None) if is_whole_frame(width, height) => Err(Error::input(format!(
            "a picture of {width} × {height} pixels is a whole frame, not a crop; say which person \
             is meant with a box, or give a detector"
        ))),
        (None, None) => Ok(picture),
    }
}

/// A person is taller than wide. A frame is wider than tall, or upright and far larger than a crop.
fn is_whole_frame(width: usize, height: usize) -> bool {
    width >= 120 && 10 * width > 11 * height || width >= 480 && 20 * width > 11 * height
}

fn only_person(picture: ImageView<'_>, detector: &dyn Detector) -> Result<BoundingBox> {
    let found = detector.detect(picture)?.into_iter();
    let sure = found.filter(|own| own.confidence() >= LEAST_CONFIDENCE);
    let mut people = Vec::from_iter(sure.map(|own| own.bounds()));
    people.sort_by(|a, b| a.bounds()[0].total_cmp(&b.bounds()[0]));
    let spelt = |own: &BoundingBox| own.bounds().map(|side| format!("{side:.0}")).join(",");
    match people[..] {
        [person] => Ok(person),
        [] => Err(Error::input("the detector finds nobody; say which person is meant with a box")),
        _ => Err(Error::input(format!(
            "the picture shows {} people; say which person is meant with a box. From left to \
             right, their left, top, width and height are {}",
            people.len(),
            Vec::from_iter(people.iter().map(spelt)).join("  ")
        ))),
    }
}
