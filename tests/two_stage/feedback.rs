//! A simulated operator on VIPeR, who reads ten new results in each round and marks them.

use rayon::prelude::*;
use reid::eval::{Plan, Protocol};
use reid::features::Dense;
use reid::metric::Euclidean;
use reid::two_stage::{Ranking, Shortlist, TwoStage};
use reid::{Context, Dataset, Image, Pipeline, Query, Samples};

use crate::{descriptive, open};

const PAGE: usize = 10;
const ROUNDS: usize = 3;
const TRIALS: usize = 2;

/// The match's rank before any mark, and after each round.
type Ranks = [usize; ROUNDS + 1];

/// One query of a trial. Keys are places in the gallery.
struct Case {
    search: Shortlist,
    wanted: String,
    /// How unlike the query each candidate looks, by a descriptor that neither stage uses.
    looks: Vec<f32>,
}

impl Case {
    fn rank(&self, ranking: &Ranking) -> usize {
        ranking.rank_of(&self.wanted).unwrap()
    }

    /// The baseline: wrong results are dropped, and nothing is learned.
    fn dropping(&self, ranking: &Ranking) -> Ranks {
        let mut ranks = [self.rank(ranking); ROUNDS + 1];
        for round in 1..=ROUNDS {
            ranks[round] = ranks[round - 1] - if ranks[round - 1] > PAGE { PAGE } else { 0 };
        }
        ranks
    }

    /// An operator who likes the `likes` results of a page that look most like the query, and
    /// unlikes the rest. They stop at the match, unless they err on it.
    fn marking(&self, mut ranking: Ranking, likes: usize, mut errs: impl FnMut() -> bool) -> Ranks {
        let (mut search, mut ranks) = (self.search.clone(), [self.rank(&ranking); ROUNDS + 1]);
        for round in 1..=ROUNDS {
            let unread = ranking.results().iter().filter(|result| result.mark().is_none());
            let mut page: Vec<&str> = unread.take(PAGE).map(|result| result.key()).collect();
            let looks = |key: &str| self.looks[key.parse::<usize>().unwrap()];
            page.sort_by(|a, b| looks(a).total_cmp(&looks(b)));
            if page.contains(&&*self.wanted) && !errs() {
                break;
            }
            for (place, key) in page.into_iter().enumerate() {
                match key != self.wanted && (place < likes) != errs() {
                    true => search.like(key).unwrap(),
                    false => search.unlike(key).unwrap(),
                }
            }
            ranking = search.refine(&Context::new()).unwrap();
            ranks[round..].fill(self.rank(&ranking));
        }
        ranks
    }
}

fn cases(viper: &Dataset) -> Vec<Case> {
    let (cx, model) = (Context::new(), descriptive());
    let eye = Pipeline::new(Dense::color(), Euclidean::new()).untrained().unwrap();
    let plan = Plan::new(Protocol::Shuffled).with_trials(TRIALS);
    let mut cases = Vec::new();
    for trial in plan.trials(viper.labels(), &cx).unwrap() {
        let sides = [trial.queries(), trial.gallery()];
        let crops = sides.map(|side| viper.load(side.indices(), &cx).unwrap());
        let [queries, gallery] =
            crops.each_ref().map(|crops| crops.iter().map(Image::view).collect::<Vec<_>>());
        let codes = [&queries, &gallery].map(|crops| eye.embed(crops).unwrap());
        let looks = eye.distances(&Samples::new(&codes[0]), &Samples::new(&codes[1]), &cx).unwrap();
        let keyed =
            gallery.iter().enumerate().map(|(at, &crop)| (at.to_string(), Query::new(crop)));
        let candidates = TwoStage::new().prepare(&model, keyed, &cx).unwrap();
        for ((&query, person), looks) in queries.iter().zip(sides[0].people()).zip(looks.iter()) {
            let search = candidates.search(&Query::new(query), &cx).unwrap();
            let wanted = sides[1].people().iter().position(|other| other == person).unwrap();
            cases.push(Case { search, wanted: wanted.to_string(), looks: looks.to_vec() });
        }
    }
    cases
}

/// True one time in ten, by a linear congruential generator.
fn slips(seed: usize) -> impl FnMut() -> bool {
    let mut state = (seed as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33).is_multiple_of(10)
    }
}

/// How all queries stand after a round.
#[derive(Clone, Copy)]
struct Standing {
    median: usize,
    mean: f64,
    on_first_page: f64,
}

impl Standing {
    fn of(mut ranks: Vec<usize>) -> Self {
        ranks.sort_unstable();
        let count = ranks.len() as f64;
        Self {
            median: ranks[ranks.len() / 2],
            mean: ranks.iter().sum::<usize>() as f64 / count,
            on_first_page: 100.0 * ranks.partition_point(|&rank| rank <= PAGE) as f64 / count,
        }
    }
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn feedback_beats_dropping_and_survives_a_careless_operator() {
    let simulate = |(number, case): (usize, &Case)| {
        let refined = case.search.refine(&Context::new()).unwrap();
        [
            case.dropping(&case.search.first_ranking()),
            case.dropping(&refined),
            case.marking(refined.clone(), 0, || false),
            case.marking(refined, 2, slips(number)),
        ]
    };
    let ranks: Vec<_> = cases(&open("VIPeR")).par_iter().enumerate().map(simulate).collect();

    println!("median rank / mean rank / % in the top 10, before and after each round");
    let ways =
        [(0, "first stage, dropping"), (1, "refined, dropping"), (2, "careful"), (3, "careless")];
    let [first_stage, dropping, careful, careless] = ways.map(|(way, name)| {
        let after =
            |round: usize| Standing::of(ranks.iter().map(|ranks| ranks[way][round]).collect());
        let standings: Vec<_> = (0..=ROUNDS).map(after).collect();
        let cell = |s: &Standing| format!("{} / {:.1} / {:.1}", s.median, s.mean, s.on_first_page);
        println!("{name:22} {}", standings.iter().map(cell).collect::<Vec<_>>().join(" | "));
        standings
    });
    for round in 1..=ROUNDS {
        for baseline in [first_stage[round], dropping[round]] {
            assert!(careful[round].mean < baseline.mean, "round {round}");
            assert!(careful[round].on_first_page > baseline.on_first_page, "round {round}");
        }
        assert!(careless[round].median <= first_stage[0].median, "round {round}");
    }
}
