//! The syntax of one pipeline file, and the places of its parts.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use ron::error::{Position, SpannedError};
use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::framework::outside::is_name_character;
use crate::framework::{Diagnostic, SourceText, Span, Symbol};

/// A file as it is written. Each `RawValue` is a slice of its text, whose address gives its place.
#[derive(Deserialize)]
#[serde(rename = "Pipeline", deny_unknown_fields)]
pub(super) struct Written<'a> {
    #[serde(default)]
    pub(super) about: String,
    #[serde(borrow)]
    pub(super) steps: Vec<WrittenStep<'a>>,
}

#[derive(Deserialize)]
#[serde(rename = "Step", deny_unknown_fields)]
pub(super) enum WrittenStep<'a> {
    Pass(#[serde(borrow)] &'a RawValue),
    With(&'a RawValue, &'a RawValue),
    Include(&'a RawValue),
    /// Names the place after the step before it.
    Stop(&'a RawValue),
    /// A `When` for each front end that is registered.
    FrontEnds,
    When(&'a RawValue, Vec<WrittenStep<'a>>),
    Repeat {
        max: &'a RawValue,
        steps: Vec<WrittenStep<'a>>,
    },
    /// An outside program. With the name of a pass, its languages are that pass's by default.
    Run {
        command: &'a RawValue,
        name: Option<&'a RawValue>,
        input: Option<&'a RawValue>,
        output: Option<&'a RawValue>,
        timeout: Option<u32>,
    },
}

/// Where a pipeline's text comes from.
#[derive(Clone, PartialEq)]
pub(super) enum Origin {
    Disk(PathBuf),
    BuiltIn(&'static str),
    Given,
}

/// A file that is being read, and the chain of files that include it.
pub(super) struct File<'a> {
    pub(super) origin: Origin,
    pub(super) source: SourceText,
    pub(super) includer: Option<&'a File<'a>>,
}

impl File<'_> {
    pub(super) fn parse(&self) -> Result<Written<'_>, Diagnostic> {
        let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        options
            .from_str(&self.source.text)
            .map_err(|error| self.syntax_error(error, &self.source.text))
    }

    pub(super) fn folder(&self) -> Option<&Path> {
        if let Origin::Disk(path) = &self.origin { path.parent() } else { None }
    }

    pub(super) fn step_name(&self, raw: &RawValue) -> Result<&'static str, Diagnostic> {
        let name: String = self.value(raw)?;
        if name.is_empty() || !name.chars().all(is_name_character) {
            let rule = "a step's name is made of letters, digits, `-`, `_` and `.`";
            return Err(Diagnostic::error(rule).label(self.span(raw), ""));
        }
        Ok(Symbol::new(&name).as_str())
    }

    /// The same as the [value](File::value) of a string, but quick if that has no escapes.
    pub(super) fn string<'r>(&self, raw: &'r RawValue) -> Result<Cow<'r, str>, Diagnostic> {
        let inside = raw.get_ron().strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        match inside.filter(|it| !it.bytes().any(|byte| matches!(byte, b'"' | b'\\'))) {
            Some(plain) => Ok(plain.into()),
            None => self.value::<String>(raw).map(Cow::Owned),
        }
    }

    pub(super) fn value<T: DeserializeOwned>(&self, raw: &RawValue) -> Result<T, Diagnostic> {
        let text = raw.trim().get_ron();
        ron::from_str(text).map_err(|error| self.syntax_error(error, text))
    }

    pub(super) fn span(&self, raw: &RawValue) -> Span {
        let text = raw.trim().get_ron();
        self.source.span(self.offset(text)..self.offset(text) + text.len())
    }

    /// Where a slice of the file's text starts in it.
    fn offset(&self, slice: &str) -> usize {
        slice.as_ptr().addr() - self.source.text.as_ptr().addr()
    }

    /// Places an error that ron found in `slice`.
    pub(super) fn syntax_error(&self, error: SpannedError, slice: &str) -> Diagnostic {
        let offset = |Position { line, col }| {
            let line_start: usize = slice.split_inclusive('\n').take(line - 1).map(str::len).sum();
            let column: usize = slice[line_start..].chars().take(col - 1).map(char::len_utf8).sum();
            self.offset(slice) + line_start + column
        };
        // ron's span starts where the previous token ends.
        let (start, end) = (offset(error.span.start), offset(error.span.end));
        let token = self.source.text.get(start..end).unwrap_or_default().trim_start();
        let span = self.source.span(end - token.len()..end);
        let (message, found, expected) = match &error.code {
            ron::Error::NoSuchStructField { found, expected, .. } => {
                (format!("there is no option named `{found}` here"), found.as_str(), *expected)
            }
            ron::Error::NoSuchEnumVariant { found, expected, .. } => {
                (error.code.to_string(), found.as_str(), *expected)
            }
            other => (other.to_string(), "", &[][..]),
        };
        Diagnostic::error(message).label(span, "").suggest(found, expected.iter().copied())
    }
}
