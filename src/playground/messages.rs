//! Errors and warnings, both as a terminal shows them and as places to underline in an editor.

use serde::Serialize;

use sic_core::framework::{Diagnostic, Error, Severity, Sources, Span};

/// An editor with more underlines than this says no more.
const MOST_MARKED: usize = 50;

#[derive(Default, Serialize)]
pub struct Messages {
    text: String,
    marks: Vec<Mark>,
}

/// A part of one line.
#[derive(Serialize)]
struct Mark {
    file: String,
    /// From 1.
    line: usize,
    /// Columns count from 0, in the units of JavaScript's strings: those of UTF-16.
    start: usize,
    end: usize,
    kind: Kind,
    text: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Error,
    Warning,
    /// A further place that explains one of those.
    Related,
}

impl Messages {
    pub fn of(error: &Error) -> Messages {
        let mut messages = Messages::default();
        messages.add(error);
        messages
    }

    pub fn add(&mut self, error: &Error) {
        if !self.text.is_empty() {
            self.text += "\n\n";
        }
        self.text += &error.to_string();
        let Some(sources) = error.sources() else { return };
        for diagnostic in error.diagnostics.iter().take(MOST_MARKED) {
            self.marks.extend(marks(diagnostic, sources));
        }
    }
}

fn marks(diagnostic: &Diagnostic, sources: &Sources) -> impl Iterator<Item = Mark> {
    diagnostic.labels.iter().enumerate().filter_map(|(index, label)| {
        let (kind, text) = match (index, diagnostic.severity) {
            (0, Severity::Error) => (Kind::Error, &diagnostic.message),
            (0, Severity::Warning) => (Kind::Warning, &diagnostic.message),
            _ => (Kind::Related, &label.text),
        };
        mark(label.span, kind, text, sources)
    })
}

/// A span of many lines is marked in its first.
fn mark(span: Span, kind: Kind, text: &str, sources: &Sources) -> Option<Mark> {
    let (file, offset) = sources.find(span.start)?;
    let (line, line_start) = file.line_at(offset);
    let rest = file.text[offset..].split('\n').next()?;
    let marked = rest.get(..span.end.0.saturating_sub(span.start.0) as usize).unwrap_or(rest);
    let start = file.text[line_start..offset].encode_utf16().count();
    let end = start + marked.encode_utf16().count();
    Some(Mark { file: file.name.clone(), line, start, end, kind, text: text.to_owned() })
}
