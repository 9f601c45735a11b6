//! From a detector's outputs to boxes in the pixels of its input.

use reid_core::{BoundingBox, Error, Result, ScoredBox};

use crate::engine::Output;
use crate::graph::Input;

const LOWEST_CONFIDENCE: f32 = 0.1;

#[derive(Debug, Clone)]
pub(super) struct Head {
    pub(super) layout: Layout,
    /// The classes that are people.
    pub(super) people: Vec<usize>,
    /// How many of the numbers after a box are known to be scores. Keypoints or a mask may follow.
    pub(super) rivals: usize,
}

/// A box is a center and a size in pixels, unless something else is said. A *relative* one is in
/// fractions of the input. Numbers in a variant are places among the outputs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// Rows of an offset in a grid's cell, the logarithms of a size in cells, objectness and scores.
    Cells,
    /// Rows of a box, objectness and scores.
    Objectness,
    /// Columns of a box and scores.
    Columns,
    /// Rows of a relative box and scores.
    RelativeScores,
    /// Rows of a relative box, one score and its class.
    RelativeChosen,
    /// Rows of two corners, one score and its class.
    Chosen,
    /// The same in three outputs.
    Labeled { boxes: usize, scores: usize, labels: usize },
    /// Rows of a relative box in one output, and rows of logits in another.
    Logits { boxes: usize, logits: usize, softmax: bool },
}

impl Head {
    /// The makers' default for suppression, if their boxes need it.
    pub(super) fn most_overlap(&self) -> Option<f32> {
        match self.layout {
            Layout::Cells | Layout::Objectness => Some(0.45),
            Layout::Columns => Some(0.7),
            _ => None,
        }
    }

    /// The people in the first image of the batch.
    pub(super) fn read(&self, outputs: &[Output], input: &Input) -> Result<Vec<ScoredBox>> {
        let rows = |place: usize, least: usize| rows(&outputs[place], input, least);
        let relative = |row: &[f32]| {
            let [width, height] = [input.width as f32, input.height as f32];
            centered([row[0] * width, row[1] * height, row[2] * width, row[3] * height])
        };
        let mut found = Vec::new();
        let mut offer = |confidence: f32, bounds: &dyn Fn() -> BoundingBox| {
            if confidence >= LOWEST_CONFIDENCE {
                found.push(ScoredBox::new(bounds(), confidence.min(1.0)));
            }
        };
        let score = |row: &[f32]| self.winning(|class| row.get(class).copied());
        match self.layout {
            Layout::Cells => {
                for (row, [x, y, stride]) in rows(0, 5)?.into_iter().zip(cells(input)) {
                    let in_cells = || [row[0] + x, row[1] + y, row[2].exp(), row[3].exp()];
                    offer(row[4] * score(&row[5..]), &|| centered(in_cells().map(|n| n * stride)));
                }
            }
            Layout::Objectness => {
                for row in rows(0, 5)? {
                    offer(row[4] * score(&row[5..]), &|| {
                        centered([row[0], row[1], row[2], row[3]])
                    });
                }
            }
            Layout::Columns => {
                let rows = rows(0, 0)?;
                let (bounds, scores) =
                    rows.split_first_chunk::<4>().ok_or_else(|| changed(&outputs[0]))?;
                for at in 0..bounds[0].len() {
                    let score = self.winning(|class| Some(scores.get(class)?[at]));
                    offer(score, &|| centered(bounds.map(|row| row[at])));
                }
            }
            Layout::RelativeScores => {
                for row in rows(0, 4)? {
                    offer(score(&row[4..]), &|| relative(row));
                }
            }
            Layout::RelativeChosen => {
                for row in rows(0, 6)?.into_iter().filter(|row| self.is_person(row[5])) {
                    offer(row[4], &|| relative(row));
                }
            }
            Layout::Chosen => {
                for row in rows(0, 6)?.into_iter().filter(|row| self.is_person(row[5])) {
                    offer(row[4], &|| cornered(row));
                }
            }
            Layout::Labeled { boxes, scores, labels } => {
                let rest = outputs[scores].values.iter().zip(&outputs[labels].values);
                for (row, (&score, &label)) in rows(boxes, 4)?.into_iter().zip(rest) {
                    if self.is_person(label) {
                        offer(score, &|| cornered(row));
                    }
                }
            }
            Layout::Logits { boxes, logits, softmax } => {
                for (row, logits) in rows(boxes, 4)?.into_iter().zip(rows(logits, 1)?) {
                    let own = self.best(|class| logits.get(class).copied());
                    let odds_against = if softmax {
                        logits.iter().map(|other| (other - own).exp()).sum::<f32>() - 1.0
                    } else {
                        (-own).exp()
                    };
                    offer(1.0 / (1.0 + odds_against), &|| relative(row));
                }
            }
        }
        Ok(found)
    }

    /// The highest score among the classes of people.
    fn best(&self, score: impl Fn(usize) -> Option<f32>) -> f32 {
        self.people.iter().filter_map(|&class| score(class)).fold(f32::NEG_INFINITY, f32::max)
    }

    /// The same, but 0 if it is too low to matter or another class scores higher.
    fn winning(&self, score: impl Fn(usize) -> Option<f32>) -> f32 {
        let (own, mut rivals) = (self.best(&score), (0..self.rivals).filter_map(&score));
        if own >= LOWEST_CONFIDENCE && rivals.all(|rival| rival <= own) { own } else { 0.0 }
    }

    fn is_person(&self, class: f32) -> bool {
        self.people.iter().any(|&own| own as f32 == class)
    }
}

/// The column, row and stride of each cell of YOLOX's three grids.
pub(super) fn cells(input: &Input) -> impl Iterator<Item = [f32; 3]> {
    [8, 16, 32].into_iter().flat_map(|stride| {
        let (columns, rows) = (input.width.div_ceil(stride), input.height.div_ceil(stride));
        (0..rows * columns).map(move |at| [at % columns, at / columns, stride].map(|n| n as f32))
    })
}

/// The rows of the first image. Their count may differ from frame to frame.
fn rows<'a>(output: &'a Output, input: &Input, least_length: usize) -> Result<Vec<&'a [f32]>> {
    match output.shape[..] {
        [batch, count, length] if batch == input.batch && length >= least_length.max(1) => {
            Ok(output.values.chunks(length).take(count).collect())
        }
        _ => Err(changed(output)),
    }
}

fn changed(output: &Output) -> Error {
    Error::input(format!("the detector gave {output}, unlike on the test pattern"))
}

fn centered([x, y, width, height]: [f32; 4]) -> BoundingBox {
    BoundingBox::new(x - width / 2.0, y - height / 2.0, width, height)
}

fn cornered(row: &[f32]) -> BoundingBox {
    BoundingBox::from_corners(row[0], row[1], row[2], row[3])
}
