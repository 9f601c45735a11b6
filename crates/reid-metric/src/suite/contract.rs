//! What callers may assume of any metric.

use reid_core::{
    Context, Error, ErrorKind, Geometry, Matrix, Metric, MetricLearner, Registry, Result, Sample,
    Samples, Side,
};
use reid_linalg::squared_distance;

use super::crowd::Crowd;
use super::{Outcome, ensure};

pub(super) fn run(learner: &dyn MetricLearner, registry: &Registry) -> Result<Vec<Outcome>> {
    let (train, test) = (Crowd::noisy(40, 6), Crowd::noisy(10, 7));
    let metric = &*train.fit(learner)?;
    Ok(vec![
        ("the same bits on any number of threads", repeats(learner, &train, &test)),
        ("a row does not depend on its batch", ignores_batch(metric)),
        ("bad rows are refused", refuses_bad_rows(metric, &test)),
        ("the geometry holds", keeps_geometry(metric, &test)),
        ("saving and loading", survives_saving(metric, &test, registry)),
    ])
}

fn repeats(learner: &dyn MetricLearner, train: &Crowd, test: &Crowd) -> Result<()> {
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|cause| Error::new(ErrorKind::Io, cause.to_string()))?;
        pool.install(|| test.distances(&*train.fit(learner)?))
    });
    ensure(one? == three?, || "two fits with one seed differ".into())
}

/// Every row of a batch that is long enough to be cut into blocks, against the same row alone.
fn ignores_batch(metric: &dyn Metric) -> Result<()> {
    const PEOPLE: usize = 170;
    let crowd = Crowd::noisy(PEOPLE, 8);
    let all = crowd.distances(metric)?;
    // Rankings hang on the differences between distances, however far those lie from zero.
    let values = all.as_slice().iter().copied();
    let (least, most) = (values.clone().fold(f32::MAX, f32::min), values.fold(f32::MIN, f32::max));
    let tolerance = 2e-4 * (most - least) + 1e-5 * most.abs().max(least.abs());
    for (query, item) in (0..PEOPLE).map(|person| (person, (person + 3) % PEOPLE)) {
        let alone = crowd.select(&[2 * query, 2 * item + 1]).distances(metric)?.row(0)[0];
        let among_others = all.row(query)[item];
        ensure((among_others - alone).abs() <= tolerance, || {
            format!(
                "query {query} is {alone} from item {item} alone, and {among_others} in a batch"
            )
        })?;
    }
    Ok(())
}

fn refuses_bad_rows(metric: &dyn Metric, test: &Crowd) -> Result<()> {
    let encode = |rows: &Matrix| metric.encode(&Samples::new(rows), Side::Gallery, &Context::new());
    let mut broken = test.rows.clone();
    broken.row_mut(2)[1] = f32::NAN;
    ensure(encode(&broken).is_err(), || "a NaN was encoded".into())?;
    ensure(encode(&Matrix::zeros(2, 13)).is_err(), || {
        "rows of another length were encoded".into()
    })?;
    ensure(encode(&Matrix::zeros(0, 12))?.nrows() == 0, || "no rows gave some codes".into())?;

    let codes = encode(&test.rows)?;
    let gallery = Samples::new(&codes).with_layout(metric.code_layout())?;
    let (long, mut out) = ([codes.row(0), &[0.0]].concat(), vec![0.0; codes.nrows()]);
    let long_query = metric.distances(Sample::new(&long), &gallery, &mut out);
    ensure(long_query.is_err(), || "a query of another length was compared".into())?;
    let short_output = metric.distances(gallery.sample(0), &gallery, &mut out[1..]);
    ensure(short_output.is_err(), || "too few places for distances were accepted".into())
}

fn keeps_geometry(metric: &dyn Metric, test: &Crowd) -> Result<()> {
    let samples = test.samples()?;
    let codes = metric.encode(&samples, Side::Gallery, &Context::new())?;
    let (gallery, mut distances) =
        (samples.mapped(&codes, metric.code_layout())?, vec![0.0; codes.nrows()]);
    metric.distances(gallery.sample(0), &gallery, &mut distances)?;
    for (code, distance) in codes.iter().zip(distances) {
        let plain = squared_distance(codes.row(0), code);
        let holds = match metric.geometry() {
            Geometry::SquaredEuclidean => (distance - plain).abs() <= 1e-4 * plain,
            _ => distance.is_finite(),
        };
        ensure(holds, || {
            format!("gallery codes at squared distance {plain} are given {distance}")
        })?;
    }
    Ok(())
}

fn survives_saving(metric: &dyn Metric, test: &Crowd, registry: &Registry) -> Result<()> {
    let loaded = match metric.to_state() {
        Err(error) if error.kind() == ErrorKind::Unsupported => return Ok(()),
        state => registry.load_metric(&state?)?,
    };
    ensure(test.distances(&*loaded)? == test.distances(metric)?, || {
        "the loaded metric differs".into()
    })
}

#[cfg(test)]
mod tests {
    use reid_core::{Component, Layout};

    use super::*;

    /// The Euclidean distance plus `offset`, on codes that `fault` spoils batch by batch.
    #[derive(Debug)]
    struct Spoiled {
        layout: Layout,
        offset: f32,
        fault: fn(&mut Matrix),
    }

    impl Component for Spoiled {}

    impl Metric for Spoiled {
        fn input_dim(&self) -> usize {
            self.layout.dim()
        }

        fn code_layout(&self) -> &Layout {
            &self.layout
        }

        fn encode(&self, descriptors: &Samples<'_>, side: Side, _: &Context) -> Result<Matrix> {
            let mut codes = descriptors.rows().to_matrix();
            if side == Side::Gallery {
                (self.fault)(&mut codes);
            }
            Ok(codes)
        }

        fn distances(&self, query: Sample<'_>, items: &Samples<'_>, out: &mut [f32]) -> Result<()> {
            for (out, item) in out.iter_mut().zip(items.iter()) {
                *out = self.offset + squared_distance(query.values(), item.values());
            }
            Ok(())
        }
    }

    fn passes(offset: f32, fault: fn(&mut Matrix)) -> bool {
        ignores_batch(&Spoiled { layout: Layout::vector(12), offset, fault }).is_ok()
    }

    #[test]
    fn the_batch_check_finds_one_spoiled_row_a_late_block_and_a_fault_beside_an_offset() {
        assert!(passes(0.0, |_| ()) && passes(1e4, |_| ()));
        assert!(!passes(0.0, |codes| {
            if codes.nrows() > 1 {
                codes.row_mut(0)[0] += 1.0;
            }
        }));
        assert!(
            !passes(0.0, |codes| (160..codes.nrows()).for_each(|row| codes.row_mut(row).reverse()))
        );
        assert!(!passes(1e4, |codes| {
            (1..codes.nrows()).for_each(|row| codes.row_mut(row)[0] += 0.2);
        }));
    }
}
