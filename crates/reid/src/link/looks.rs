//! Gets a model, and the codes by which it links.

use reid_core::{Context, Label, Labels, Matrix, Result};
use reid_track::{clear_examples, sure_groups};

use super::cues::Fitted;
use super::material::Material;
use super::teaching::Lesson;
use crate::model::Model;
use crate::pipeline::{Described, ForLinking, Input, Pipeline};

/// Where the model comes from.
#[derive(Debug, Clone)]
pub(super) enum Origin {
    Given(Model),
    Learned(Pipeline),
    /// The one that a folder keeps, with its codes.
    #[cfg_attr(not(feature = "images"), expect(dead_code))]
    Resumed(Model),
}

#[derive(Debug)]
pub(super) struct Looks {
    pub(super) model: Model,
    /// One for each of the material's images.
    pub(super) codes: Matrix,
    /// Whether the model's metric made them. Otherwise they are points in space.
    pub(super) is_by_model: bool,
}

impl Origin {
    pub(super) fn saved_cues(&self) -> &[Fitted] {
        match self {
            Self::Given(model) | Self::Resumed(model) => &model.site().cues,
            Self::Learned(_) => &[],
        }
    }

    /// A pipeline learns from the sure groups that `cues` find, where there are boxes.
    pub(super) fn looks(
        &self,
        (input, material): (Input<'_>, &Material),
        cues: &[Fitted],
        lesson: Option<&Lesson>,
        uses_time: bool,
        cx: &Context,
    ) -> Result<Looks> {
        let (model, described) = match self {
            Self::Given(model) | Self::Resumed(model) => {
                model.warn_of_unseen(input.labels().as_slice().iter().map(Label::camera), cx);
                (model.clone(), None)
            }
            Self::Learned(pipeline) => {
                let pipeline = pipeline.clone().with_context(cx.clone());
                let pipeline =
                    if uses_time { pipeline } else { pipeline.with_calibration_share(0.0) };
                let groups = image_groups((input, material), cues, lesson, cx)?;
                train(&pipeline, (input, material), groups, lesson, uses_time)?
            }
        };
        Ok(match described {
            Some(Described { codes, is_by_model }) => Looks { model, codes, is_by_model },
            None => Looks { codes: material.codes(&model, input, cx)?, model, is_by_model: true },
        })
    }
}

/// The sure group of each of the input's images, if there are boxes.
fn image_groups(
    (input, material): (Input<'_>, &Material),
    cues: &[Fitted],
    lesson: Option<&Lesson>,
    cx: &Context,
) -> Result<Option<Vec<usize>>> {
    if material.tracklets[0].sightings().is_empty() {
        return Ok(None);
    }
    let mut group_of = vec![0; input.labels().len()];
    let groups = sure_groups(&material.tracklets, cues, cx)?;
    let groups = lesson.iter().fold(groups, |groups, lesson| lesson.regrouped(&groups));
    for (group, tracklets) in groups.iter().enumerate() {
        let images = tracklets.iter().flat_map(|&at| &material.sources[at].images);
        images.for_each(|&image| group_of[image] = group);
    }
    Ok(Some(group_of))
}

fn train(
    pipeline: &Pipeline,
    (input, material): (Input<'_>, &Material),
    groups: Option<Vec<usize>>,
    lesson: Option<&Lesson>,
    uses_time: bool,
) -> Result<(Model, Option<Described>)> {
    let mut labels = input.labels().as_slice().to_vec();
    if let (Some(lesson), None) = (lesson, &groups) {
        lesson.name_rows(&mut labels, material);
    }
    let labels = labels.into_iter().enumerate().map(|(image, label)| {
        let label = if uses_time { label } else { label.with_time(f64::NAN) };
        // A tracker's track may show several people, but a sure group does not.
        groups.iter().fold(label, |label, groups| label.with_track(groups[image].to_string()))
    });
    let (labels, images) = (Labels::from_iter(labels), material.images());
    let sources = material.sources.iter().zip(clear_examples(&material.tracklets));
    let mut unclear =
        Vec::from_iter(sources.filter(|own| !own.1).flat_map(|own| own.0.images.clone()));
    unclear.sort_unstable();
    let linking =
        Some(ForLinking { images: &images, sure_groups: groups.as_deref(), unclear: &unclear });
    match input {
        Input::Images(dataset) => {
            pipeline.train_for(Input::Images(&dataset.clone().with_labels(labels)?), linking)
        }
        Input::Embeddings(rows, _) => pipeline.train_for(Input::Embeddings(rows, &labels), linking),
    }
}
