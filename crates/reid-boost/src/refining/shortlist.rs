//! The search for one person, and the operator's marks.

use std::sync::{Arc, Mutex, PoisonError};

use reid_core::{Context, Error, Image, ImageView, Matrix, Result, Scorer};

use super::costs::{blend, standardized};
use super::{CandidateSet, Mark, Ranked, Ranking, SecondStage, feedback};

/// One query's first ranking, ready to be marked and refined. Cloning it is cheap.
#[derive(Debug)]
pub struct Shortlist<H> {
    candidates: Arc<CandidateSet>,
    /// Each candidate's hit, if a gallery was searched.
    hits: Arc<[Arc<H>]>,
    query: Arc<[Image]>,
    distances: Arc<[f32]>,
    /// Every mark in the order given. A candidate's last one counts.
    history: Vec<(usize, Mark)>,
    last_trained: Arc<Mutex<Option<Arc<Trained>>>>,
}

/// A classifier for one query, and what it was trained on.
#[derive(Debug)]
struct Trained {
    seed: u64,
    liked_rows: Vec<usize>,
    positives: Matrix,
    scorer: Arc<dyn Scorer>,
    /// One for each of the candidates' rows.
    costs: Vec<f32>,
}

impl<H> Clone for Shortlist<H> {
    fn clone(&self) -> Self {
        Self {
            candidates: self.candidates.clone(),
            hits: self.hits.clone(),
            query: self.query.clone(),
            distances: self.distances.clone(),
            history: self.history.clone(),
            last_trained: self.last_trained.clone(),
        }
    }
}

