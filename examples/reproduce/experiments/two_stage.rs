//! The thesis's descriptive and discriminative models (section 5.4.1).

use reid::eval::Protocol;
use reid::{Comparison, Pipeline, Preset, Result};

use super::data::{Data, Source};
use super::published::{self, Published};
use super::table;

pub fn viper(data: &Data) -> Result<String> {
    data.with("VIPeR", Protocol::Shuffled, 5, |source| compare(source, &published::TWO_STAGE_VIPER))
}

pub fn prid_2011(data: &Data) -> Result<String> {
    data.with("PRID 2011 multi-shot", Protocol::Prid2011MultiShot, 3, |source| {
        compare(source, &published::TWO_STAGE_PRID)
    })
}

fn compare(source: &Source<'_>, published: &Published) -> Result<String> {
    let mut comparison =
        Comparison::new(source.dataset).with_protocol(source.protocol).with_trials(source.trials);
    if let Some(splits) = source.splits {
        comparison = comparison.with_splits(splits.to_vec());
    }
    // The boosted model comes with its first stage and the oracle of the two, in that order.
    let scores = comparison.run(&[Pipeline::preset(Preset::Boosted)])?;
    let results: Vec<_> = scores.entries().iter().map(|entry| entry.evaluation().clone()).collect();
    Ok(table::beside(published, &results))
}
