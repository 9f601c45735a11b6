//! Queries and candidates of several frames, on generated people.

use reid::data::Scene;
use reid::eval::Pooling;
use reid::two_stage::{Ranking, TwoStage};
use reid::{Context, Image, Query};

use crate::descriptive;

fn track(person: usize, camera: usize, frames: usize) -> Vec<Image> {
    let scene = Scene::new().with_tracks(true);
    (0..frames).map(|moment| scene.draw(person, camera, moment).unwrap()).collect()
}

fn sighting(frames: &[Image]) -> Query<'_> {
    Query::track(frames)
}

#[test]
fn training_on_the_track_beats_training_on_one_frame() {
    const PEOPLE: usize = 150;
    let cx = Context::new();
    let tracks: Vec<_> = (0..PEOPLE).map(|person| track(person, 1, 5)).collect();
    let keyed = tracks.iter().enumerate().map(|(key, frames)| (key.to_string(), sighting(frames)));
    let candidates = TwoStage::thesis().prepare(&descriptive(), keyed, &cx).unwrap();

    let mut ranks = [const { Vec::new() }; 3];
    for person in 0..PEOPLE {
        let frames = track(person, 0, 16);
        let [one, all] =
            [&frames[..1], &frames].map(|f| candidates.search(&sighting(f), &cx).unwrap());
        let rankings = [all.first_ranking(), one.refine(&cx).unwrap(), all.refine(&cx).unwrap()];
        for (ranks, ranking) in ranks.iter_mut().zip(rankings) {
            ranks.push(ranking.rank_of(&person.to_string()).unwrap());
        }
    }
    let mean_ranks =
        ranks.each_ref().map(|ranks| ranks.iter().sum::<usize>() as f64 / PEOPLE as f64);
    println!("mean ranks {mean_ranks:.2?}");
    let rates = ranks.map(|ranks| {
        let within = |top| ranks.iter().filter(|&&rank| rank <= top).count();
        [1, 10, 20].map(|top| 100.0 * within(top) as f64 / PEOPLE as f64)
    });
    let [first_stage, one_frame, whole_track] = rates;
    println!("first stage {first_stage:.1?}, one frame {one_frame:.1?}, track {whole_track:.1?}");
    assert!(whole_track.iter().zip(one_frame).all(|(&track, frame)| track > frame));
    assert!(mean_ranks.is_sorted_by(|worse, better| worse > better), "{mean_ranks:?}");
}

#[test]
fn tracks_are_pooled_as_their_frames_distances_say() {
    let (model, cx) = (descriptive(), Context::new());
    let (query, frames) = (track(0, 0, 2), track(1, 1, 9));
    let views: Vec<_> = frames.iter().map(Image::view).collect();
    let pooled = |pooling| -> Ranking {
        let stage = TwoStage::new().with_pooling(pooling);
        let candidates = stage.prepare(&model, [("track", sighting(&frames))], &cx).unwrap();
        candidates.search(&sighting(&query), &cx).unwrap().first_ranking()
    };
    let pairs = |frame: &Image| model.rank(frame.view(), &views).unwrap();

    let (_, best) = pairs(&query[0]).into_iter().find(|(frame, _)| frame % 2 == 0).unwrap();
    approx::assert_relative_eq!(
        pooled(Pooling::BestOfFive).results()[0].cost(),
        best,
        max_relative = 1e-4
    );
    let mean = query.iter().flat_map(pairs).map(|(_, distance)| distance).sum::<f32>() / 18.0;
    approx::assert_relative_eq!(
        pooled(Pooling::Mean).results()[0].cost(),
        mean,
        max_relative = 1e-4
    );
}
