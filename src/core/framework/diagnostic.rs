//! One message to the user, with the places that it is about.

use super::Span;

/// A message. Build it up from [`Diagnostic::error`] or [`Diagnostic::warning`].
#[derive(Clone, Debug, Default)]
pub struct Diagnostic {
    /// Whether it fails the build.
    pub severity: Severity,
    /// What is wrong, in the user's words.
    pub message: String,
    /// The places to underline. The first is where it went wrong.
    pub labels: Vec<Label>,
    /// The lines below the source.
    pub footnotes: Vec<Footnote>,
}

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Severity {
    /// The program cannot be compiled.
    #[default]
    Error,
    /// It can, but it may not do what its author meant.
    Warning,
}

/// An underlined place.
#[derive(Clone, Debug)]
pub struct Label {
    /// The place.
    pub span: Span,
    /// What to write beside it.
    pub text: String,
}

/// A line at the end of a [`Diagnostic`].
#[derive(Clone, Debug)]
pub enum Footnote {
    /// A fact.
    Note(String),
    /// A fix.
    Help(String),
}

impl Diagnostic {
    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Self {
        Diagnostic { message: message.into(), ..Diagnostic::default() }
    }

    /// A warning with no place yet. Give it to [`Context::warn`](super::Context::warn).
    pub fn warning(message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(message) }
    }

    /// Marks where it went wrong.
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.insert(0, Label { span, text: text.into() });
        self
    }

    /// Marks another place that explains it.
    pub fn related(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    /// Adds a fact.
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.footnotes.push(Footnote::Note(text.into()));
        self
    }

    /// Adds a fix. Give one only when it is sure.
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.footnotes.push(Footnote::Help(text.into()));
        self
    }

    /// Offers the candidate nearest to a misspelt name, if one is near.
    pub fn suggest<'a>(
        self,
        misspelt: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        match nearest(misspelt, candidates) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }
}

/// The candidate that `misspelt` most likely stands for. Ties go to the first in the alphabet.
pub fn nearest<'a>(
    misspelt: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let most_edits = misspelt.len().div_ceil(3);
    let misspelt = misspelt.to_lowercase();
    candidates
        .into_iter()
        .filter(|name| name.len().abs_diff(misspelt.len()) <= most_edits)
        .map(|name| (strsim::osa_distance(&misspelt, &name.to_lowercase()), name))
        // Replacing every character is no misspelling.
        .filter(|&(edits, _)| edits <= most_edits && edits < misspelt.len())
        .min()
        .map(|(_, name)| name)
}
