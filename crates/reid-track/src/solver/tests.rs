use reid_core::{Context, Result};
use reid_linalg::Rng;

use super::{Group, Odds, forced, in_order, merged, moved, union, without};

/// A pair that weighs less than this clashes.
const CLASH: f32 = -3.0;

/// The solver ignores gains below 0.01.
const SLACK: f32 = 0.011;

/// The log odds of two groups are the sum of their pairs' weights.
struct Additive {
    weights: Vec<Vec<f32>>,
    items: Vec<usize>,
}

impl Additive {
    /// `weight` is asked once for each pair, with the lower item first.
    fn new(count: usize, mut weight: impl FnMut(usize, usize) -> f64) -> Self {
        let weights = (0..count).map(|b| (0..b).map(|a| weight(a, b) as f32).collect()).collect();
        Self { weights, items: (0..count).collect() }
    }

    /// From 2 to `most` items.
    fn random(seed: u64, most: usize) -> Self {
        let mut rng = Rng::new(seed);
        Self::new(2 + rng.below(most - 1), |_, _| 3.0 * rng.normal())
    }

    fn pairs(&self, a: &[usize], b: &[usize]) -> Vec<([usize; 2], f32)> {
        let pairs = a.iter().flat_map(|&a| b.iter().map(move |&b| [a, b])).filter(|[a, b]| a != b);
        pairs.map(|[a, b]| ([a, b], self.weights[a.max(b)][a.min(b)])).collect()
    }

    fn between(&self, a: &[usize], b: &[usize]) -> f32 {
        self.pairs(a, b).iter().map(|pair| pair.1).sum()
    }

    /// What the solver maximizes: a merge gains its log odds less `least`.
    fn worth(&self, groups: &[Group], least: f32) -> f32 {
        let groups = groups.iter().filter(|own| !own.is_empty());
        groups.map(|own| self.between(own, own) / 2.0 + least).sum()
    }

    fn singles(&self) -> Vec<Group> {
        self.items.iter().map(|&item| vec![item]).collect()
    }

    fn partitions(&self) -> Vec<Vec<Group>> {
        self.items.iter().fold(vec![Vec::new()], |partitions, &item| {
            partitions.iter().flat_map(|groups| placements(groups, item)).collect()
        })
    }

    fn assert_partition(&self, groups: &[Group]) {
        assert!(groups.is_sorted() && groups.iter().all(|own| !own.is_empty() && own.is_sorted()));
        assert_eq!(union(&groups.concat(), &[]), self.items);
    }

    /// Merges, moves and forces until nothing changes.
    fn solved(&self, least: f32) -> Vec<Group> {
        let (singles, cx) = (self.singles(), Context::new());
        let mut groups = singles.clone();
        for _ in 0..100 {
            let next = merged(self, groups.clone(), least, |_| {}, &cx).unwrap();
            let next = moved(self, next, &singles, least, &cx).unwrap();
            let next = forced(self, next, &singles, least, &cx).unwrap();
            self.assert_partition(&next);
            if next == groups {
                return groups;
            }
            groups = next;
        }
        panic!("it does not settle: {:?}", self.weights);
    }
}

impl Odds for Additive {
    type Summary = Group;

    fn item_count(&self) -> usize {
        self.items.len()
    }

    fn neighbors(&self, _: usize) -> &[usize] {
        &self.items
    }

    fn summary(&self, group: &[usize]) -> Group {
        group.to_vec()
    }

    fn log_odds(&self, a: &Group, b: &Group) -> Result<f32> {
        Ok(self.between(a, b))
    }

    fn clashes(&self, a: &Group, b: &Group) -> Vec<([usize; 2], f32)> {
        self.pairs(a, b).into_iter().filter(|pair| pair.1 < CLASH).collect()
    }
}

/// `groups` with `item` in each of them in turn, and on its own.
fn placements(groups: &[Group], item: usize) -> Vec<Vec<Group>> {
    let place = |at: usize| {
        let mut groups = [groups, &[Vec::new()]].concat();
        groups[at] = union(&groups[at], &[item]);
        in_order(groups)
    };
    (0..=groups.len()).map(place).collect()
}

fn least_of(seed: u64) -> f32 {
    [0.0, 1.5, -1.0][seed as usize % 3]
}

