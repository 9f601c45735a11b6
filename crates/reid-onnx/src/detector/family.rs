//! Tells the kinds of exports apart, by what their makers' own code writes.

use reid_core::{Error, Result};

use super::classes::Classes;
use super::framing::Framing;
use super::head::{Head, Layout, cells};
use crate::engine::Output;
use crate::graph::{Graph, Input};

/// The second input of RT-DETR and D-FINE: the width and height to which they scale their boxes.
pub(super) const SIZES: &str = "orig_target_sizes";
/// The second input of Hugging Face's DETR: which pixels are no padding.
pub(super) const MASK: &str = "pixel_mask";

/// With COCO's own numbers, which start at 1 for a person and have gaps.
const COCO_SLOTS: usize = 91;
/// With those numbered anew from 0.
const COCO_CLASSES: usize = 80;

/// The count of classes, where an output gives only the best one.
const UNKNOWN: usize = usize::MAX;

const DETR_QUERIES: usize = 100;
const RT_DETR_QUERIES: usize = 300;

#[derive(Debug, Clone)]
pub(super) struct Family {
    pub(super) name: &'static str,
    pub(super) framing: Framing,
    pub(super) head: Head,
}

/// What a file tells before it runs.
pub(super) struct Clues {
    inputs: Vec<String>,
    outputs: Vec<String>,
    classes: Classes,
    /// Ultralytics' `imgsz`, as width and height.
    size: Option<(usize, usize)>,
    is_ultralytics: bool,
    /// RT-DETR and its heirs have deformable attention. DETR and the YOLOs do not.
    is_deformable: bool,
}

impl Clues {
    pub(super) fn of(graph: &Graph) -> Result<Self> {
        if let Some(task) = graph.metadata("task").filter(|task| ["obb", "classify"].contains(task))
        {
            return Err(Error::input(format!(
                "the task `{task}` gives no upright boxes: export a model for `detect`, \
                 `segment` or `pose`"
            )));
        }
        let size = graph.metadata("imgsz").and_then(|text| {
            let (height, width) = text.trim_matches(['[', ']']).split_once(',')?;
            width.trim().parse().ok().zip(height.trim().parse().ok())
        });
        let mut titles = ["head", "description"].into_iter().filter_map(|key| graph.metadata(key));
        let says_rt_detr =
            titles.any(|text| text.to_lowercase().replace('-', "").contains("rtdetr"));
        Ok(Self {
            inputs: graph.input_names().map(String::from).collect(),
            outputs: graph.output_names().map(String::from).collect(),
            classes: Classes::of(graph)?,
            size,
            is_ultralytics: ["stride", "task"].iter().any(|key| graph.metadata(key).is_some()),
            is_deformable: graph.uses("GridSample") || says_rt_detr,
        })
    }

    /// The width and height of the input, where the file leaves them free.
    pub(super) fn free_size(&self) -> (usize, usize) {
        // DETR takes pictures whose shorter side is 800.
        let is_detr = self.takes("pixel_values") && !self.is_deformable;
        self.size.unwrap_or(if is_detr { (1066, 800) } else { (640, 640) })
    }

    /// `outputs` are those of a trial run.
    pub(super) fn family(&self, outputs: &[Output], input: &Input) -> Result<Family> {
        let family = match outputs {
            _ if self.takes(SIZES) => self.labeled(outputs),
            [_, second, ..] if second.shape.len() == 3 => self.with_logits(outputs),
            // Ultralytics' second output holds the prototypes of masks.
            [table] | [table, _] => self.with_one_table(table, input),
            _ => None,
        };
        let is_batched = outputs.iter().all(|output| output.shape.first() == Some(&input.batch));
        family.filter(|_| is_batched).ok_or_else(|| self.unknown(outputs, input))
    }

    fn labeled(&self, outputs: &[Output]) -> Option<Family> {
        let [boxes, scores, labels] =
            [self.gives("boxes")?, self.gives("scores")?, self.gives("labels")?];
        let [batch, count, 4] = outputs[boxes].shape[..] else { return None };
        let fits = [scores, labels].iter().all(|&place| outputs[place].shape == [batch, count]);
        let layout = Layout::Labeled { boxes, scores, labels };
        self.known("RT-DETR", Framing::RT_DETR, layout, UNKNOWN, &[0]).filter(|_| fits)
    }

    fn with_logits(&self, outputs: &[Output]) -> Option<Family> {
        let named = |names: &[&str]| names.iter().find_map(|name| self.gives(name));
        let logits = named(&["logits", "pred_logits", "labels"])?;
        let boxes = named(&["pred_boxes", "boxes", "dets"])?;
        let [batch, queries, classes] = outputs[logits].shape[..] else { return None };
        if outputs[boxes].shape != [batch, queries, 4] {
            return None;
        }
        let (name, framing, softmax) = match classes {
            _ if self.gives("dets").is_some() => ("RF-DETR", Framing::RF_DETR, false),
            COCO_CLASSES => ("RT-DETR", Framing::RT_DETR, false),
            COCO_SLOTS => ("Deformable DETR", Framing::DETR, false),
            // DETR has a last class for "no object".
            _ if classes == COCO_SLOTS + 1 || queries <= DETR_QUERIES && !self.is_deformable => {
                ("DETR", Framing::DETR, true)
            }
            _ => ("RT-DETR", Framing::RT_DETR, false),
        };
        let usual: &[_] = match (name, classes) {
            _ if [COCO_SLOTS, COCO_SLOTS + 1].contains(&classes) => &[1],
            // One class has two slots, and it depends on the training data which is used.
            ("RF-DETR", 2) => &[0, 1],
            _ => &[0],
        };
        self.known(name, framing, Layout::Logits { boxes, logits, softmax }, classes, usual)
    }

