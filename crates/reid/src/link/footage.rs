//! The crops of a site file's tracks.

use std::collections::HashMap;

use reid_core::{Context, Error, Image, ImageView, Label, Result, Sighting, Span, Tracklet};
use reid_data::{Dataset, Recording, SiteFile, Spool, TrackRow};
use reid_track::Track;
use reid_track::cutting::{Cut, TrackedBox, cut};

use super::material::{Material, Source};
use crate::pipeline::Timeline;

/// No descriptor or common network looks at more pixels than this.
const LARGEST_CROP: [usize; 2] = [192, 384];

/// The clear frames of a site's tracks, cut from its videos in one pass and kept in a temporary file.
///
/// ```no_run
/// use reid::link::Footage;
/// use reid::{Context, Linking, Pipeline, Preset, data::SiteFile};
///
/// let footage = Footage::read(&SiteFile::open("site.csv")?, &Context::new())?;
/// let links = Linking::learning(Pipeline::preset(Preset::Balanced)).link_footage(&footage)?;
/// println!("{} people", links.person_count());
/// # Ok::<(), reid::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Footage {
    crops: Dataset,
    pub(super) material: Material,
}

/// A track before tracks are put in order.
struct Filmed {
    camera: usize,
    name: String,
    /// The boxes, the clear seconds and the source of each tracklet.
    tracklets: Vec<(Vec<Sighting>, f32, Source)>,
}

impl Footage {
    /// Reads each recording once.
    pub fn read(site: &SiteFile, cx: &Context) -> Result<Self> {
        let mut cameras =
            Vec::from_iter(site.recordings().iter().map(|own| own.camera().to_owned()));
        cameras.sort_unstable();
        cameras.dedup();
        let (spool, mut crops, mut tracks, mut row_count) =
            (Spool::new()?, Vec::new(), Vec::new(), 0);
        for (number, recording) in site.recordings().iter().enumerate() {
            let (rows, cuts) = cuts_of(recording);
            let shown = cuts.iter().flat_map(Cut::shown);
            let mut images: HashMap<_, _> = shown.map(|&at| (rows[at], None)).collect();
            let mut frame_height = 0;
            for frame in recording.frames(cx)? {
                let frame = frame?;
                frame_height = frame.image().height();
                for row in frame.rows() {
                    let (Some(image), row) = (images.get_mut(row), recording.rows()[*row]) else {
                        continue;
                    };
                    let Ok(crop) = frame.image().crop(row.bounding_box()) else { continue };
                    let (key, label) = key_and_label(site, number, row);
                    *image = Some(crops.len());
                    crops.push((key, spool.keep(&small_enough(crop)?)?, label));
                }
            }
            let tracklet = |cut: &Cut| {
                let sightings = cut.sightings(frame_height);
                let source = Source {
                    rows: cut.boxes().iter().map(|&at| row_count + rows[at]).collect(),
                    images: cut.shown().iter().filter_map(|&at| images[&rows[at]]).collect(),
                    span: Span::of(sightings.iter().map(|own| own.time())),
                };
                (
                    sightings,
                    if source.images.is_empty() { 0.0 } else { cut.clear_seconds() },
                    source,
                )
            };
            tracks.extend(cuts.chunk_by(|a, b| a.track() == b.track()).map(|own| Filmed {
                camera: cameras.partition_point(|name| name.as_str() < recording.camera()),
                name: track_name(site, number, own[0].track()),
                tracklets: own.iter().map(tracklet).collect(),
            }));
            row_count += recording.rows().len();
        }
        if crops.is_empty() {
            return Err(Error::input(
                "there is no track: every row has the number -1 or lies outside",
            ));
        }
        Ok(Self {
            crops: Dataset::from_spool(crops.into_iter()),
            material: in_order(cameras, tracks, row_count),
        })
    }

    /// The crops, with their cameras, tracks and times: what a [`Pipeline`](crate::Pipeline) trains on.
    pub fn crops(&self) -> &Dataset {
        &self.crops
    }
}

/// A track's number, after that of its recording if its camera has several.
pub(super) fn track_name(site: &SiteFile, recording: usize, track: u64) -> String {
    let is_own = |other: &&Recording| other.camera() == site.recordings()[recording].camera();
    match site.recordings().iter().filter(is_own).count() {
        1 => track.to_string(),
        _ => format!("{}-{track}", site.recordings()[..=recording].iter().filter(is_own).count()),
    }
}

pub(super) fn key_and_label(site: &SiteFile, recording: usize, row: TrackRow) -> (String, Label) {
    let (track, recording) =
        (track_name(site, recording, row.track().unwrap_or(0)), &site.recordings()[recording]);
    let (camera, time) = (recording.camera(), recording.time_of(row.frame()).seconds());
    (
        format!("{camera}/{track}/{time:.3}"),
        Label::unnamed().with_camera(camera).with_track(track).with_time(time),
    )
}

pub(super) fn small_enough(crop: ImageView<'_>) -> Result<Image> {
    let [width, height] = LARGEST_CROP;
    if crop.width() <= width && crop.height() <= height {
        return Ok(crop.to_image());
    }
    reid_data::scale_to_fit(crop, width as u32, height as u32)
}

/// The rows that have a track, and the tracklets among those. A box without a track is often a second
/// box on somebody who has one.
fn cuts_of(recording: &Recording) -> (Vec<usize>, Vec<Cut>) {
    let (mut rows, mut boxes) = (Vec::new(), Vec::new());
    for (place, row) in recording.rows().iter().enumerate() {
        let Some(track) = row.track() else { continue };
        let own = TrackedBox::new(track, recording.time_of(row.frame()), row.bounding_box());
        boxes.push(
            row.confidence().map_or(own, |confidence| own.with_confidence(confidence as f32)),
        );
        rows.push(place);
    }
    (rows, cut(&boxes))
}

/// The order owes nothing to the rows, or to the tracker's numbers.
fn in_order(cameras: Vec<String>, mut filmed: Vec<Filmed>, row_count: usize) -> Material {
    filmed.sort_by_key(|own| {
        let first = own.tracklets[0].0[0];
        (own.camera, first.time(), first.bounds().bounds().map(f32::to_bits))
    });
    let (mut tracks, mut names, mut tracklets, mut sources) = (vec![], vec![], vec![], vec![]);
    for (track, Filmed { camera, name, tracklets: own }) in filmed.into_iter().enumerate() {
        let span = own.iter().filter_map(|(.., source)| source.span).reduce(Span::with);
        tracks.push(Track { camera, span, person: None });
        names.push((name, None));
        for (place, (sightings, seconds, source)) in own.into_iter().enumerate() {
            let tracklet = Tracklet::new(&cameras[camera], track).with_place(place);
            tracklets.push(tracklet.with_sightings(sightings).with_code(Vec::new(), seconds));
            sources.push(source);
        }
    }
    Material {
        timeline: Timeline { cameras, tracks, frames: Vec::new() },
        names,
        tracklets,
        sources,
        row_count,
    }
}
