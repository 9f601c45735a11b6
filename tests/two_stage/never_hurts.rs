//! Refining and marks on VIPeR, after a weak first stage and after a strong one.

use rayon::prelude::*;
use reid::data::read_splits;
use reid::eval::{Plan, Protocol, Trial};
use reid::features::VirtualSamples;
use reid::two_stage::{Candidates, Ranked, Ranking, Shortlist, TwoStage};
use reid::{Context, Dataset, Image, Model, Pipeline, Preset, Query};

use crate::{data, descriptive, open};

const TRIALS: usize = 2;

/// The numbers of wrong results that are marked.
const UNLIKES: [usize; 2] = [3, 10];

/// The people of a trial who get a second view in the gallery.
const SEEN_TWICE: usize = 100;

/// A trial's crops. Query `n` is the person of gallery crop `n`, whose key is `n`.
struct People {
    queries: Vec<Image>,
    gallery: Vec<Image>,
}

impl People {
    fn of(viper: &Dataset, trial: &Trial) -> Self {
        let [queries, gallery] = [trial.queries(), trial.gallery()].map(|side| {
            let mut images = Vec::from_iter(side.people().iter().zip(side.indices()));
            images.sort();
            images.into_iter().map(|(_, &index)| viper.image(index).unwrap()).collect()
        });
        Self { queries, gallery }
    }

    /// The gallery, and then `more`.
    fn candidates(&self, model: &Model, more: &[Image]) -> Candidates {
        let crops = self.gallery.iter().chain(more).enumerate();
        let keyed = crops.map(|(at, crop)| (at.to_string(), Query::new(crop.view())));
        TwoStage::new().prepare(model, keyed, &Context::new()).unwrap()
    }

    fn search(&self, candidates: &Candidates, person: usize) -> Shortlist {
        candidates.search(&Query::new(self.queries[person].view()), &Context::new()).unwrap()
    }

    /// The match's rank in the first ranking and the refined one. Then, for each number of wrong
    /// results at the top of either: skipping them, and marking them.
    fn unliking(&self, model: &Model) -> Vec<Vec<usize>> {
        let candidates = self.candidates(model, &[]);
        let of_person = |person: usize| {
            let search = self.search(&candidates, person);
            let plain = [search.first_ranking(), refined(&search)];
            let mut ranks = plain.each_ref().map(|ranking| rank(ranking, person, &[])).to_vec();
            for (count, read) in
                UNLIKES.into_iter().flat_map(|count| plain.each_ref().map(|read| (count, read)))
            {
                let (mut search, keys) = (search.clone(), read.results().iter().map(Ranked::key));
                let wrong =
                    Vec::from_iter(keys.filter(|&key| key != person.to_string()).take(count));
                wrong.iter().for_each(|key| search.unlike(key).unwrap());
                ranks.extend([rank(read, person, &wrong), rank(&refined(&search), person, &[])]);
            }
            ranks
        };
        (0..self.queries.len()).into_par_iter().map(of_person).collect()
    }

    /// The match's rank when another view of it is skipped in either ranking, and when it is liked.
    /// VIPeR has no third images, so that view is a displaced mirror image of the match.
    fn liking(&self, model: &Model) -> Vec<Vec<usize>> {
        let copies = VirtualSamples::new().with_shift(0.15).with_scaling(0.2);
        let view = |(seed, crop): (u64, &Image)| copies.generate(crop.view(), seed).unwrap().nth(3);
        let views: Vec<_> = (0..).zip(&self.gallery[..SEEN_TWICE]).filter_map(view).collect();
        let candidates = self.candidates(model, &views);
        let of_person = |person: usize| {
            let (mut search, liked) =
                (self.search(&candidates, person), (self.gallery.len() + person).to_string());
            let plain = [search.first_ranking(), refined(&search)];
            search.like(&liked).unwrap();
            let marked = refined(&search);
            assert_eq!(marked.rank_of(&liked), Some(1));
            plain.iter().chain([&marked]).map(|ranking| rank(ranking, person, &[&liked])).collect()
        };
        (0..SEEN_TWICE).into_par_iter().map(of_person).collect()
    }
}

