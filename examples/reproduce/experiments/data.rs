//! The benchmarks that a folder holds.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use reid::data::{Benchmark, read_splits};
use reid::eval::{Plan, Protocol};
use reid::{Dataset, Error, PersonSplit, Result};

/// Data sets that go through a manifest, with its file's name.
const MANIFESTS: [(&str, &str); 3] = [
    ("VIPeR with masks", "viper-masked.csv"),
    ("i-LIDS-MA", "ilids-ma.csv"),
    ("i-LIDS-AA", "ilids-aa.csv"),
];

/// The data sets found, by name, and how to split them.
pub struct Data {
    datasets: BTreeMap<String, Dataset>,
    viper_splits: Option<Vec<PersonSplit>>,
    most_trials: usize,
}

impl Data {
    /// Recognizes the benchmarks in `root` by their contents, whatever their folders are called.
    pub fn find(root: &Path, most_trials: Option<usize>) -> Result<Self> {
        let list =
            || root.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
        let mut folders = list().map_err(|error| Error::io(root, error))?;
        folders.sort();
        let parts = ["", "multi_shot", "seq1", "seq2", "seq3"];
        let places = folders.iter().flat_map(|folder| parts.map(|part| folder.join(part)));

        let mut datasets = BTreeMap::new();
        for place in places.filter(|place| place.is_dir()) {
            // Folders of anything else may lie among the benchmarks.
            let Ok(dataset) = Dataset::open(&place) else { continue };
            let name = match dataset.benchmark() {
                Some(Benchmark::Ethz) => {
                    format!("ETHZ {}", place.file_name().unwrap_or_default().display())
                }
                Some(benchmark) => benchmark.to_string(),
                None => continue,
            };
            datasets.entry(name).or_insert(dataset);
        }
        for (name, file) in MANIFESTS {
            if root.join(file).is_file() {
                datasets.insert(name.to_owned(), Dataset::open(root.join(file))?);
            }
        }
        let splits = Some(root.join("viper-splits.csv")).filter(|file| file.is_file());
        let viper_splits = splits.map(read_splits).transpose()?;
        Ok(Self { datasets, viper_splits, most_trials: most_trials.unwrap_or(usize::MAX) })
    }

    /// The result of `experiment` on the data set called `name`, or a note that it is missing.
    pub fn with(
        &self,
        name: &str,
        protocol: Protocol,
        trials: usize,
        experiment: impl FnOnce(&Source<'_>) -> Result<String>,
    ) -> Result<String> {
        let Some(dataset) = self.datasets.get(name) else {
            let manifest = MANIFESTS.iter().find(|manifest| manifest.0 == name);
            let missing = manifest.map_or(name, |manifest| manifest.1);
            return Ok(format!("Not run: the data folder has no {missing}.\n"));
        };
        let splits = self.viper_splits.as_deref().filter(|_| name.starts_with("VIPeR"));
        let trials = trials.min(self.most_trials).min(splits.map_or(usize::MAX, <[_]>::len));
        let result = experiment(&Source { dataset, protocol, trials, splits });
        let result = result.map_err(|error| error.at(name))?;
        let origin = if splits.is_some() { "viper-splits.csv" } else { "seed 0" };
        let description = protocol.description();
        Ok(format!(
            "**{name}**, `{protocol}`, trials: {trials}, from {origin}. {description}\n\n{result}"
        ))
    }
}

/// A data set with its trials.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub dataset: &'a Dataset,
    pub protocol: Protocol,
    pub trials: usize,
    pub splits: Option<&'a [PersonSplit]>,
}

impl Source<'_> {
    pub fn plan(&self) -> Plan {
        let plan = Plan::new(self.protocol).with_trials(self.trials);
        match self.splits {
            Some(splits) => plan.with_splits(splits.to_vec()),
            None => plan,
        }
    }
}
