//! Refining and marks on VIPeR, after a weak first stage and after a strong one.

use rayon::prelude::*;
use reid::data::read_splits;
use reid::eval::{Plan, Protocol, Trial};
use reid::features::VirtualSamples;
use reid::two_stage::{Candidates, Ranking, Search, Sighting, TwoStage};
use reid::{Context, Dataset, Image, Model, Pipeline, Preset};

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
        let keyed = crops.map(|(at, crop)| (at.to_string(), Sighting::new(crop.view())));
        TwoStage::new().prepare(model, keyed, &Context::new()).unwrap()
    }

    fn search(&self, candidates: &Candidates, person: usize) -> Search {
        candidates.search(&Sighting::new(self.queries[person].view()), &Context::new()).unwrap()
    }

    /// The match's rank in the first ranking and the refined one. Then, for each number of wrong
    /// results: skipping them in either, and marking them.
    fn unliking(&self, model: &Model) -> Vec<Vec<usize>> {
        let candidates = self.candidates(model, &[]);
        let of_person = |person: usize| {
            let mut search = self.search(&candidates, person);
            let plain = [search.first_ranking(), refined(&search)];
            let mut ranks = plain.each_ref().map(|ranking| rank(ranking, person, &[])).to_vec();
            for count in UNLIKES {
                // The operator marks what the first ranking shows.
                let keys = plain[0].results().iter().map(|result| result.key());
                let wrong =
                    Vec::from_iter(keys.filter(|&key| key != person.to_string()).take(count));
                wrong.iter().for_each(|key| search.unlike(key).unwrap());
                ranks.extend(plain.each_ref().map(|ranking| rank(ranking, person, &wrong)));
                ranks.push(rank(&refined(&search), person, &[]));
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

fn refined(search: &Search) -> Ranking {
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
        println!("{name:40}{rank_1:5.1} / {median} / {mean:.1}");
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
    let three_ways = |what: &str, ranks: &[Vec<usize>], start: usize| {
        [(0, "skipped in the first stage"), (1, "skipped once refined"), (2, "marked")]
            .map(|(step, way)| Standing::of(&format!("{what} {way}"), ranks, start + step))
    };
    let unliked =
        [0, 1].map(|n| three_ways(&format!("{} wrong", UNLIKES[n]), &unliking, 2 + 3 * n));
    let [skipped_first, skipped_refined, liked] = three_ways("1 true", &liking, 0);

    assert!(refined.rank_1 >= first.rank_1 - 1.0 && refined.median <= first.median);
    for [skipped_first, skipped_refined, marked] in unliked {
        assert!(marked.is_no_worse_than(skipped_refined));
        // A mark implies refining, which has that one point to lose.
        assert!(
            marked.rank_1 >= skipped_first.rank_1 - 1.0 && marked.median <= skipped_first.median
        );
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
