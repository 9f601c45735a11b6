//! Calibration on people whom training sets aside.
//!
//! The model is not fitted again on everyone afterwards. That would change the scale of its
//! distances by up to a quarter, and the rate of false matches severalfold.

use std::collections::BTreeMap;

use reid_core::{Context, Error, Labels, Result, Samples, Side};
use reid_linalg::Rng;

use super::Calibration;
use crate::Model;
use crate::pipeline::Input;

/// Fewer people give too few pairs, and more add little.
const MIN_PEOPLE: usize = 12;
const MAX_PEOPLE: usize = 300;

const MAX_IMAGES_PER_PERSON: usize = 4;

/// Some images of each of the people who are set aside.
pub(crate) struct HeldOut {
    indices: Vec<usize>,
}

impl HeldOut {
    pub(crate) const DEFAULT_SHARE: f64 = 0.2;

    /// Takes the images of a random `share` of the people out of `training`, unless they are few.
    pub(crate) fn take(
        training: &mut Vec<usize>,
        labels: &Labels,
        share: f64,
        cx: &Context,
    ) -> Result<Option<Self>> {
        if !(0.0..1.0).contains(&share) {
            let problem = format!("must be at least 0 and under 1, not {share}");
            return Err(Error::parameter("calibration_share", problem));
        }
        let mut images_of = BTreeMap::<_, Vec<_>>::new();
        for &index in training.iter() {
            images_of.entry(labels.people()[index]).or_default().push(index);
        }
        let people = ((share * images_of.len() as f64) as usize).min(MAX_PEOPLE);
        if people < MIN_PEOPLE {
            return Ok(None);
        }
        let mut rng = Rng::new(cx.seed());
        let mut everyone = Vec::from_iter(images_of.into_values());
        rng.shuffle(&mut everyone);
        *training = everyone.split_off(people).concat();
        training.sort_unstable();
        for images in &mut everyone {
            rng.shuffle(images);
            images.truncate(MAX_IMAGES_PER_PERSON);
        }
        Ok(Some(Self { indices: everyone.concat() }))
    }

    /// `model` with its calibration, or without one if these people all look the same to it.
    pub(crate) fn calibrate(&self, model: Model, input: Input<'_>, cx: &Context) -> Result<Model> {
        let labels = input.labels().select(&self.indices);
        let (people, cameras, cx) = (labels.people(), labels.cameras(), &cx.silent());
        let codes = |side| match input {
            Input::Images(dataset) => model.embed_dataset(&dataset.select(&self.indices), side, cx),
            Input::Embeddings(rows, _) => {
                let rows = rows.select(&self.indices);
                model.encode(&Samples::new(&rows).with_cameras(cameras)?, side, cx)
            }
        };
        let (queries, gallery) = (codes(Side::Query)?, codes(Side::Gallery)?);
        let samples = |codes| Samples::new(codes).with_cameras(cameras);
        let distances = model.distances(&samples(&queries)?, &samples(&gallery)?, cx)?;

        let (mut across, mut within) = (Vec::new(), Vec::new());
        for (query, distances) in distances.iter().enumerate() {
            for item in (0..query).filter(|&item| people[item] != people[query]) {
                let shares_camera = cameras[item].is_some() && cameras[item] == cameras[query];
                if shares_camera { &mut within } else { &mut across }.push(distances[item]);
            }
        }
        Ok(model.with_calibration(Calibration::fit(&across, &within).ok()))
    }
}
