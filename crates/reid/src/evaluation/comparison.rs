//! Runs several pipelines on the same trials.

use std::collections::HashSet;

use reid_core::{Context, Error, Event, Labels, PersonSplit, Result, Rows};
use reid_data::{Benchmark, Dataset};
use reid_eval::{
    Entry, EntryKind, Evaluation, Method, Plan, Protocol, Reranker, Scoreboard, Trial, inflation,
};

use crate::pipeline::{Input, Pipeline, Preset, TrialRunner};
use crate::two_stage::TwoStage;

/// Evaluates pipelines on the same splits of labeled data, beside an untrained baseline.
///
/// Each image is described once for all trials, and nothing is fitted on a trial's test people.
/// [`Preset::Boosted`] is listed with its first stage and with the oracle of the two.
///
/// ```
/// use reid::{Comparison, Pipeline, Preset, data::Scene};
///
/// let people = Scene::new().with_people(60).dataset()?;
/// let scores = Comparison::new(&people).with_trials(2).run(&[Pipeline::preset(Preset::Thesis)])?;
/// let names: Vec<_> = scores.entries().iter().map(|entry| entry.name()).collect();
/// assert_eq!(names, ["thesis", "euclidean"]);
/// println!("{scores}");
/// # Ok::<(), reid::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Comparison<'a> {
    input: Input<'a>,
    protocol: Protocol,
    trials: Option<usize>,
    splits: Option<Vec<PersonSplit>>,
    reranker: Option<Reranker>,
    has_baseline: bool,
    uses_time: bool,
    cx: Context,
}

impl<'a> Comparison<'a> {
    /// A comparison on images, under the benchmark's own protocol or else
    /// [`Protocol::default_for`] the labels. Roles that you gave to the images are kept.
    pub fn new(dataset: &'a Dataset) -> Self {
        let comparison = Self::of(Input::Images(dataset));
        match dataset.benchmark().and_then(protocol_of) {
            Some(own) if own == Protocol::Market1501 || comparison.protocol != Protocol::Fixed => {
                comparison.with_protocol(own)
            }
            _ => comparison,
        }
    }

    /// A comparison on your own embeddings. Fails unless there is one finite row for each label.
    pub fn of_embeddings(embeddings: impl Into<Rows<'a>>, labels: &'a Labels) -> Result<Self> {
        Input::embeddings(embeddings.into(), labels).map(Self::of)
    }

    fn of(input: Input<'a>) -> Self {
        let protocol = Protocol::default_for(input.labels());
        Self {
            input,
            protocol,
            trials: None,
            splits: None,
            reranker: None,
            has_baseline: true,
            uses_time: false,
            cx: Context::new(),
        }
    }

    /// Sets the protocol.
    #[must_use]
    pub fn with_protocol(mut self, protocol: Protocol) -> Self {
        self.protocol = protocol;
        self
    }

    /// Sets the number of trials.
    #[must_use]
    pub fn with_trials(mut self, trials: usize) -> Self {
        self.trials = Some(trials);
        self
    }

    /// Takes the people of each trial from `splits`.
    #[must_use]
    pub fn with_splits(mut self, splits: Vec<PersonSplit>) -> Self {
        self.splits = Some(splits);
        self
    }

    /// Re-ranks each pipeline's results. The plain results follow as baselines.
    #[must_use]
    pub fn with_reranker(mut self, reranker: impl Into<Reranker>) -> Self {
        self.reranker = Some(reranker.into());
        self
    }

    /// Ranks by looks and [travel times](crate::TravelTimes) together. Published figures go by looks
    /// alone, and so does the untrained baseline. Running fails if the data has no times.
    #[must_use]
    pub fn with_time(mut self) -> Self {
        self.uses_time = true;
        self
    }

    /// Leaves out the untrained baseline and the oracle.
    #[must_use]
    pub fn without_baseline(mut self) -> Self {
        self.has_baseline = false;
        self
    }

    /// Sets the seed, observer and cancellation. The pipelines' own contexts are not used.
    #[must_use]
    pub fn with_context(mut self, cx: Context) -> Self {
        self.cx = cx;
        self
    }

    /// Trains and scores each pipeline on every trial. The observer hears of the
    /// [warnings](Scoreboard::warnings) before that work begins.
    pub fn run(&self, pipelines: &[Pipeline]) -> Result<Scoreboard> {
        if pipelines.is_empty() {
            return Err(Error::input("there is no pipeline to evaluate"));
        }
        let labels = self.input.labels();
        if self.uses_time && labels.as_slice().iter().all(|label| label.time().is_none()) {
            return Err(Error::input("ranking by time needs times, and the data has none"));
        }
        if self.uses_time && pipelines.iter().any(Pipeline::is_boosted) {
            return Err(Error::input(
                "the boosted stage ranks by looks alone, and cannot use time",
            ));
        }
        let trials = self.plan().trials(labels, &self.cx)?;
        let warnings = self.warnings(&trials)?;
        warnings.iter().for_each(|warning| self.cx.emit(&Event::Warning(warning)));
        let (mut entries, mut baseline) = (Vec::new(), None);
        for group in pipelines.chunk_by(Pipeline::shares_descriptors) {
            let runner = TrialRunner::new(&group[0], self.input, &self.cx)?;
            for pipeline in group {
                entries.extend(self.entries(pipeline, &runner, &trials)?);
            }
            if self.has_baseline && baseline.is_none() {
                baseline = self.baseline(group, runner, &trials)?;
            }
        }
        entries.extend(baseline);
        entries.sort_by_key(Entry::kind);
        drop_repeated_baselines(&mut entries);
        Scoreboard::new(labels, entries, warnings)
    }

