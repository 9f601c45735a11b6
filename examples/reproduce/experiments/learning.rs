//! The thesis's comparison of metric learners (section 5.4.2).

use reid::Result;
use reid::eval::Protocol;
use reid::features::Dense;

use super::data::{Data, Source};
use super::published::{self, Published};
use super::setup::Setup;
use super::table::{self, RANKS};

pub fn viper(data: &Data) -> Result<String> {
    let setup = Setup::new(Dense::new(), Some(80));
    data.with("VIPeR", Protocol::Shuffled, 10, |source| compare(source, &setup, &published::VIPER))
}

pub fn zheng(data: &Data) -> Result<String> {
    let setup = Setup::named("zheng", Some(80))?;
    data.with("VIPeR", Protocol::Shuffled, 10, |source| compare(source, &setup, &published::ZHENG))
}

/// One run only, as in the thesis.
pub fn zheng_in_full(data: &Data) -> Result<String> {
    let setup = Setup::named("zheng", None)?;
    data.with("VIPeR", Protocol::Shuffled, 1, |source| {
        compare(source, &setup, &published::ZHENG_IN_FULL)
    })
}

pub fn query_specific(data: &Data) -> Result<String> {
    data.with("VIPeR", Protocol::Shuffled, 10, |source| {
        let results = Setup::new(Dense::new(), Some(80)).evaluate(source, &["eiml", "eiml-qs"])?;
        let [rates, _] = table::measured(&results[1], RANKS);
        let row =
            ["`eiml-qs`".to_owned(), rates, table::gains(&results[0], &results[1], &RANKS[..3])];
        let header = ["Method", &table::heading(RANKS), "Gain over `eiml` at ranks 1 / 10 / 20"];
        Ok(table::markdown(header, [row].into_iter()))
    })
}

pub fn prid_2011(data: &Data) -> Result<String> {
    let setup = Setup::new(Dense::color(), Some(40));
    data.with("PRID 2011", Protocol::Prid2011, 10, |source| {
        compare(source, &setup, &published::PRID_2011)
    })
}

pub fn prid_450s(data: &Data) -> Result<String> {
    let setup = Setup::new(Dense::color(), Some(60));
    data.with("PRID 450S", Protocol::Prid450s, 10, |source| {
        let dataset = &source.dataset.clone().without_masks();
        let plain = compare(&Source { dataset, ..*source }, &setup, &published::PRID_450S)?;
        let masked = match source.dataset.image(0)?.mask() {
            Some(_) => compare(source, &setup, &published::PRID_450S_MASKED)?,
            None => "Not run: the folder has no masks.\n".to_owned(),
        };
        Ok(format!("Without masks:\n\n{plain}\nWith masks:\n\n{masked}"))
    })
}

pub fn ethz(data: &Data) -> Result<String> {
    let sequences =
        (1..).zip([40, 20, 20]).zip(&published::ETHZ).map(|((number, pca), published)| {
            let setup = Setup::new(Dense::new().with_size(32, 64)?, Some(pca));
            data.with(&format!("ETHZ seq{number}"), Protocol::Ethz, 100, |source| {
                compare(source, &setup, published)
            })
        });
    Ok(sequences.collect::<Result<Vec<_>>>()?.join("\n"))
}

pub fn caviar(data: &Data) -> Result<String> {
    let setup = Setup::new(Dense::new().with_size(64, 128)?, Some(100));
    data.with("CAVIAR4REID", Protocol::Caviar4Reid, 100, |source| {
        compare(source, &setup, &published::CAVIAR)
    })
}

/// Runs the learners of a published table.
fn compare(source: &Source<'_>, setup: &Setup, published: &Published) -> Result<String> {
    let learners: Vec<&str> = published.rows.iter().map(|row| row.0).collect();
    Ok(table::beside(published, &setup.evaluate(source, &learners)?))
}