    fn with_one_table(&self, table: &Output, input: &Input) -> Option<Family> {
        let [_, rows, columns] = table.shape[..] else { return None };
        let column = |place| table.values.iter().skip(place).step_by(columns.max(1));
        let is_chosen =
            columns >= 6 && column(5).all(|class| class.fract() == 0.0 && *class >= 0.0);
        let edges = || (0..4).flat_map(column);
        let is_relative = rows == RT_DETR_QUERIES
            && columns > 4
            && edges().all(|edge| (0.0..=1.0).contains(edge))
            && edges().any(|&edge| edge > 0.0);
        let yolo =
            |name, layout, classes| self.known(name, Framing::ULTRALYTICS, layout, classes, &[0]);

        if self.is_deformable || is_relative {
            let (layout, classes) = match columns {
                6 if is_chosen => (Layout::RelativeChosen, UNKNOWN),
                _ => (Layout::RelativeScores, columns.checked_sub(4)?),
            };
            self.known("Ultralytics RT-DETR", Framing::ULTRALYTICS_RT_DETR, layout, classes, &[0])
        } else if !self.is_ultralytics && rows == cells(input).count() {
            // YOLOv6 has this shape and takes other input. Its objectness is always 1.
            let classes =
                columns.checked_sub(5).filter(|_| column(4).any(|&score| score != 1.0))?;
            // Offsets in cells and logarithms of sizes stay far below numbers of pixels.
            let is_decoded = column(0).any(|&x| x > input.width as f32 / 2.0)
                || column(3).any(|&height| height > 16.0);
            let layout = if is_decoded { Layout::Objectness } else { Layout::Cells };
            let mut family = self.known("YOLOX", Framing::YOLOX, layout, classes, &[0])?;
            family.head.rivals = classes;
            Some(family)
        } else if is_grid(rows, 3, input) {
            yolo("YOLOv5", Layout::Objectness, columns.checked_sub(5)?)
        } else if is_grid(columns, 1, input) {
            yolo("Ultralytics YOLO", Layout::Columns, rows.checked_sub(4)?)
        } else if is_chosen && (self.is_ultralytics || columns == 6) {
            yolo("Ultralytics YOLO, end to end", Layout::Chosen, UNKNOWN)
        } else {
            None
        }
    }

    /// People are the `usual` classes unless the metadata names others. Either must be among the
    /// `classes` that the output has room for.
    fn known(
        &self,
        name: &'static str,
        framing: Framing,
        layout: Layout,
        classes: usize,
        usual: &[usize],
    ) -> Option<Family> {
        let people = self.classes.people.clone().unwrap_or_else(|| usual.to_vec());
        let fits = people.iter().all(|&class| class < classes);
        let head = Head { layout, people, rivals: self.classes.count };
        fits.then_some(Family { name, framing, head })
    }

    fn takes(&self, name: &str) -> bool {
        self.inputs.iter().any(|input| input == name)
    }

    fn gives(&self, name: &str) -> Option<usize> {
        self.outputs.iter().position(|output| output == name)
    }

    fn unknown(&self, outputs: &[Output], input: &Input) -> Error {
        let named = self.outputs.iter().zip(outputs);
        let given = Vec::from_iter(named.map(|(name, output)| format!("`{name}` with {output}")));
        let (batch, cells) = (input.batch, cells(input).count());
        Error::input(format!(
            "not a known detector: it gives {}. Expected are YOLOX's [{batch}, {cells}, 5 + classes]; \
             Ultralytics' [{batch}, 4 + classes, {cells}], [{batch}, {}, 5 + classes] or [{batch}, \
             boxes, 6]; or the DETR family's `logits` and `pred_boxes`, `dets` and `labels`, or \
             `labels`, `boxes` and `scores` for `{SIZES}`",
            given.join(" and "),
            3 * cells
        ))
    }
}

/// Whether `count` is that of some `anchors` in each cell of a YOLO's grids. Their strides are 8 to
/// 32, and some models add 4 or 64, or leave out 8.
fn is_grid(count: usize, anchors: usize, input: &Input) -> bool {
    let cells = |stride: &usize| input.width.div_ceil(*stride) * input.height.div_ceil(*stride);
    let strides: [&[usize]; 4] = [&[8, 16, 32], &[4, 8, 16, 32], &[8, 16, 32, 64], &[16, 32]];
    strides.iter().any(|strides| count == anchors * strides.iter().map(cells).sum::<usize>())
}
