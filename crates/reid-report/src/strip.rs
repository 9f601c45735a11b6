//! A query beside its hits.

use askama::Template;
use reid_core::{Error, ErrorKind, Image, ImageView, Result};

use crate::page::base64;

/// The box that crops are scaled to fit.
const WIDTH: usize = 64;
const HEIGHT: usize = 144;

const FRAME: usize = 4;
const GAP: usize = 4;
const CELL: usize = GAP + FRAME + WIDTH + FRAME;

const QUERY_COLOR: [u8; 3] = [0x00, 0x72, 0xB2];
const MATCH_COLOR: [u8; 3] = [0x00, 0x9E, 0x73];
const BLANK: [u8; 3] = [0xE6; 3];
const WHITE: [u8; 3] = [0xFF; 3];

/// One picture of a [`Strip`], with its caption.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tile {
    pub(crate) key: String,
    pub(crate) person: Option<String>,
    pub(crate) camera: Option<String>,
    pub(crate) distance: Option<f32>,
    pub(crate) is_match: bool,
    thumbnail: Option<Image>,
}

impl Tile {
    /// A tile without a picture.
    pub fn new(key: impl Into<String>) -> Self {
        Self { key: key.into(), ..Self::default() }
    }

    /// Keeps a small copy of `crop`. Fails if that is over the [limits](reid_data::limits).
    pub fn with_crop<'a>(self, crop: impl Into<ImageView<'a>>) -> Result<Self> {
        let thumbnail = reid_data::scale_to_fit(crop.into(), WIDTH as u32, HEIGHT as u32)?;
        Ok(Self { thumbnail: Some(thumbnail), ..self })
    }

    /// Names the person and the camera, where they are known.
    #[must_use]
    pub fn with_label(self, person: Option<&str>, camera: Option<&str>) -> Self {
        Self { person: person.map(str::to_owned), camera: camera.map(str::to_owned), ..self }
    }

    /// Sets the distance from the query.
    #[must_use]
    pub fn with_distance(self, distance: f32) -> Self {
        Self { distance: Some(distance), ..self }
    }

    /// Marks it as known to show the query's person.
    #[must_use]
    pub fn with_match(self, is_match: bool) -> Self {
        Self { is_match, ..self }
    }

    pub(crate) fn png_base64(&self) -> Option<String> {
        // A thumbnail is far under the limits, which are the only way for encoding to fail.
        let png = reid_data::encode_png(self.thumbnail.as_ref()?).ok()?;
        Some(base64(&png))
    }

    /// The color at a place in the tile's box, in whose middle the thumbnail is.
    fn pixel(&self, x: usize, y: usize) -> Option<[u8; 3]> {
        let image = self.thumbnail.as_ref()?;
        let x = x.checked_sub((WIDTH - image.width()) / 2).filter(|&x| x < image.width())?;
        let y = y.checked_sub((HEIGHT - image.height()) / 2)?;
        image.rgb().as_chunks().0.get(y * image.width() + x).copied()
    }
}

/// A ranking to look at: the frames of a query, then its hits, the closest first.
#[derive(Debug, Clone, PartialEq)]
pub struct Strip {
    pub(crate) query: Vec<Tile>,
    pub(crate) hits: Vec<Tile>,
}

impl Strip {
    /// A strip of these tiles.
    pub fn new(
        query: impl IntoIterator<Item = Tile>,
        hits: impl IntoIterator<Item = Tile>,
    ) -> Self {
        Self { query: query.into_iter().collect(), hits: hits.into_iter().collect() }
    }

    /// The pictures side by side, without captions. The query has a blue frame, and matches a green
    /// one. Fails if there are no tiles, or more than fit in one image (862).
    pub fn to_image(&self) -> Result<Image> {
        let queries = self.query.iter().map(|tile| (tile, QUERY_COLOR));
        let hits =
            self.hits.iter().map(|hit| (hit, if hit.is_match { MATCH_COLOR } else { WHITE }));
        let tiles: Vec<_> = queries.chain(hits).collect();
        let width = (tiles.len() * CELL).saturating_sub(GAP);
        if width as u64 > reid_data::limits::IMAGE_SIDE {
            let message = format!("{} tiles do not fit in one image", tiles.len());
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        Image::from_fn(width, FRAME + HEIGHT + FRAME, |x, y| {
            let ((tile, frame), x) = (tiles[x / CELL], x % CELL);
            if (FRAME..FRAME + WIDTH).contains(&x) && (FRAME..FRAME + HEIGHT).contains(&y) {
                tile.pixel(x - FRAME, y - FRAME).unwrap_or(BLANK)
            } else if x < CELL - GAP {
                frame
            } else {
                WHITE
            }
        })
    }
}

/// A query and its hits.
#[derive(Debug, Template)]
#[template(path = "search.html")]
pub struct SearchPage<'a> {
    /// The pictures.
    pub strip: &'a Strip,
    /// How they were found.
    pub note: &'a str,
}
