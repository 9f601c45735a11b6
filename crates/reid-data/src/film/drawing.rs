//! One camera's frames: an empty room, with cut-out bodies pasted on it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use reid_core::{Image, Result};

use super::camera::{Body, Bounds, Camera, HEIGHT, WIDTH};
use crate::drawing::{Sprite, Stance, Studio};

/// How far the far wall is from the middle of the room, in body heights.
const WALL: f64 = 3.2;
const TILE: f64 = 0.6;

/// Sprites are mostly shrunk, so a pixel takes the mean of these points within it.
const SAMPLES: [[f64; 2]; 4] = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]];

pub(super) struct Painter {
    studio: Studio,
    room: Vec<[u8; 3]>,
    furniture: Sprite,
    /// The stances drawn so far of each visit in view.
    sprites: HashMap<(usize, Stance), Sprite>,
}

impl Painter {
    pub(super) fn new(studio: Studio, camera: &Camera) -> Result<Self> {
        let (room, furniture) = (empty_room(camera, studio.surfaces()?), studio.furniture()?);
        Ok(Self { studio, room, furniture, sprites: HashMap::new() })
    }

    /// The bodies go from far to near.
    pub(super) fn paint(&mut self, bodies: &[Body]) -> Result<Image> {
        self.sprites.retain(|&(visit, _), _| bodies.iter().any(|body| body.visit == Some(visit)));
        let mut pixels = self.room.clone();
        for body in bodies {
            let sprite = match body.visit.zip(body.drawing) {
                Some((visit, (looks, stance))) => match self.sprites.entry((visit, stance)) {
                    Entry::Occupied(drawn) => drawn.into_mut(),
                    Entry::Vacant(new) => new.insert(self.studio.person(looks, visit, stance)?),
                },
                None => &self.furniture,
            };
            paste(sprite, body.bounds, &mut pixels);
        }
        Image::new(pixels.into_flattened(), WIDTH, HEIGHT)
    }
}

/// A tiled floor and a paneled wall. They have no grain, which keeps the files small.
fn empty_room(camera: &Camera, [wall, floor]: [[u8; 3]; 2]) -> Vec<[u8; 3]> {
    let [x, y, z] = camera.position;
    let tile = |length: f64| (length / TILE).floor() as i64;
    let pixel = |at: usize| {
        let [dx, dy, dz] = camera.ray([(at % WIDTH) as f64 + 0.5, (at / WIDTH) as f64 + 0.5]);
        let (to_wall, to_floor) = ((WALL.copysign(dy) - y) / dy, -z / dz);
        let (color, tiles) = match dz < 0.0 && to_floor < to_wall {
            true => (floor, tile(x + to_floor * dx) + tile(y + to_floor * dy)),
            false => (wall, tile(x + to_wall * dx)),
        };
        color.map(|level| if tiles % 2 == 0 { level } else { level - level / 12 })
    };
    (0..WIDTH * HEIGHT).map(pixel).collect()
}

fn paste(sprite: &Sprite, bounds: Bounds, pixels: &mut [[u8; 3]]) {
    let Bounds([left, top, right, bottom]) = bounds;
    let (middle, height) = (left.midpoint(right), bottom - top);
    // A striding foot reaches a little out of the box.
    let span = |from: f64, to: f64, end: usize| {
        (from - 0.05 * height) as usize..end.min((to + 0.05 * height) as usize + 1)
    };
    for y in span(top, bottom, HEIGHT) {
        for x in span(left, right, WIDTH) {
            let pixel = &mut pixels[y * WIDTH + x];
            let samples = SAMPLES.map(|[dx, dy]| {
                let (right, down) = (x as f64 + dx - middle, y as f64 + dy - top);
                sprite.at(right / height, down / height).unwrap_or(*pixel)
            });
            let sum = |channel: usize| samples.iter().map(|rgb| usize::from(rgb[channel])).sum();
            *pixel = [0, 1, 2].map(sum).map(|sum: usize| (sum / SAMPLES.len()) as u8);
        }
    }
}