fn refined(search: &Shortlist) -> Ranking {
    search.refine(&Context::new()).unwrap()
}

fn rank(ranking: &Ranking, person: usize, skipped: &[&str]) -> usize {
    let mut read = ranking.results().iter().filter(|result| !skipped.contains(&result.key()));
    read.position(|result| result.key() == person.to_string()).unwrap() + 1
}

#[derive(Debug, Clone, Copy)]
struct Standing {
    rank_1: f64,
    median: usize,
    mean: f64,
}

impl Standing {
    fn of(name: &str, ranks: &[Vec<usize>], column: usize) -> Self {
        let mut ranks: Vec<usize> = ranks.iter().map(|ranks| ranks[column]).collect();
        ranks.sort_unstable();
        let count = ranks.len() as f64;
        let rank_1 = 100.0 * ranks.partition_point(|&rank| rank == 1) as f64 / count;
        let (median, mean) = (ranks[ranks.len() / 2], ranks.iter().sum::<usize>() as f64 / count);
        println!("{name:44}{rank_1:5.1} / {median} / {mean:.1}");
        Self { rank_1, median, mean }
    }

    fn is_no_worse_than(self, other: Self) -> bool {
        self.rank_1 >= other.rank_1 && self.median <= other.median && self.mean <= other.mean
    }
}

fn check(name: &str, model_of: impl Fn(&Dataset) -> Model) {
    let (viper, splits) = (open("VIPeR"), read_splits(data().join("viper-splits.csv")).unwrap());
    let plan = Plan::new(Protocol::Directed).with_splits(splits[..TRIALS].to_vec());
    let (mut unliking, mut liking) = (Vec::new(), Vec::new());
    for trial in plan.trials(viper.labels(), &Context::new()).unwrap() {
        let model = model_of(&viper.select(trial.train().indices()));
        let people = People::of(&viper, &trial);
        unliking.extend(people.unliking(&model));
        liking.extend(people.liking(&model));
    }

    println!("{name}: % at rank 1 / median rank / mean rank");
    let [first, refined] = [(0, "first stage"), (1, "refined")]
        .map(|(column, way)| Standing::of(way, &unliking, column));
    let cases =
        UNLIKES.into_iter().flat_map(|count| ["first", "refined"].map(|read| (count, read)));
    let unliked = Vec::from_iter(cases.enumerate().map(|(case, (count, read))| {
        [(2, "skipped"), (3, "marked")].map(|(column, way)| {
            Standing::of(
                &format!("{count} wrong in the {read} ranking, {way}"),
                &unliking,
                column + 2 * case,
            )
        })
    }));
    let [skipped_first, skipped_refined, liked] =
        [(0, "skipped in the first ranking"), (1, "skipped once refined"), (2, "marked")]
            .map(|(column, way)| Standing::of(&format!("1 true {way}"), &liking, column));

    assert!(refined.rank_1 >= first.rank_1 - 1.0 && refined.median <= first.median);
    for &[[skipped, marked], [skipped_refined, marked_refined]] in unliked.as_chunks().0 {
        assert!(marked.is_no_worse_than(skipped), "{marked:?}, against {skipped:?}");
        // The same marks can come from either ranking, whose next results differ. They follow the
        // first, which costs a reader of the refined one up to 1.1 points here.
        assert!(marked_refined.rank_1 >= skipped_refined.rank_1 - 1.5);
        assert!(marked_refined.median <= skipped_refined.median);
    }
    for skipped in [skipped_first, skipped_refined] {
        assert!(liked.is_no_worse_than(skipped) && liked.rank_1 > skipped.rank_1 + 10.0);
    }
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn feedback_never_hurts_descriptive() {
    check("descriptive", |_| descriptive());
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn feedback_never_hurts_balanced() {
    check("balanced", |training| Pipeline::preset(Preset::Balanced).train(training).unwrap());
}