impl<H> Shortlist<H> {
    /// The search for the person in the frames of `query`, given the first stage's distance to each
    /// candidate. `hits` has one entry for each too, or none.
    pub fn new(
        candidates: Arc<CandidateSet>,
        query: &[ImageView<'_>],
        distances: Vec<f32>,
        hits: Vec<H>,
    ) -> Result<Self> {
        if query.is_empty() || distances.len() != candidates.keys.len() {
            return Err(Error::input("a query needs a frame, and one distance to each candidate"));
        }
        if let Some(at) = distances.iter().position(|distance| !distance.is_finite()) {
            let (key, distance) = (&candidates.keys[at], distances[at]);
            return Err(Error::input(format!("the distance to `{key}` is {distance}")));
        }
        let query = SecondStage::query_frames(query).into_iter().map(ImageView::to_image).collect();
        let hits = hits.into_iter().map(Arc::new).collect();
        let (distances, last_trained) = (distances.into(), Arc::default());
        Ok(Self { candidates, hits, query, distances, history: Vec::new(), last_trained })
    }

    /// The first stage's ranking, whose costs are its distances. Marks do not change its order.
    pub fn first_ranking(&self) -> Ranking<H> {
        Ranking::new(self.ranked(&self.distances), None)
    }

    /// Says that the candidate `key` is the person, in place of any earlier mark. Refined rankings
    /// list it first, and look for its like as well as the query's.
    pub fn like(&mut self, key: &str) -> Result<()> {
        self.history.push((self.candidates.number_of(key)?, Mark::Like));
        Ok(())
    }

    /// Says that the candidate `key` is somebody else, in place of any earlier mark. Refined
    /// rankings list it after all others. If the marks strike out the top of the first ranking, what
    /// was next in line there comes first.
    pub fn unlike(&mut self, key: &str) -> Result<()> {
        self.history.push((self.candidates.number_of(key)?, Mark::Unlike));
        Ok(())
    }

    /// Takes back the latest mark, and gives its key and what it was.
    pub fn undo(&mut self) -> Option<(&str, Mark)> {
        self.history.pop().map(|(candidate, mark)| (&*self.candidates.keys[candidate], mark))
    }

    /// Takes back all marks of the candidate `key`.
    pub fn unmark(&mut self, key: &str) -> Result<()> {
        let candidate = self.candidates.number_of(key)?;
        self.history.retain(|&(marked, _)| marked != candidate);
        Ok(())
    }

    /// Runs the second stage. The result depends on the present marks, not on earlier calls.
    pub fn refine(&self, cx: &Context) -> Result<Ranking<H>> {
        let CandidateSet { stage, features, rows, codes, .. } = &*self.candidates;
        if rows.is_empty() {
            return Ok(self.first_ranking());
        }
        let marks = self.marks();
        let marked = |mark| {
            let candidates = rows.iter().zip(&marks).filter(move |(_, own)| **own == Some(mark));
            candidates.flat_map(|(rows, _)| rows.clone()).collect::<Vec<_>>()
        };
        let trained = self.trained(marked(Mark::Like), &marks, cx)?;
        let mut costs = stage.mixed(&self.distances, &self.candidates.pooled(&trained.costs));
        let unliked = marks.iter().filter(|&&mark| mark == Some(Mark::Unlike)).count();
        let next_in_line =
            feedback::next_in_line(&self.order(&self.distances), &self.order(&costs), &marks);
        if !next_in_line.is_empty() && !stage.trusts_pool() {
            costs = standardized(&self.distances).collect();
        }
        if unliked >= feedback::LEAST_UNLIKES && stage.trusts_pool() {
            let corrections = feedback::costs(features, &trained.positives, &marked(Mark::Unlike));
            let corrections = self.candidates.pooled(&corrections);
            costs = blend(&costs, &corrections, feedback::share_of(unliked));
        }
        if let Some(codes) = codes {
            let liked = rows.iter().zip(&marks).filter(|(_, mark)| **mark == Some(Mark::Like));
            for (earlier, (rows, _)) in liked.enumerate() {
                let distances = codes.distances(&codes.samples()?.slice(rows.clone()), cx)?;
                feedback::add_liked(&mut costs, &self.candidates.pooled(&distances), earlier);
            }
        }
        move_to_the_front(&mut costs, &next_in_line);
        move_marked_to_the_ends(&mut costs, &marks);
        Ok(Ranking::new(self.ranked(&costs), Some(trained.scorer.clone())))
    }

    /// Only likes change the examples, so the last classifier serves again after an unlike.
    fn trained(
        &self,
        liked_rows: Vec<usize>,
        marks: &[Option<Mark>],
        cx: &Context,
    ) -> Result<Arc<Trained>> {
        cx.check_cancelled()?;
        let last = || self.last_trained.lock().unwrap_or_else(PoisonError::into_inner);
        let fits = |own: &Arc<Trained>| own.seed == cx.seed() && own.liked_rows == liked_rows;
        if let Some(trained) = last().clone().filter(fits) {
            return Ok(trained);
        }
        let CandidateSet { stage, features, .. } = &*self.candidates;
        let mut positives = stage.positives(&self.query, cx)?;
        positives.append(features.view().select(&liked_rows).view())?;
        let negatives = features.view().select(&self.safe_negatives(marks));
        let (scorer, costs) = stage.learn([&positives, &negatives], features, cx)?;
        let trained =
            Trained { seed: cx.seed(), liked_rows, positives, scorer: scorer.into(), costs };
        Ok(last().insert(Arc::new(trained)).clone())
    }

    /// The middle frame of each of the worst candidates, less the liked ones unless all are.
    fn safe_negatives(&self, marks: &[Option<Mark>]) -> Vec<usize> {
        let CandidateSet { stage, rows, .. } = &*self.candidates;
        let mut worst = stage.worst(&self.distances);
        let is_other = |&at: &usize| marks[at] != Some(Mark::Like);
        if worst.iter().any(is_other) {
            worst.retain(is_other);
        }
        worst.into_iter().map(|at| rows[at].start.midpoint(rows[at].end)).collect()
    }

    fn marks(&self) -> Vec<Option<Mark>> {
        let mut marks = vec![None; self.distances.len()];
        self.history.iter().for_each(|&(candidate, mark)| marks[candidate] = Some(mark));
        marks
    }

    /// The candidates from the lowest cost up. The first stage breaks ties.
    fn order(&self, costs: &[f32]) -> Vec<usize> {
        let mut order: Vec<usize> = (0..costs.len()).collect();
        let compare = |values: &[f32], a: usize, b: usize| values[a].total_cmp(&values[b]);
        order.sort_by(|&a, &b| compare(costs, a, b).then(compare(&self.distances, a, b)));
        order
    }

    fn ranked(&self, costs: &[f32]) -> Vec<Ranked<H>> {
        let (keys, marks) = (&self.candidates.keys, self.marks());
        let result = |at: usize| {
            let hit = self.hits.get(at).cloned();
            Ranked { key: keys[at].clone(), cost: costs[at], mark: marks[at], hit }
        };
        self.order(costs).into_iter().map(result).collect()
    }
}

/// Gives `candidates` the lowest cost, at which the first stage orders them.
fn move_to_the_front(costs: &mut [f32], candidates: &[usize]) {
    let lowest = costs.iter().copied().fold(f32::INFINITY, f32::min).next_down();
    candidates.iter().for_each(|&at| costs[at] = lowest);
}

fn move_marked_to_the_ends(costs: &mut [f32], marks: &[Option<Mark>]) {
    let beyond_all = 2.0 * costs.iter().fold(1.0, |most, cost| cost.abs().max(most)) + 1.0;
    for (cost, mark) in costs.iter_mut().zip(marks) {
        match mark {
            Some(Mark::Like) => *cost -= beyond_all,
            Some(Mark::Unlike) => *cost += beyond_all,
            None => {}
        }
    }
}
