//! A heat map over a camera's scene.

use reid_core::{Image, Result};
use reid_counts::{HeatMap, Zone};

use crate::page::base64;

const LONGER_SIDE: usize = 640;

/// From little time to much. They get darker throughout, so they print well in gray.
const COLORS: [[f32; 3]; 4] =
    [[254.0, 224.0, 139.0], [250.0, 160.0, 70.0], [222.0, 74.0, 51.0], [140.0, 16.0, 52.0]];

const PLAIN_GRAY: f32 = 240.0;

/// One camera's picture in a [`ClientPage`](crate::ClientPage).
#[derive(Debug)]
pub struct CameraView<'a> {
    pub(crate) camera: &'a str,
    pub(crate) size: [usize; 2],
    pub(crate) jpeg: String,
    pub(crate) outlines: Vec<Outline<'a>>,
}

/// A zone, in percent of the picture's width and height.
#[derive(Debug)]
pub(crate) struct Outline<'a> {
    pub(crate) zone: &'a Zone,
    pub(crate) points: String,
    pub(crate) middle: [f32; 2],
}

impl<'a> CameraView<'a> {
    /// Paints `map` over the `still`, or over a plain ground, and outlines the camera's `zones`.
    pub fn new(
        camera: &'a str,
        frame: [usize; 2],
        map: &HeatMap,
        still: Option<&Image>,
        zones: &'a [Zone],
    ) -> Result<Self> {
        let longer = frame[0].max(frame[1]).max(1);
        let size = frame.map(|side| (side.saturating_mul(LONGER_SIDE) / longer).max(1));
        let scene = still.map(|still| (grays(still), [still.width(), still.height()]));
        let most = map.seconds().iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let picture = Image::from_fn(size[0], size[1], |x, y| {
            let at = [(x as f32 + 0.5) / size[0] as f32, (y as f32 + 0.5) / size[1] as f32];
            let gray = scene.as_ref().map_or(PLAIN_GRAY, |(grays, size)| sample(grays, *size, at));
            // The root keeps paths visible beside spots where people stand.
            tinted(gray, (sample(map.seconds(), map.size(), at) / most).sqrt())
        })?;
        let own = zones.iter().filter(|zone| zone.camera() == camera);
        let outlines = own.map(|zone| Outline::of(zone, frame)).collect();
        Ok(Self { camera, size, jpeg: base64(&reid_data::encode_jpeg(&picture)?), outlines })
    }
}

impl<'a> Outline<'a> {
    fn of(zone: &'a Zone, frame: [usize; 2]) -> Self {
        let corners = zone.corners().iter();
        let corners = corners.map(|own| [0, 1].map(|axis| 100.0 * own[axis] / frame[axis] as f32));
        let sum = |axis: usize| corners.clone().map(|own| own[axis].clamp(0.0, 100.0)).sum::<f32>();
        let middle = [0, 1].map(|axis| sum(axis) / zone.corners().len() as f32);
        Self { zone, points: corners.map(|[x, y]| format!("{x:.1},{y:.1} ")).collect(), middle }
    }
}

/// Paled, so that the heat stands out.
fn grays(still: &Image) -> Vec<f32> {
    let pixels = still.rgb().as_chunks::<3>().0.iter().map(|rgb| rgb.map(f32::from));
    pixels
        .map(|[red, green, blue]| 95.0 + 0.62 * (0.3 * red + 0.59 * green + 0.11 * blue))
        .collect()
}

/// Bilinear, at fractions of the width and the height.
fn sample(cells: &[f32], size: [usize; 2], at: [f32; 2]) -> f32 {
    let around = |axis: usize| {
        let place = (at[axis] * size[axis] as f32 - 0.5).max(0.0);
        (place as usize, (place as usize + 1).min(size[axis] - 1), place.fract())
    };
    let ((left, right, across), (top, bottom, down)) = (around(0), around(1));
    let row = |y: usize| mix(cells[y * size[0] + left], cells[y * size[0] + right], across);
    mix(row(top), row(bottom), down)
}

fn tinted(gray: f32, heat: f32) -> [u8; 3] {
    let place = heat * (COLORS.len() - 1) as f32;
    let lower = (place as usize).min(COLORS.len() - 2);
    let color = |at: usize| mix(COLORS[lower][at], COLORS[lower + 1][at], place - lower as f32);
    [0, 1, 2].map(|channel| mix(gray, color(channel), (3.0 * heat).min(0.85)) as u8)
}

fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}
