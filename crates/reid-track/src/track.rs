//! Where and when a tracker followed somebody.

/// A time in whole microseconds, so that shifting a clock changes no gap, not even by rounding.
pub fn microseconds(seconds: f64) -> i64 {
    /// Far beyond any date, and small enough that sums and differences of times cannot overflow.
    const LATEST: f64 = 1e18;
    (seconds * 1e6).round().clamp(-LATEST, LATEST) as i64
}

/// The times of a track's first and last frames, in [`microseconds`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    /// The first.
    pub start: i64,
    /// The last.
    pub end: i64,
}

impl Span {
    /// From the earliest to the latest of `seconds`, if there are any.
    pub fn of(seconds: impl IntoIterator<Item = f64>) -> Option<Self> {
        let moments = seconds.into_iter().map(microseconds).map(|at| Self { start: at, end: at });
        moments.reduce(Self::with)
    }

    /// From the earlier start to the later end.
    #[must_use]
    pub fn with(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// The time halfway through.
    pub fn middle(self) -> i64 {
        self.start + (self.end - self.start) / 2
    }

    /// Whether the two share a moment.
    pub fn overlaps(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}

/// One person's passage through one camera's view.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Track {
    /// The camera's place in a list of names.
    pub camera: usize,
    /// When, if that is known.
    pub span: Option<Span>,
    /// Who, if that is certain.
    pub person: Option<usize>,
}

impl Track {
    /// Whether one camera sees both at once, so that they are surely different people.
    pub fn is_beside(&self, other: &Self) -> bool {
        self.camera == other.camera && self.span.zip(other.span).is_some_and(|(a, b)| a.overlaps(b))
    }

    pub(crate) fn middle(&self) -> Option<i64> {
        self.span.map(Span::middle)
    }
}

/// Pairs of tracks that one camera sees at once: each track with up to `most` that start after it.
pub fn simultaneous(tracks: &[Track], most: usize) -> Vec<[usize; 2]> {
    let mut order = Vec::from_iter(0..tracks.len());
    order.sort_by_key(|&at| (tracks[at].camera, tracks[at].span.map(|span| span.start)));
    let pairs = order.iter().enumerate().flat_map(|(place, &first)| {
        let later = order[place + 1..].iter().take(most);
        later
            .take_while(move |&&at| tracks[at].is_beside(&tracks[first]))
            .map(move |&at| [first, at])
    });
    pairs.collect()
}

/// The tracks of each camera among `members`, by camera.
pub(crate) fn by_camera(tracks: &[Track], members: &[usize]) -> Vec<Vec<usize>> {
    let mut members = members.to_vec();
    members.sort_by_key(|&at| tracks[at].camera);
    members.chunk_by(|&a, &b| tracks[a].camera == tracks[b].camera).map(<[_]>::to_vec).collect()
}
