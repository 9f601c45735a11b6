//! What a table's columns hold, by their names.

use reid_core::{Error, Result};

use super::boxes::Boxes;
use super::cells::{self, bare, unfit};
use crate::tracking::row::TrackRow;

// Names are in lower case and without punctuation. An earlier one wins.
const FRAME: &str = "frame frameid framenumber framenum frameno framenr framecount fid fn";
const FRAME_FROM_ZERO: &str = "frameindex frameidx";
const TRACK: &str = "trackid trackerid track trackingid trackletid tracklet tid objectid objid \
                     targetid id personid pid identity";
const CONFIDENCE: &str = "confidence conf score detconf probability prob";
const CLASS_NAME: &str = "classname classlabel categoryname objlabel label";
const CLASS_NUMBER: &str = "classid class cls clsid categoryid category";
const CAMERA: &str = "camera cameraid cam camid streamid sourceid";

const LEFT: &str = "left xmin minx x1 xtl tlx xleft topleftx xtopleft";
const TOP: &str = "top ymin miny y1 ytl tly ytop toplefty ytopleft";
const RIGHT: &str = "right xmax maxx x2 xbr brx xright bottomrightx";
const BOTTOM: &str = "bottom ymax maxy y2 ybr bry ybottom bottomrighty";
const CENTER_X: &str = "xcenter xcentre centerx centrex cx xc xmid midx";
const CENTER_Y: &str = "ycenter ycentre centery centrey cy yc ymid midy";
const WIDTH: &str = "width w";
const HEIGHT: &str = "height h";

/// The ways to give a box. Corners come first, since a `width` beside them may be the frame's.
const SHAPES: [(Shape, [&str; 4]); 7] = [
    (Shape::Corners, [LEFT, TOP, RIGHT, BOTTOM]),
    (Shape::Corners, ["x0", "y0", "x1", "y1"]),
    (Shape::CornerAndSize, [LEFT, TOP, WIDTH, HEIGHT]),
    (Shape::CornerAndSize, ["x0", "y0", WIDTH, HEIGHT]),
    (Shape::CenterAndSize, [CENTER_X, CENTER_Y, WIDTH, HEIGHT]),
    (Shape::CornerAndSize, ["x l", "y t", WIDTH, HEIGHT]),
    (Shape::Corners, ["l", "t", "r", "b"]),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Corners,
    CornerAndSize,
    CenterAndSize,
}

impl Shape {
    /// The left, top, width and height of a box in this shape.
    pub(super) fn bounds(self, [x, y, third, fourth]: [f64; 4]) -> [f64; 4] {
        match self {
            Self::Corners => [x, y, third - x, fourth - y],
            Self::CornerAndSize => [x, y, third, fourth],
            Self::CenterAndSize => [x - third / 2.0, y - fourth / 2.0, third, fourth],
        }
    }
}

/// The place of each column.
#[derive(Debug, Clone)]
pub(super) struct Fields {
    names: Vec<String>,
    frame: usize,
    counts_from_zero: bool,
    track: usize,
    shape: Shape,
    bounds: [usize; 4],
    confidence: Option<usize>,
    class: [Option<usize>; 2],
    camera: Option<usize>,
}

impl Fields {
    /// From names between spaces or commas.
    pub(super) fn listed(names: &str) -> Result<Self> {
        Self::named(names.split([' ', ',', ';']).filter(|name| !name.is_empty()))
    }

    pub(super) fn named<'a>(header: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let names = Vec::from_iter(header.into_iter().map(str::to_owned));
        let plain = Vec::from_iter(names.iter().map(|name| plain(name)));
        let find = |choices: &str| {
            choices.split(' ').find_map(|choice| plain.iter().position(|name| name == choice))
        };
        let lacks = |what: &str| {
            let found: String = names.join(", ").chars().take(120).collect();
            Error::input(format!("the columns {found:?} do not name {what}"))
        };
        let (shape, bounds) = SHAPES
            .into_iter()
            .find_map(|(shape, [a, b, c, d])| {
                Some((shape, [find(a)?, find(b)?, find(c)?, find(d)?]))
            })
            .ok_or_else(|| {
                lacks("a box, such as left, top, width, height, or x_min, y_min, x_max, y_max")
            })?;
        let frame = find(FRAME).or(find(FRAME_FROM_ZERO)).ok_or_else(|| {
            lacks("the frame; add a column `frame`, or in supervision `frame_index` as custom data")
        })?;
        let class_number = find(CLASS_NUMBER);
        Ok(Self {
            frame,
            counts_from_zero: find(FRAME).is_none(),
            track: find(TRACK).ok_or_else(|| lacks("the track; add a column `track`"))?,
            shape,
            bounds,
            confidence: find(CONFIDENCE),
            // Alone, a `name` may be a person's.
            class: [find(CLASS_NAME).or(class_number.and(find("name"))), class_number],
            camera: find(CAMERA),
            names,
        })
    }

    /// Whether the first six columns are MOTChallenge's.
    pub(super) fn are_mot(&self) -> bool {
        (self.frame, self.track, self.shape, self.bounds)
            == (0, 1, Shape::CornerAndSize, [2, 3, 4, 5])
            && self.camera.is_none()
    }

    /// The cell that says which camera a row is from, if there is such a column.
    pub(super) fn camera<'a>(&self, cells: &[&'a str]) -> Option<&'a str> {
        cells.get(self.camera?).copied()
    }

    /// Adds one row to `boxes`.
    pub(super) fn read(&self, cells: &[&str], boxes: &mut Boxes) -> Result<()> {
        let needed = self.bounds.into_iter().chain([self.frame, self.track]).max().unwrap_or(0);
        if cells.len() <= needed {
            let (count, names) = (cells.len(), self.names[..=needed].join(", "));
            return Err(Error::input(format!("there are only {count} columns for {names}")));
        }
        let frame = cells::whole(cells[self.frame]);
        let frame =
            frame.ok_or_else(|| unfit("frame", cells[self.frame], "a whole number from 0"))?;
        let [a, b, c, d] = self.bounds.map(|at| {
            cells::number(cells[at]).ok_or_else(|| unfit(&self.names[at], cells[at], "a number"))
        });
        let row = TrackRow::new(
            frame,
            cells::track(cells[self.track])?,
            self.shape.bounds([a?, b?, c?, d?]),
        );
        let optional =
            |at: Option<usize>| at.and_then(|at| cells.get(at).copied()).unwrap_or_default();
        boxes.first_frame = self.counts_from_zero.then_some(0);
        boxes.push(row, cells::confidence(optional(self.confidence)), self.class.map(optional))
    }
}

/// Without what `bb_left`, `bbox.x1` and `width (px)` add to a name.
fn plain(name: &str) -> String {
    let name = bare(name);
    let name = ["boundingbox", "bbox", "box", "bb"]
        .iter()
        .find_map(|own| name.strip_prefix(own))
        .unwrap_or(&name);
    ["px", "pixels", "normalized", "norm"]
        .iter()
        .find_map(|own| name.strip_suffix(own))
        .unwrap_or(name)
        .to_owned()
}
