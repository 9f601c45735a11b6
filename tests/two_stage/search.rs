//! What a search promises, on generated people.

use std::sync::{Mutex, mpsc};

use reid::data::Scene;
use reid::eval::{Plan, Protocol};
use reid::two_stage::{Mark, Ranking, Shortlist, TwoStage};
use reid::{
    CancelToken, Comparison, Context, EntryKind, ErrorKind, Image, Pipeline, Preset, Query, Result,
};

use crate::descriptive;

fn crowd(count: usize) -> Vec<Image> {
    (0..count).map(|person| Scene::new().draw(person, 1, 0).unwrap()).collect()
}

fn query() -> Image {
    Scene::new().draw(3, 0, 0).unwrap()
}

/// Keys are the crops' places.
fn search_among(stage: &TwoStage, query: &Image, crops: &[Image]) -> Result<Shortlist> {
    let cx = Context::new();
    let keyed =
        crops.iter().enumerate().map(|(at, crop)| (at.to_string(), Query::new(crop.view())));
    stage.prepare(&descriptive(), keyed, &cx)?.search(&Query::new(query.view()), &cx)
}

fn search() -> Shortlist {
    search_among(&TwoStage::new(), &query(), &crowd(40)).unwrap()
}

fn refined(search: &Shortlist) -> Ranking {
    search.refine(&Context::new()).unwrap()
}

fn keys(ranking: &Ranking) -> Vec<&str> {
    ranking.results().iter().map(|result| result.key()).collect()
}

#[test]
fn the_first_ranking_is_the_models_own() {
    let crops = crowd(40);
    let views: Vec<_> = crops.iter().map(Image::view).collect();
    let own = descriptive().rank(query().view(), &views).unwrap();
    let own: Vec<_> = own.iter().map(|(at, _)| at.to_string()).collect();
    assert_eq!(keys(&search().first_ranking()), own);

    let unmoved = search_among(&TwoStage::new().with_first_stage_weight(1.0), &query(), &crops);
    assert_eq!(keys(&refined(&unmoved.unwrap())), own);
    assert_ne!(keys(&refined(&search())), own);
}

#[test]
fn resuming_from_the_first_ranking_refines_alike() {
    let (crops, search, query) = (crowd(40), search(), query());
    let first = search.first_ranking();
    let ranking = crops.iter().enumerate().map(|(at, crop)| {
        let result = &first.results()[first.rank_of(&at.to_string()).unwrap() - 1];
        (result.key(), Query::new(crop.view()), result.cost())
    });
    let resumed = TwoStage::new().resume(&Query::new(query.view()), ranking, &Context::new());
    assert_eq!(refined(&resumed.unwrap()).results(), refined(&search).results());
}

#[test]
fn a_benchmark_ranks_as_a_search_does() {
    let (people, cx) = (Scene::new().with_people(60).dataset().unwrap(), Context::new());
    let plan = Plan::new(Protocol::Directed).with_trials(1);
    let mut method = TwoStage::new().method(&descriptive(), &people);
    let scored = plan.evaluate(people.labels(), &mut method, &cx).unwrap().trials()[0].ranks();

    let trial = &plan.trials(people.labels(), &cx).unwrap()[0];
    let [queries, gallery] = [trial.queries(), trial.gallery()];
    let crops = people.load(gallery.indices(), &cx).unwrap();
    for ((&image, person), rank) in
        queries.indices().iter().zip(queries.people()).zip(scored).take(8)
    {
        let search = search_among(&TwoStage::new(), &people.image(image).unwrap(), &crops).unwrap();
        let key = gallery.people().iter().position(|other| other == person).unwrap().to_string();
        assert_eq!(refined(&search).rank_of(&key).map(|rank| rank as f64), rank);
    }
}

#[test]
fn marks_move_results_and_undoing_them_restores_the_ranking() {
    let mut search = search();
    let plain = refined(&search);
    let (best, middling) = (keys(&plain)[0], keys(&plain)[15]);

    search.like(middling).unwrap();
    let liked = refined(&search);
    assert!(liked.rank_of(middling).unwrap() < 16);
    search.unlike(best).unwrap();
    search.unlike(middling).unwrap();
    assert!([best, middling].iter().all(|key| refined(&search).rank_of(key) > Some(38)));
    assert_eq!(search.first_ranking().results().iter().filter_map(|r| r.mark()).count(), 2);

    assert_eq!(search.undo(), Some((middling, Mark::Unlike)));
    search.unmark(best).unwrap();
    assert_eq!(refined(&search).results(), liked.results());
    assert_eq!(search.undo(), Some((middling, Mark::Like)));
    assert_eq!(search.undo(), None);
    assert_eq!(refined(&search).results(), plain.results());
}

#[test]
fn any_marks_leave_a_whole_ranking() {
    for mark in [Shortlist::like, Shortlist::unlike] {
        let mut search = search();
        (0..40).for_each(|key| mark(&mut search, &key.to_string()).unwrap());
        assert_eq!(refined(&search).results().len(), 40);
    }
}

#[test]
fn the_background_and_any_thread_count_give_the_same_ranking() {
    let background = search().refine_in_background(&Context::new()).unwrap().wait().unwrap();
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| refined(&search())).results(), background.results());
    }
    assert!(!background.ensemble().unwrap().features().is_empty());
}

