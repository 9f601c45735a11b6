//! What a learner asks of the pipeline around it.

/// What a [`MetricLearner`](crate::MetricLearner) asks of the pipeline around it.
///
/// ```
/// use reid_core::Needs;
///
/// let needs = Needs::new().with_mirroring();
/// assert!(needs.mirroring() && needs.labels() && !needs.raw_descriptors());
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Needs {
    ignores_labels: bool,
    raw_descriptors: bool,
    mirroring: bool,
    tuning: bool,
}

impl Needs {
    /// Labels, and descriptors that are centered where their layout asks for it.
    pub fn new() -> Self {
        Self::default()
    }

    /// The learner never looks at who is who, so there is no use in guessing it.
    #[must_use]
    pub fn without_labels(self) -> Self {
        Self { ignores_labels: true, ..self }
    }

    /// Descriptors must come as they were extracted: a centered histogram is no histogram.
    #[must_use]
    pub fn with_raw_descriptors(self) -> Self {
        Self { raw_descriptors: true, ..self }
    }

    /// Each descriptor is averaged with that of its mirror image, where the extractor
    /// [can tell it](crate::Extractor::mirrored_columns).
    #[must_use]
    pub fn with_mirroring(self) -> Self {
        Self { mirroring: true, ..self }
    }

    /// The pipeline calls [`tune`](crate::MetricLearner::tune) before it fits.
    #[must_use]
    pub fn with_tuning(self) -> Self {
        Self { tuning: true, ..self }
    }

    /// Whether the learner uses labels.
    pub fn labels(self) -> bool {
        !self.ignores_labels
    }

    /// See [`with_raw_descriptors`](Self::with_raw_descriptors).
    pub fn raw_descriptors(self) -> bool {
        self.raw_descriptors
    }

    /// See [`with_mirroring`](Self::with_mirroring).
    pub fn mirroring(self) -> bool {
        self.mirroring
    }

    /// See [`with_tuning`](Self::with_tuning).
    pub fn tuning(self) -> bool {
        self.tuning
    }

    /// What serves both of two learners that get the same rows.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            ignores_labels: self.ignores_labels && other.ignores_labels,
            raw_descriptors: self.raw_descriptors || other.raw_descriptors,
            mirroring: self.mirroring || other.mirroring,
            tuning: self.tuning || other.tuning,
        }
    }
}
