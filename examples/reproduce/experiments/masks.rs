//! What foreground masks change. The thesis asks this of PRID 450S; here it is asked of VIPeR too.

use reid::Result;
use reid::eval::Protocol;

use super::data::{Data, Source};
use super::setup::Setup;
use super::table;

const RANKS: &[usize] = &[1, 10, 20];

const SETUPS: [(&str, Option<usize>, &[&str]); 2] = [
    ("dense", Some(80), &["euclidean", "mahalanobis", "trace-difference", "eiml"]),
    ("dch+whsv", None, &["bhattacharyya", "cml"]),
];

pub fn viper(data: &Data) -> Result<String> {
    data.with("VIPeR with masks", Protocol::Shuffled, 10, |masked| {
        let plain = Source { dataset: &masked.dataset.clone().without_masks(), ..*masked };
        let mut rows = Vec::new();
        for (features, pca, learners) in SETUPS {
            let setup = Setup::named(features, pca)?;
            let (before, after) =
                (setup.evaluate(&plain, learners)?, setup.evaluate(masked, learners)?);
            for ((learner, before), after) in learners.iter().zip(&before).zip(&after) {
                let [rates, _] = table::measured(after, RANKS);
                rows.push([
                    format!("`{features}`, `{learner}`"),
                    rates,
                    table::gains(before, after, RANKS),
                ]);
            }
        }
        Ok(table::markdown(
            ["With masks", &table::heading(RANKS), "Gain from masks"],
            rows.into_iter(),
        ))
    })
}
