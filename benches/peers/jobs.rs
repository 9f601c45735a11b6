//! The timed jobs, each through the public API with its default parameters.

use reid::data::Scene;
use reid::eval::{Reranker, score_distances};
use reid::{
    Block, CameraId, Context, Dataset, Extractor, Gallery, Image, Label, Labels, Layout, Matrix,
    Model, Options, Result, Samples, Side, TrainingSet,
};

use crate::{Outcome, Session};

const WIDTH: usize = 48;
const HEIGHT: usize = 128;
const PEOPLE: usize = 632;
const HITS: usize = 10;

/// The pixels of VIPeR or of drawn people: everyone from one camera, then from the other.
pub(crate) fn crops(session: &Session, viper: Option<&str>) -> Outcome {
    let dataset =
        viper.map_or_else(|| Scene::new().with_people(PEOPLE).dataset(), Dataset::open)?;
    let labels = dataset.labels().as_slice();
    let mut order: Vec<usize> = (0..labels.len()).collect();
    order.sort_by_key(|&index| (labels[index].camera(), labels[index].person()));
    let pixels = |images: Vec<Image>| {
        let values = images.iter().flat_map(Image::rgb).map(|&value| value.into());
        Matrix::new(values.collect(), WIDTH * HEIGHT * 3)
    };
    session.serve(|| dataset.load(&order, &Context::new()), pixels)
}

pub(crate) fn extract(session: &Session, descriptor: &str) -> Outcome {
    describe(session, &reid::registry().extractor(descriptor, &Options::new())?)
}

/// ONNX Runtime if its `library` is given.
#[cfg(feature = "networks")]
fn engine(library: Option<&String>) -> reid::Engine {
    library.map_or(reid::Engine::BuiltIn, |path| reid::Engine::OnnxRuntime(path.into()))
}

#[cfg(feature = "networks")]
pub(crate) fn embed(session: &Session, network: &str, library: Option<&String>) -> Outcome {
    let options = reid::NetworkOptions::new().with_engine(engine(library));
    describe(session, &reid::Network::open_with(network, &options)?)
}

/// From a frame's pixels to its boxes. The answer is their confidences.
#[cfg(feature = "networks")]
pub(crate) fn detect(session: &Session, detector: &str, library: Option<&String>) -> Outcome {
    use reid::Detector;
    let detector = reid::OnnxDetector::open_with(detector, &engine(library))?;
    let rows = session.input("frame")?;
    let levels = rows.as_slice().iter().map(|&level| level as u8).collect();
    let frame = Image::new(levels, rows.ncols() / 3, rows.nrows())?;
    session.serve(
        || detector.detect(frame.view()),
        |boxes| Matrix::new(boxes.iter().map(|found| found.confidence()).collect(), 1),
    )
}

fn describe(session: &Session, extractor: &impl Extractor) -> Outcome {
    let image = |row: &[f32]| Image::new(row.iter().map(|&v| v as u8).collect(), WIDTH, HEIGHT);
    let images = session.input("crops")?.iter().map(image).collect::<Result<Vec<_>>>()?;
    let crops: Vec<_> = images.iter().map(Image::view).collect();
    session.serve(|| extractor.extract(&crops, &Context::new()), Ok)
}

/// From the matrices to all distances, so the factorizations are timed too.
pub(crate) fn forstner(session: &Session) -> Outcome {
    let (queries, gallery) = (session.input("queries")?, session.input("gallery")?);
    let (layout, cx) = (Layout::new(vec![Block::spd(6); 7]), Context::new());
    let queries = Samples::new(&queries).with_layout(&layout)?;
    let gallery = Samples::new(&gallery).with_layout(&layout)?;
    let learner = reid::registry().learner("forstner", &Options::new())?;
    let model = reid::Pipeline::for_embeddings(learner)
        .train_samples(&TrainingSet::unlabeled(gallery.clone())?)?;
    let distances = || {
        let queries = model.encode(&queries, Side::Query, &cx)?;
        let gallery = model.encode(&gallery, Side::Gallery, &cx)?;
        model.distances(&Samples::new(&queries), &Samples::new(&gallery), &cx)
    };
    session.serve(distances, Ok)
}

/// The training rows are everyone from one camera, then from the other. The answer is test codes.
pub(crate) fn fit(session: &Session, learner: &str) -> Outcome {
    let (train, test, cx) = (session.input("train")?, session.input("test")?, Context::new());
    let learner = reid::registry().learner(learner, &Options::new())?;
    let count = train.nrows() / 2;
    let people: Vec<usize> = (0..count).chain(0..count).collect();
    let cameras = ["a", "b"].map(|name| vec![Some(CameraId::named(name)); count]).concat();
    let data = TrainingSet::new(Samples::new(&train).with_cameras(&cameras)?, &people)?;
    session.serve(
        || learner.fit(&data, &cx),
        |metric| metric.encode(&Samples::new(&test), Side::Gallery, &cx),
    )
}

/// The answer is the row numbers of each query's ten hits.
pub(crate) fn search(session: &Session) -> Outcome {
    let (queries, codes) = (session.input("queries")?, session.input("gallery")?);
    let gallery = Gallery::in_memory(Model::for_embeddings("peers", codes.ncols())?)?;
    gallery.add_all((0..codes.nrows()).map(|row| row.to_string()).zip(codes.iter()))?;
    session.serve(
        || gallery.search_all(queries.iter(), HITS),
        |hits| {
            let rows = hits.iter().flatten().filter_map(|hit| hit.key().parse().ok());
            Matrix::new(rows.collect(), HITS)
        },
    )
}

/// Labels are rows of person and camera. The answer is mAP, then the matching rates to rank 20.
pub(crate) fn score(session: &Session) -> Outcome {
    let labels = |name| -> Result<Labels> {
        let label = |row: &[f32]| Label::new(row[0].to_string()).with_camera(row[1].to_string());
        Ok(session.input(name)?.iter().map(label).collect())
    };
    let (distances, queries, gallery) =
        (session.input("distances")?, labels("queries")?, labels("gallery")?);
    let measures = || {
        let result = score_distances(&distances, &queries, &gallery, &Context::new())?;
        let rates = (1..=20).map(|rank| result.matching_rate(rank));
        Ok([result.map()].into_iter().chain(rates).map(|one| one.mean() as f32).collect())
    };
    session.serve(measures, |measures| Matrix::new(measures, 1))
}

pub(crate) fn rerank(session: &Session) -> Outcome {
    let (queries, gallery) = (session.input("queries")?, session.input("gallery")?);
    let model = Model::for_embeddings("peers", queries.ncols())?;
    let (queries, gallery) = (Samples::new(&queries), Samples::new(&gallery));
    let reranker: Reranker = "k-reciprocal".parse()?;
    session.serve(|| reranker.rerank(model.metric(), &queries, &gallery, &Context::new()), Ok)
}

/// Every distance among the queries and the gallery, a block at a time and none kept.
pub(crate) fn all_pairs(session: &Session) -> Outcome {
    const BLOCK: usize = 192;
    let mut codes = session.input("queries")?;
    codes.append(session.input("gallery")?.view())?;
    let (model, all) = (Model::for_embeddings("peers", codes.ncols())?, Samples::new(&codes));
    let pass = || {
        (0..all.len()).step_by(BLOCK).try_for_each(|start| {
            let block = all.slice(start..all.len().min(start + BLOCK));
            model.distances(&block, &all, &Context::new()).map(|_| ())
        })
    };
    session.serve(pass, |()| Ok(Matrix::zeros(1, 1)))
}