    fn plan(&self) -> Plan {
        let plan = self.trials.into_iter().fold(Plan::new(self.protocol), Plan::with_trials);
        self.splits.iter().cloned().fold(plan, Plan::with_splits)
    }

    fn warnings(&self, trials: &[Trial]) -> Result<Vec<String>> {
        // An image that cannot be read is reported by the evaluation itself.
        let sketch_of = |image| match self.input {
            Input::Images(dataset) => Some(inflation::sketch(&dataset.image(image).ok()?)),
            Input::Embeddings(rows, _) => Some(rows.row(image).to_vec()),
        };
        let name_of = |image| match self.input {
            Input::Images(dataset) => format!("{:?}", dataset.key(image)),
            Input::Embeddings(..) => format!("row {image}"),
        };
        inflation::warnings(self.input.labels(), trials, &sketch_of, &name_of, &self.cx)
    }

    /// The untrained baseline, unless `group` already has it.
    fn baseline(
        &self,
        group: &[Pipeline],
        runner: TrialRunner<'a>,
        trials: &[Trial],
    ) -> Result<Option<Entry>> {
        let baseline = runner.baseline();
        if group.iter().any(|own| own.is_descriptive() || own.name() == baseline.name()) {
            return Ok(None);
        }
        let runner = match baseline.shares_descriptors(&group[0]) {
            true => runner,
            false => TrialRunner::new(&baseline, self.input, &self.cx)?,
        };
        let mut method =
            |trial: &Trial, cx: &Context| Ok(runner.run(&baseline, trial, false, cx)?.0);
        Ok(self.score(baseline.name(), &mut method, trials, None)?.pop().map(Entry::into_baseline))
    }

    /// The result of `pipeline`, and those that explain it.
    fn entries(
        &self,
        pipeline: &Pipeline,
        runner: &TrialRunner<'a>,
        trials: &[Trial],
    ) -> Result<Vec<Entry>> {
        let mut first_times = None;
        let mut method = |trial: &Trial, cx: &Context| {
            let (outcome, times) = runner.run(pipeline, trial, self.uses_time, cx)?;
            first_times.get_or_insert(times);
            Ok(outcome)
        };
        let (true, Input::Images(dataset)) = (pipeline.is_boosted(), self.input) else {
            let entries = self.score(pipeline.name(), &mut method, trials, self.reranker)?;
            let training = trials.first().map_or(&[][..], |trial| trial.train().indices());
            let source = pipeline.learns_from(self.input.labels(), training);
            let times =
                first_times.filter(|own| !own.routes().is_empty()).map(|own| own.to_state());
            let explained = |entry: Entry| entry.with_basis(source, self.uses_time, times.clone());
            return Ok(entries.into_iter().map(explained).collect());
        };
        let mut refine = TwoStage::thesis().method(&pipeline.untrained()?, dataset);
        let mut entries = self.score(pipeline.name(), &mut refine, trials, self.reranker)?;
        if self.has_baseline {
            let first =
                self.score(Preset::Descriptive.name(), &mut method, trials, None)?.remove(0);
            // The last entry is the one that was not re-ranked.
            let second = entries[entries.len() - 1].evaluation();
            let oracle = Evaluation::oracle(first.evaluation(), second)?;
            entries
                .extend([first.into_baseline(), Entry::new("oracle", EntryKind::Oracle, oracle)]);
        }
        Ok(entries)
    }

    fn score(
        &self,
        name: &str,
        method: &mut dyn Method,
        trials: &[Trial],
        reranker: Option<Reranker>,
    ) -> Result<Vec<Entry>> {
        Entry::of_method(name, method, (self.protocol, trials), reranker, &self.cx)
    }
}

/// A first stage that was also asked for by itself is listed once.
fn drop_repeated_baselines(entries: &mut Vec<Entry>) {
    let mut names = HashSet::new();
    entries.retain(|entry| {
        names.insert(entry.name().to_owned()) || entry.name() != Preset::Descriptive.name()
    });
}

fn protocol_of(benchmark: Benchmark) -> Option<Protocol> {
    Some(match benchmark {
        Benchmark::Viper => Protocol::Directed,
        Benchmark::Prid2011 => Protocol::Prid2011,
        Benchmark::Prid2011MultiShot => Protocol::Prid2011MultiShot,
        Benchmark::Prid450s => Protocol::Prid450s,
        Benchmark::Ethz => Protocol::Ethz,
        Benchmark::Caviar => Protocol::Caviar4Reid,
        Benchmark::Ilids => Protocol::TwoImages,
        Benchmark::Market1501 => Protocol::Market1501,
        Benchmark::Cuhk01 => Protocol::Cuhk01,
        _ => return None,
    })
}
