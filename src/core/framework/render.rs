//! Draws a [`Diagnostic`] as rustc does: the place, the line, a caret.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Diagnostic, Footnote, Label, SourceFile, Sources};

/// The labels that fall in one file: their ranges in it, and whether each is the main one.
type Marks<'a> = Vec<(Range<usize>, &'a Label, AnnotationKind)>;

pub(super) fn render(diagnostic: &Diagnostic, sources: &Sources, renderer: &Renderer) -> String {
    let mut group = Group::with_title(Level::ERROR.primary_title(&diagnostic.message));
    for (file, marks) in marks_by_file(diagnostic, sources) {
        group = group.element(snippet(file, marks));
    }
    for footnote in &diagnostic.footnotes {
        group = group.element(match footnote {
            Footnote::Note(text) => Level::NOTE.message(text),
            Footnote::Help(text) => Level::HELP.message(text),
        });
    }
    renderer.render(&[group])
}

fn marks_by_file<'a>(
    diagnostic: &'a Diagnostic,
    sources: &'a Sources,
) -> Vec<(&'a SourceFile, Marks<'a>)> {
    let mut files: Vec<(&SourceFile, Marks)> = Vec::new();
    for (index, label) in diagnostic.labels.iter().enumerate() {
        let Some((file, start)) = sources.find(label.span.start) else { continue };
        let length = label.span.end.0.saturating_sub(label.span.start.0) as usize;
        // A node of many lines is shown by its first.
        let line = file.text[start..].split('\n').next().unwrap_or_default();
        let end = start + if line.is_char_boundary(length) { length } else { line.len() };
        let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
        match files.iter_mut().find(|(other, _)| std::ptr::eq(*other, file)) {
            Some((_, marks)) => marks.push((start..end, label, kind)),
            None => files.push((file, vec![(start..end, label, kind)])),
        }
    }
    files
}

fn snippet<'a>(
    file: &'a SourceFile,
    marks: Marks<'a>,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let mut snippet = Snippet::source(file.text.as_str()).path(file.name.as_str());
    for (range, label, kind) in marks {
        let text = Some(label.text.as_str()).filter(|text| !text.is_empty());
        snippet = snippet.annotation(kind.span(range).label(text));
    }
    snippet
}
