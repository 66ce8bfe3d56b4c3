//! Draws a [`Diagnostic`] as rustc does: the place, the line, a caret.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Diagnostic, Footnote, Label, Severity, SourceFile, Sources};

/// The labels that fall in one file: their ranges in it, and whether each is the main one.
type Marks<'a> = Vec<(Range<usize>, &'a Label, AnnotationKind)>;

pub(super) fn render(diagnostic: &Diagnostic, sources: &Sources, renderer: &Renderer) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let mut group = Group::with_title(level.primary_title(&diagnostic.message));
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
    // The renderer takes time for all the text that it is given, so it gets only the marked lines.
    let (line, start) = file.line_at(marks.iter().map(|mark| mark.0.start).min().unwrap_or(0));
    let last = marks.iter().map(|mark| mark.0.end).max().unwrap_or(0);
    let (line, start) = if last == file.text.len() { (1, 0) } else { (line, start) };
    let end = file.text[last..].find('\n').map_or(file.text.len(), |offset| last + offset + 1);
    let mut snippet =
        Snippet::source(&file.text[start..end]).line_start(line).path(file.name.as_str());
    for (range, label, kind) in marks {
        let range = range.start - start..range.end - start;
        let text = Some(label.text.as_str()).filter(|text| !text.is_empty());
        snippet = snippet.annotation(kind.span(range).label(text));
    }
    snippet
}