#[test]
fn a_search_that_was_refined_before_ranks_like_a_new_one() {
    type Marker = fn(&mut Shortlist, &str) -> reid::Result<()>;
    let (mut used, mut marks) = (search(), Vec::new());
    let keys = Vec::from_iter(refined(&used).results().iter().map(|own| own.key().to_owned()));
    let (like, unlike): (Marker, Marker) = (Shortlist::like, Shortlist::unlike);
    for ((mark, seed), key) in [(unlike, 0), (like, 0), (unlike, 1)].into_iter().zip(&keys) {
        let (mut new, cx) = (search(), Context::new().with_seed(seed));
        marks.push((mark, key));
        marks.iter().for_each(|(mark, key)| mark(&mut new, key).unwrap());
        mark(&mut used, key).unwrap();
        assert_eq!(used.refine(&cx).unwrap().results(), new.refine(&cx).unwrap().results());
    }
}

#[test]
fn cancelling_stops_the_background_and_nothing_else() {
    // The observer holds the work at its first event, until the sender is dropped.
    let (gate, held) = mpsc::channel::<()>();
    let held = Mutex::new(held);
    let cx = Context::new().with_observer(move |_| _ = held.lock().unwrap().recv());
    let search = search();
    let refining = search.refine_in_background(&cx).unwrap();
    assert_eq!(search.first_ranking().results().len(), 40);
    assert!(!refining.is_finished());
    refining.cancel();
    drop(gate);
    assert_eq!(refining.wait().unwrap_err().kind(), ErrorKind::Cancelled);
    assert!(search.refine(&cx).is_ok());
}

#[test]
fn the_callers_token_stops_the_background() {
    let token = CancelToken::new();
    token.cancel();
    let refining = search().refine_in_background(&Context::new().with_cancel_token(token));
    assert_eq!(refining.unwrap().wait().unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn flat_gray_and_few_crops_give_finite_costs() {
    let flat = |level| Image::from_fn(48, 128, |_, _| [level; 3]).unwrap();
    let gray = Image::from_fn(20, 50, |x, y| [(x * y) as u8; 3]).unwrap();
    for crops in [vec![], vec![flat(0)], vec![flat(0); 5], vec![flat(255), gray.clone(), query()]] {
        for query in [&flat(0), &gray] {
            let ranking = refined(&search_among(&TwoStage::new(), query, &crops).unwrap());
            assert_eq!(ranking.results().len(), crops.len());
            assert!(ranking.results().iter().all(|result| result.cost().is_finite()));
        }
    }
}

#[test]
fn bad_input_is_named() {
    let (crop, cx) = (query(), Context::new());
    let refusal = |stage: TwoStage| search_among(&stage, &crop, &[]).unwrap_err().to_string();
    assert!(refusal(TwoStage::new().with_positives(0)).contains("`positives`"));
    assert!(refusal(TwoStage::new().with_negatives(0)).contains("`negatives`"));
    assert!(refusal(TwoStage::new().with_first_stage_weight(f32::NAN)).contains("weight`"));
    assert_eq!(search().like("nobody").unwrap_err().kind(), ErrorKind::NotFound);
    let nothing = Query::track(&[] as &[Image]);
    let prepare = |query| TwoStage::new().prepare(&descriptive(), [("a", query)], &cx);
    assert!(prepare(nothing.clone()).unwrap_err().to_string().contains("`a` has no frame"));
    assert!(prepare(Query::new(&crop)).unwrap().search(&nothing, &cx).is_err());

    let seen = Query::new(crop.view());
    let resuming = |ranking: &[(&str, f32)]| {
        let ranking = ranking.iter().map(|&(key, distance)| (key, seen.clone(), distance));
        TwoStage::new().resume(&seen, ranking, &cx).unwrap_err().to_string()
    };
    assert!(resuming(&[("a", 1.0), ("a", 2.0)]).contains("two candidates have the key `a`"));
    assert!(resuming(&[("a", f32::NAN)]).contains("`a` is NaN"));
}

#[test]
fn the_boosted_preset_is_listed_with_its_first_stage_and_the_oracle() {
    let people = Scene::new().with_people(40).dataset().unwrap();
    let comparison = Comparison::new(&people).with_trials(1);
    let [boosted, descriptive] = [Preset::Boosted, Preset::Descriptive].map(Pipeline::preset);
    let scores = comparison.run(std::slice::from_ref(&boosted)).unwrap();
    let rows: Vec<_> = scores.entries().iter().map(|entry| (entry.name(), entry.kind())).collect();
    let kinds = [EntryKind::Method, EntryKind::Baseline, EntryKind::Oracle];
    assert!(rows.into_iter().eq(["boosted", "descriptive", "oracle"].into_iter().zip(kinds)));
    let [second, first, _] = [0, 1, 2].map(|row| scores.entries()[row].evaluation().cmc());
    assert_ne!(first, second);

    let both = comparison.run(&[descriptive, boosted]).unwrap();
    let names: Vec<_> = both.entries().iter().map(|entry| entry.name()).collect();
    assert_eq!(names, ["descriptive", "boosted", "oracle"]);
    assert_eq!(both.first().cmc(), first);
}
