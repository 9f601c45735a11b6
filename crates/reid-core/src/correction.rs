//! What somebody has said about who is who.

use crate::Time;

/// A track, or a part of it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Stretch {
    camera: String,
    track: String,
    start: Option<Time>,
    end: Option<Time>,
}

impl Stretch {
    /// A whole track.
    pub fn new(camera: &str, track: &str) -> Self {
        Self { camera: camera.to_owned(), track: track.to_owned(), start: None, end: None }
    }

    /// Only from this moment on.
    #[must_use]
    pub fn since(self, start: Time) -> Self {
        Self { start: Some(start), ..self }
    }

    /// Only up to this moment. If another stretch of the track starts then, the moment is that one's.
    #[must_use]
    pub fn until(self, end: Time) -> Self {
        Self { end: Some(end), ..self }
    }

    /// The camera's name.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    /// The track's name.
    pub fn track(&self) -> &str {
        &self.track
    }

    /// `None` is the track's own start.
    pub fn start(&self) -> Option<Time> {
        self.start
    }

    /// `None` is the track's own end.
    pub fn end(&self) -> Option<Time> {
        self.end
    }
}

/// What a [`Correction`] says.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Statement {
    /// All of the stretch shows the person of this name. One name is one person, and two are two.
    Name(Stretch, String),
    /// The stretch shows no person.
    Nobody(Stretch),
    /// The two show one person. If one shows several, it stands for the one whom it shows most.
    Same([Stretch; 2]),
    /// The two have nobody in common.
    Different([Stretch; 2]),
}

/// One thing that somebody has said.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Correction {
    statement: Statement,
    group: Option<String>,
    origin: Option<String>,
}

impl Correction {
    /// Says who a stretch is.
    pub fn name(stretch: Stretch, name: &str) -> Self {
        Statement::Name(stretch, name.to_owned()).into()
    }

    /// Says that a stretch is not a person.
    pub fn nobody(stretch: Stretch) -> Self {
        Statement::Nobody(stretch).into()
    }

    /// Merges two people.
    pub fn same(a: Stretch, b: Stretch) -> Self {
        Statement::Same([a, b]).into()
    }

    /// Keeps two stretches apart. With the two halves of a track, this splits it.
    pub fn different(a: Stretch, b: Stretch) -> Self {
        Statement::Different([a, b]).into()
    }

    /// Puts the person whom it names into a group, such as `staff`.
    #[must_use]
    pub fn with_group(self, group: &str) -> Self {
        Self { group: Some(group.to_owned()), ..self }
    }

    /// Sets what messages call it, such as a file and a line.
    #[must_use]
    pub fn with_origin(self, origin: impl Into<String>) -> Self {
        Self { origin: Some(origin.into()), ..self }
    }

    /// What it says.
    pub fn statement(&self) -> &Statement {
        &self.statement
    }

    /// The group of the person whom it names.
    pub fn group(&self) -> Option<&str> {
        self.group.as_deref()
    }

    /// The one or two stretches of which it speaks.
    pub fn stretches(&self) -> &[Stretch] {
        match &self.statement {
            Statement::Name(own, _) | Statement::Nobody(own) => std::slice::from_ref(own),
            Statement::Same(pair) | Statement::Different(pair) => pair,
        }
    }

    /// What messages call it.
    pub fn origin(&self) -> Option<&str> {
        self.origin.as_deref()
    }
}

impl From<Statement> for Correction {
    fn from(statement: Statement) -> Self {
        Self { statement, group: None, origin: None }
    }
}
