//! Li et al.'s comparison of coupled metric learning with its parts (section 4.3).
//!
//! The paper gives curves and no numbers, so the results stand beside the order that its text states.

use std::collections::BTreeMap;

use reid::Result;
use reid::eval::Protocol;

use super::data::{Data, Source};
use super::setup::{REVERSED_CML, Setup};
use super::table;

/// Each benchmark with the paper's descriptors for it.
const BENCHMARKS: [(&str, &str); 8] = [
    ("VIPeR", "dch+whsv"),
    ("CAVIAR4REID", "dch+whsv"),
    ("ETHZ seq1", "msch"),
    ("ETHZ seq2", "msch"),
    ("ETHZ seq3", "msch"),
    ("i-LIDS", "dch+schmid"),
    ("i-LIDS-MA", "dch+schmid"),
    ("i-LIDS-AA", "dch+schmid"),
];

const LEARNERS: [&str; 6] = ["bhattacharyya", "prdc", "mcml", "mlr", REVERSED_CML, "cml"];

const RANKS: &[usize] = &[1, 10, 20];

pub fn all(data: &Data) -> Result<String> {
    let parts = BENCHMARKS.into_iter().map(|(name, features)| {
        data.with(name, Protocol::TwoImages, 10, |source| {
            compare(source, features, &stated_order(name))
        })
    });
    Ok(parts.collect::<Result<Vec<_>>>()?.join("\n"))
}

/// The paper's ten trials cannot tell two points from none on the small benchmarks, so this takes
/// a hundred.
pub fn over_mlr(data: &Data) -> Result<String> {
    let learners = ["mlr", "cml", "mcml", "euclidean"];
    let small = BENCHMARKS.into_iter().filter(|(name, _)| ["CAVIAR4REID", "i-LIDS"].contains(name));
    let parts = small.map(|(name, features)| {
        data.with(name, Protocol::TwoImages, 100, |source| {
            let results = Setup::named(features, None)?.evaluate(source, &learners)?;
            let rows = learners.iter().zip(&results).skip(1).map(|(name, result)| {
                let [rates, _] = table::measured(result, RANKS);
                [format!("`{name}`"), rates, table::gains(&results[0], result, RANKS)]
            });
            let method = format!("Method on `{features}`");
            Ok(table::markdown([&method, &table::heading(RANKS), "Lead over `mlr`"], rows))
        })
    });
    Ok(parts.collect::<Result<Vec<_>>>()?.join("\n"))
}

/// Pairs of learners, of which the paper has the first ahead.
fn stated_order(benchmark: &str) -> Vec<(&'static str, &'static str)> {
    let mut order: Vec<_> = LEARNERS[..5].iter().map(|&other| ("cml", other)).collect();
    order.extend([("mlr", "mcml"), ("mlr", REVERSED_CML)]);
    // On the smallest benchmark, the paper finds three of these the other way round.
    if benchmark == "ETHZ seq3" {
        for (ahead, behind) in &mut order {
            if *ahead == "mlr" || *behind == "bhattacharyya" {
                std::mem::swap(ahead, behind);
            }
        }
    }
    order
}

fn compare(source: &Source<'_>, features: &str, order: &[(&str, &str)]) -> Result<String> {
    let results = Setup::named(features, None)?.evaluate(source, &LEARNERS)?;
    let rows = LEARNERS.iter().zip(&results).map(|(name, result)| {
        let [rates, spread] = table::measured(result, RANKS);
        [format!("`{name}`"), rates, spread, format!("{:.3}", result.mrr().mean())]
    });
    let header = [&format!("Method on `{features}`"), &table::heading(RANKS), "± at rank 1", "MRR"];
    let rates = table::markdown(header, rows);

    let result_of: BTreeMap<_, _> = LEARNERS.into_iter().zip(&results).collect();
    let rows = order.iter().map(|(ahead, behind)| {
        [
            format!("`{ahead}` over `{behind}`"),
            table::gains(result_of[behind], result_of[ahead], RANKS),
        ]
    });
    let leads = table::markdown(["The paper puts", "Measured lead at ranks 1 / 10 / 20"], rows);
    Ok(format!("{rates}\n{leads}"))
}
