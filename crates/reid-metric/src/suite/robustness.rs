//! Awkward training data.

use reid_core::{CameraId, Context, ErrorKind, Metric, MetricLearner, Result, TrainingSet};

use super::crowd::Crowd;
use super::{Outcome, ensure};

/// On the plain data, chance is 0.02 and the Euclidean distance reaches about 0.8.
const LEAST_RANK_ONE: f64 = 0.5;

/// How far awkward data may lower the rate below the learner's own on the plain data.
const ALLOWED_LOSS: f64 = 0.15;

struct Bench<'a> {
    learner: &'a dyn MetricLearner,
    train: Crowd,
    test: Crowd,
    plain_rate: f64,
}

pub(super) fn run(learner: &dyn MetricLearner) -> Result<Vec<Outcome>> {
    let (train, test) = (Crowd::noisy(60, 1), Crowd::noisy(50, 2));
    let plain_rate = test.rank_one(&*train.fit(learner)?)?;
    let bench = Bench { learner, train, test, plain_rate };
    Ok(vec![
        ("plain data", at_least(plain_rate, LEAST_RANK_ONE)),
        ("identical rows", bench.identical_rows()),
        ("constant and dependent columns", bench.dependent_columns()),
        ("5 people in 100 dimensions", bench.few_people(100)),
        ("5 people in 27,000 dimensions", bench.few_people(27_000)),
        ("features times 1e-6", bench.scaled(1e-6)),
        ("features times 1e6", bench.scaled(1e6)),
        ("people with one image, and with many", bench.uneven_people()),
        ("people so far apart that there is no impostor", bench.no_impostors()),
        ("no cameras", bench.one_camera(None)),
        ("one camera", bench.one_camera(Some(CameraId::named("a")))),
        ("no matching pair", bench.no_matching_pair()),
        ("pairs in place of labels", bench.bare_pairs()),
    ])
}

fn at_least(rate: f64, floor: f64) -> Result<()> {
    ensure(rate >= floor, || format!("the rate at rank 1 is {rate:.2}, under {floor:.2}"))
}

impl Bench<'_> {
    fn ranks_well(&self, metric: &dyn Metric, test: &Crowd) -> Result<()> {
        at_least(test.rank_one(metric)?, self.plain_rate - ALLOWED_LOSS)
    }

    fn identical_rows(&self) -> Result<()> {
        // Row 1 becomes a copy of its own match, and row 3 a copy of someone else.
        let mut train = self.train.clone();
        train.rows.row_mut(1).copy_from_slice(self.train.rows.row(0));
        train.rows.row_mut(3).copy_from_slice(self.train.rows.row(4));
        self.ranks_well(&*train.fit(self.learner)?, &self.test)
    }

    fn dependent_columns(&self) -> Result<()> {
        let widen = |row: &[f32]| [row, &[5.0, 0.0, row[0], (row[1] + row[3]) / 2.0]].concat();
        self.ranks_well(&*self.train.mapped(widen).fit(self.learner)?, &self.test.mapped(widen))
    }

    fn few_people(&self, dim: usize) -> Result<()> {
        let crowd = Crowd::new(5, dim, |_| 0.2, 3);
        at_least(crowd.rank_one(&*crowd.fit(self.learner)?)?, 1.0)
    }

    fn scaled(&self, factor: f32) -> Result<()> {
        let scale = |row: &[f32]| row.iter().map(|value| value * factor).collect();
        let rate =
            self.test.mapped(scale).rank_one(&*self.train.mapped(scale).fit(self.learner)?)?;
        ensure((rate - self.plain_rate).abs() <= 0.1, || {
            format!("the rate at rank 1 went from {:.2} to {rate:.2}", self.plain_rate)
        })
    }

    fn uneven_people(&self) -> Result<()> {
        // The last ten people lose an image. The first gains four, each a little different.
        let rows: Vec<usize> =
            (0..120).filter(|row| *row < 100 || row % 2 == 0).chain([0, 1, 0, 1]).collect();
        let mut train = self.train.select(&rows);
        (110..114).for_each(|row| train.rows.row_mut(row)[row % 12] += 0.1);
        self.ranks_well(&*train.fit(self.learner)?, &self.test)
    }

    fn no_impostors(&self) -> Result<()> {
        let [train, test] = [4, 5].map(|seed| Crowd::new(20, 12, |_| 0.002, seed));
        at_least(test.rank_one(&*train.fit(self.learner)?)?, 1.0)
    }

    fn one_camera(&self, camera: Option<CameraId>) -> Result<()> {
        let [train, test] = [&self.train, &self.test]
            .map(|crowd| Crowd { cameras: vec![camera; crowd.people.len()], ..crowd.clone() });
        self.ranks_well(&*train.fit(self.learner)?, &test)
    }

    fn no_matching_pair(&self) -> Result<()> {
        let unlabeled = TrainingSet::unlabeled(self.train.samples()?)?;
        let needs_labels = self.learner.fit(&unlabeled, &Context::new()).is_err();
        let strangers =
            Crowd { people: (0..self.train.people.len()).collect(), ..self.train.clone() };
        match strangers.fit(self.learner) {
            Ok(_) => ensure(!needs_labels, || "it needs labels, yet gave a model".into()),
            Err(error) if error.kind() == ErrorKind::InvalidInput && needs_labels => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// A learner either learns from pairs, or says that it needs labels.
    fn bare_pairs(&self) -> Result<()> {
        let same: Vec<_> = (0..60).map(|person| (2 * person, 2 * person + 1)).collect();
        let others =
            |person: usize| (1..=20).map(move |step| (2 * person, 2 * ((person + step) % 60) + 1));
        let different: Vec<_> = (0..60).flat_map(others).collect();
        let data = TrainingSet::from_pairs(self.train.samples()?, &same, &different)?;
        match self.learner.fit(&data, &Context::new()) {
            Ok(metric) => self.ranks_well(&*metric, &self.test),
            Err(error)
                if error.kind() == ErrorKind::InvalidInput
                    && error.to_string().contains("label") =>
            {
                Ok(())
            }
            Err(error) => Err(error),
        }
    }
}
