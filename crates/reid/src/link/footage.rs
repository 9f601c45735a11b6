//! The crops of a site file's tracks.

use std::collections::{BTreeMap, HashMap};

use reid_core::{Context, Error, Image, ImageView, Label, Result};
use reid_data::{Dataset, Recording, SiteFile, Spool, TrackRow};
use reid_track::{Span, Step, Track, covers, runs};

use super::material::{Material, Take};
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
struct Cut {
    camera: usize,
    name: String,
    first_box: [u32; 4],
    takes: Vec<Take>,
}

impl Footage {
    /// Reads each recording once.
    pub fn read(site: &SiteFile, cx: &Context) -> Result<Self> {
        let mut cameras =
            Vec::from_iter(site.recordings().iter().map(|own| own.camera().to_owned()));
        cameras.sort_unstable();
        cameras.dedup();
        let (spool, mut crops, mut cuts, mut row_count) =
            (Spool::new()?, Vec::new(), Vec::new(), 0);
        for (number, recording) in site.recordings().iter().enumerate() {
            let camera = cameras.partition_point(|name| name.as_str() < recording.camera());
            let mut own = cut(recording, camera, |track| track_name(site, number, track));
            let takes = own.iter().flat_map(|cut| &cut.takes);
            let mut images: HashMap<_, _> =
                takes.flat_map(|take| &take.images).map(|&row| (row, None)).collect();
            for frame in recording.frames(cx)? {
                let frame = frame?;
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
            for cut in &mut own {
                for take in &mut cut.takes {
                    take.images = take.images.iter().filter_map(|row| images[row]).collect();
                    take.rows.iter_mut().for_each(|row| *row += row_count);
                }
                cut.takes = without_blind(std::mem::take(&mut cut.takes));
            }
            cuts.extend(own.into_iter().filter(|cut| !cut.takes.is_empty()));
            row_count += recording.rows().len();
        }
        if cuts.is_empty() {
            return Err(Error::input(
                "there is no track: every row has the number -1 or lies outside",
            ));
        }
        Ok(Self {
            crops: Dataset::from_spool(crops.into_iter()),
            material: in_order(cameras, cuts, row_count),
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
    let (camera, time) = (recording.camera(), recording.time_of(row.frame()));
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

/// The recording's tracks. The images of their takes are still rows.
fn cut(recording: &Recording, camera: usize, name: impl Fn(u64) -> String) -> Vec<Cut> {
    let rows = recording.rows();
    let bounds = |row: usize| rows[row].bounding_box().bounds();
    let mut order = Vec::from_iter(0..rows.len());
    order.sort_by_key(|&row| (rows[row].frame(), bounds(row).map(f32::to_bits)));
    let mut tracks = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for frame in order.chunk_by(|&a, &b| rows[a].frame() == rows[b].frame()) {
        // A box without a track is often a second box on somebody who has one.
        let tracked =
            Vec::from_iter(frame.iter().filter_map(|&row| Some((row, rows[row].track()?))));
        let covers = covers(&Vec::from_iter(tracked.iter().map(|&(row, _)| bounds(row))));
        for ((row, track), cover) in tracked.into_iter().zip(covers) {
            let (own_rows, steps) = tracks.entry(track).or_default();
            own_rows.push(row);
            steps.push(Step {
                seconds: recording.time_of(rows[row].frame()),
                bounds: bounds(row),
                cover,
            });
        }
    }
    let cuts = tracks.into_iter().map(|(track, (own_rows, steps))| {
        let takes = runs(&steps).into_iter().map(|run| Take {
            track: 0,
            rows: own_rows[run.steps].to_vec(),
            images: run.shown.iter().map(|&step| own_rows[step]).collect(),
            is_clear: run.is_clear,
            span: run.span,
            motion: run.motion,
        });
        Cut {
            camera,
            name: name(track),
            first_box: steps[0].bounds.map(f32::to_bits),
            takes: takes.collect(),
        }
    });
    cuts.collect()
}

/// Gives the rows of a take whose boxes all missed the frame to a neighbor.
fn without_blind(takes: Vec<Take>) -> Vec<Take> {
    let (mut seeing, blind): (Vec<_>, Vec<_>) =
        takes.into_iter().partition(|take| !take.images.is_empty());
    for take in blind {
        let start = |take: &Take| take.span.map(|span| span.start);
        let before = seeing.partition_point(|own| start(own) < start(&take)).saturating_sub(1);
        if let Some(neighbor) = seeing.get_mut(before) {
            neighbor.span = neighbor.span.into_iter().chain(take.span).reduce(Span::with);
            neighbor.rows.extend(take.rows);
        }
    }
    seeing
}

fn in_order(cameras: Vec<String>, mut cuts: Vec<Cut>, row_count: usize) -> Material {
    let span = |cut: &Cut| cut.takes.iter().filter_map(|take| take.span).reduce(Span::with);
    cuts.sort_by_cached_key(|cut| (cut.camera, span(cut).map(|span| span.start), cut.first_box));
    let tracks = cuts
        .iter()
        .map(|cut| Track { camera: cut.camera, span: span(cut), person: None })
        .collect();
    let names = cuts.iter().map(|cut| (cut.name.clone(), None)).collect();
    let numbered =
        |(track, cut): (usize, Cut)| cut.takes.into_iter().map(move |take| Take { track, ..take });
    let takes = cuts.into_iter().enumerate().flat_map(numbered).collect();
    Material { timeline: Timeline { cameras, tracks, frames: Vec::new() }, names, takes, row_count }
}
