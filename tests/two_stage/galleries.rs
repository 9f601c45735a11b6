//! A gallery as the first stage, and the conversions between its types and those of the second.

use reid::data::Scene;
use reid::two_stage::{Ranked, Ranking, Shortlist, TwoStage};
use reid::{Context, Filter, Gallery, Image, Item, Model, Pipeline, Preset, Query};

use crate::descriptive;

const PEOPLE: usize = 40;

/// Each person under cameras 1 and 2, in the order of their keys.
fn views() -> Vec<(Item, Image)> {
    let view = |(person, camera): (usize, usize)| {
        let item = Item::new(format!("{person:02}-{camera}")).with_person(person.to_string());
        (item.with_camera(camera.to_string()), draw(person, camera))
    };
    (0..PEOPLE).flat_map(|person| [(person, 1), (person, 2)]).map(view).collect()
}

fn draw(person: usize, camera: usize) -> Image {
    Scene::new().with_cameras(3).draw(person, camera, 0).unwrap()
}

fn gallery(model: Model) -> Gallery {
    let gallery = Gallery::in_memory(model).unwrap().with_crops(true);
    views().into_iter().for_each(|(item, crop)| _ = gallery.add(item, &crop).unwrap());
    gallery
}

fn trained() -> Model {
    let others = Scene::new().with_people(30).with_seed(9).dataset().unwrap();
    Pipeline::preset(Preset::Fast).train(&others).unwrap()
}

fn search_in(gallery: &Gallery, query: &Image) -> Shortlist {
    TwoStage::new().search_with(gallery, query, 500, &Context::new()).unwrap()
}

fn refined(search: &Shortlist) -> Ranking {
    search.refine(&Context::new()).unwrap()
}

fn keys(ranking: &Ranking) -> Vec<&str> {
    ranking.results().iter().map(Ranked::key).collect()
}

#[test]
fn a_gallery_takes_marks_as_prepared_candidates_do() {
    let (views, query, cx) = (views(), draw(3, 0), Context::new());
    for model in [descriptive(), trained()] {
        let keyed = views
            .iter()
            .map(|(item, crop)| (item.key(), Query::new(crop).with_camera(item.camera().unwrap())));
        let candidates = TwoStage::new().prepare(&model, keyed, &cx).unwrap();
        let prepared = candidates.search(&Query::new(query.view()), &cx).unwrap();
        let [ours, theirs] = [search_in(&gallery(model), &query), prepared].map(|mut search| {
            search.like("03-2").unwrap();
            search.unlike("11-1").unwrap();
            refined(&search)
        });
        assert_eq!(keys(&ours), keys(&theirs));
    }
}

#[test]
fn after_a_trained_model_unliking_is_skipping() {
    let mut search = search_in(&gallery(trained()), &draw(3, 0));
    let before = search.first_ranking();
    let (wrong, rest) = (&keys(&before)[..5], &keys(&before)[5..]);
    wrong.iter().for_each(|key| search.unlike(key).unwrap());
    assert_eq!(keys(&refined(&search)), [rest, wrong].concat());
}

#[test]
fn striking_out_the_top_of_the_first_ranking_keeps_what_was_next_in_line() {
    let (gallery, mut rescued) = (gallery(descriptive()), 0);
    for person in 0..8 {
        let mut search = search_in(&gallery, &draw(person, 0));
        let (first, unmarked) = (search.first_ranking(), refined(&search));
        let (shown, passed_over) = (keys(&first), 2);
        let wrong = Vec::from_iter((0..8).filter(|&at| at != passed_over).map(|at| shown[at]));
        wrong.iter().for_each(|key| search.unlike(key).unwrap());
        let next_in_line = [shown[passed_over], shown[8]];
        assert_eq!(keys(&refined(&search))[..2], next_in_line);
        let left = keys(&unmarked).into_iter().filter(|key| !wrong.contains(key));
        rescued += usize::from(!left.take(2).eq(next_in_line));
    }
    assert!(rescued > 0, "refining alone would have put them first");
}

#[test]
fn liking_one_cameras_view_lifts_the_others() {
    for model in [descriptive(), trained()] {
        let (gallery, mut skipping, mut liking) = (gallery(model), 0, 0);
        for person in 0..PEOPLE {
            let mut search = search_in(&gallery, &draw(person, 0));
            let [liked, other] = [1, 2].map(|camera| format!("{person:02}-{camera}"));
            let ahead = |ranking: Ranking| {
                let keys = keys(&ranking).into_iter().filter(|&key| key != liked);
                keys.take_while(|&key| key != other).count()
            };
            skipping += ahead(refined(&search));
            search.like(&liked).unwrap();
            liking += ahead(refined(&search));
        }
        assert!(
            liking < skipping,
            "{liking} strangers come first, and {skipping} without the like"
        );
    }
}

#[test]
fn a_gallerys_search_and_hits_carry_over() {
    let (gallery, query) = (gallery(descriptive()), draw(3, 0));
    let people = reid::Search::people(5).with_filter(Filter::new().with_camera("2"));
    let hits = gallery.search(&query, people.clone()).unwrap();
    let stage = TwoStage::new().with_negatives(4);
    let search = stage.search_with(&gallery, &query, people, &Context::new()).unwrap();

    let first = search.first_ranking();
    for (result, hit) in first.results()[..5].iter().zip(&hits) {
        assert_eq!(
            (result.key(), result.cost(), result.hit()),
            (hit.key(), hit.distance(), Some(hit))
        );
    }
    let refined = refined(&search);
    assert_eq!(refined.results().len(), 5 + 4);
    for result in refined.results() {
        let hit = result.hit().unwrap();
        assert_eq!((hit.key(), hit.item().camera()), (result.key(), Some("2")));
    }
}

#[test]
fn an_embedding_cannot_be_refined() {
    let (gallery, cx) = (gallery(descriptive()), Context::new());
    let refusal = TwoStage::new().search_with(&gallery, &[0.5_f32; 8], 5, &cx).unwrap_err();
    assert!(refusal.to_string().contains("not embeddings"));
}