fn best_merge(odds: &Additive, groups: &[Group]) -> Option<(f32, [usize; 2])> {
    let pairs = (0..groups.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
    let offers = pairs.map(|[a, b]| (odds.between(&groups[a], &groups[b]), [a, b]));
    offers.max_by(|a, b| a.0.total_cmp(&b.0))
}

fn scattered(odds: &Additive, seed: u64) -> Vec<Group> {
    let (mut rng, mut groups) = (Rng::stream(seed, 1), vec![Vec::new(); 4]);
    odds.items.iter().for_each(|&item| groups[rng.below(4)].push(item));
    in_order(groups)
}

#[test]
fn merging_equals_its_naive_twin() {
    for seed in 0..200 {
        let (odds, least) = (Additive::random(seed, 24), least_of(seed));
        let (mut groups, mut merges) = (odds.singles(), Vec::new());
        while let Some((_, [a, b])) = best_merge(&odds, &groups).filter(|best| best.0 > least) {
            let other = groups.remove(b);
            groups[a] = union(&groups[a], &other);
            merges.push(groups[a].clone());
        }
        let mut seen = Vec::new();
        let found =
            merged(&odds, odds.singles(), least, |[a, b]| seen.push(union(a, b)), &Context::new());
        assert_eq!((found.unwrap(), seen), (groups, merges), "seed {seed}");
    }
}

#[test]
fn it_mostly_reaches_the_optimum_of_brute_force_and_never_passes_it() {
    assert_eq!(Additive::new(8, |_, _| 0.0).partitions().len(), 4140);
    let is_optimal = |&seed: &u64| {
        let (odds, least) = (Additive::random(seed, 8), least_of(seed));
        let all = odds.partitions().into_iter().map(|groups| odds.worth(&groups, least));
        let (best, found) = (all.fold(f32::MIN, f32::max), odds.worth(&odds.solved(least), least));
        assert!(found <= best, "seed {seed}: {found} against {best}");
        found > best - SLACK
    };
    let optimal = (0..200).filter(is_optimal).count();
    assert!(optimal >= 180, "{optimal} of 200");
}

#[test]
fn it_finds_planted_partitions() {
    for seed in 0..100 {
        let mut rng = Rng::new(seed);
        let homes = Vec::from_iter((0..8).map(|_| rng.below(3)));
        let sign = |a: usize, b: usize| if homes[a] == homes[b] { 1.0 } else { -1.0 };
        let odds = Additive::new(8, |a, b| sign(a, b) * rng.uniform(0.1..5.0));
        let planted = (0..3).map(|home| (0..8).filter(|&item| homes[item] == home).collect());
        assert_eq!(odds.solved(0.0), in_order(planted.collect()), "seed {seed}");
    }
}

#[test]
fn no_single_merge_or_move_improves_the_result() {
    for seed in 0..200 {
        let (odds, least) = (Additive::random(seed, 16), least_of(seed));
        let groups = odds.solved(least);
        assert!(best_merge(&odds, &groups).is_none_or(|best| best.0 <= least), "seed {seed}");
        for &item in &odds.items {
            let rest = Vec::from_iter(groups.iter().map(|own| without(own, &[item])));
            for other in placements(&rest, item) {
                let gain = odds.worth(&other, least) - odds.worth(&groups, least);
                assert!(gain < SLACK, "seed {seed}: moving {item} gains {gain}");
            }
        }
    }
}

#[test]
fn moving_and_forcing_either_gain_or_change_nothing() {
    let mut changes = [0, 0];
    for seed in 0..300 {
        let (odds, least) = (Additive::random(seed, 16), least_of(seed));
        let before = scattered(&odds, seed);
        let mut parts = odds.singles();
        parts.extend(odds.items.windows(2).map(<[_]>::to_vec));
        let results = [moved::<Additive>, forced::<Additive>]
            .map(|step| step(&odds, before.clone(), &parts, least, &Context::new()).unwrap());
        for (after, changes) in results.iter().zip(&mut changes) {
            odds.assert_partition(after);
            let gain = odds.worth(after, least) - odds.worth(&before, least);
            assert!(*after == before || gain > 0.0, "seed {seed}: it gains {gain}");
            *changes += usize::from(*after != before);
        }
    }
    assert!(changes.iter().all(|count| (30..300).contains(count)), "{changes:?}");
}

#[test]
fn a_part_moves_as_a_whole_where_none_of_its_items_would() {
    let odds = Additive::new(4, |a, b| match (a, b) {
        (1, 2) => 10.0,
        (0, 3) => -10.0,
        (0, _) => 1.0,
        _ => 2.0,
    });
    let before = vec![vec![0, 1, 2], vec![3]];
    let after =
        |parts: &[Group]| moved(&odds, before.clone(), parts, 0.0, &Context::new()).unwrap();
    assert_eq!(after(&odds.singles()), before);
    assert_eq!(after(&[vec![2, 3]]), before);
    assert_eq!(after(&[vec![1, 2]]), [vec![0], vec![1, 2, 3]]);
}

/// Two groups that would gain 9 as one, but for item 6, which has `bond` with each of its own group.
fn kept_apart(bond: f64) -> (Additive, Vec<Group>) {
    let odds = Additive::new(7, |a, b| match (a, b) {
        (..3, 6) => -5.0,
        (_, 6) => bond,
        (..3, 3..) => 1.0,
        _ => 4.0,
    });
    (odds, vec![vec![0, 1, 2], vec![3, 4, 5, 6]])
}

#[test]
fn forcing_joins_two_groups_that_one_item_keeps_apart() {
    let ((odds, before), cx) = (kept_apart(1.0), Context::new());
    assert_eq!(merged(&odds, before.clone(), 0.0, |_| {}, &cx).unwrap(), before);
    assert_eq!(moved(&odds, before.clone(), &odds.singles(), 0.0, &cx).unwrap(), before);
    let after = forced(&odds, before, &odds.singles(), 0.0, &cx).unwrap();
    assert_eq!(after, [vec![0, 1, 2, 3, 4, 5], vec![6]]);
}

#[test]
fn forcing_restores_everything_where_it_does_not_gain() {
    // Item 6 still leaves the joined group, which costs 12.
    let (odds, before) = kept_apart(4.0);
    let after = forced(&odds, before.clone(), &odds.singles(), 0.0, &Context::new()).unwrap();
    assert_eq!(after, before);
}
