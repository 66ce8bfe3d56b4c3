//! Which part of a run the page is to show.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::store::{Place, Store, is_called};
use sic_core::framework::{Diagnostic, SourceFile, Sources};

/// The part of a run to record.
#[derive(Clone, Debug)]
pub struct Excerpt {
    /// How many steps it has at most.
    pub steps: u64,
    /// Where it starts. By default it has the program's first steps, and if nothing is printed in
    /// those, half of it is moved to the first output.
    pub from: Option<Start>,
}

impl From<u64> for Excerpt {
    fn from(steps: u64) -> Excerpt {
        Excerpt { steps, from: None }
    }
}

/// Code at whose first run a recording starts: `FUNCTION`, `LINE` or `FILE:LINE`.
#[derive(Clone, Debug, PartialEq)]
pub enum Start {
    /// A function, even if it has been inlined.
    Function(String),
    /// A line of the source.
    Line {
        /// The end of its file's path. By default it is in the first file.
        file: Option<String>,
        /// Its number, from 1.
        line: usize,
    },
}

impl Start {
    /// The lines of the source that it stands for, or why the program has no such thing.
    pub(super) fn places(
        &self,
        store: &Store,
        sources: &Sources,
    ) -> Result<BTreeSet<Place>, Diagnostic> {
        match self {
            Start::Function(name) if store.functions().any(|it| is_called(it, name)) => {
                Ok(store.places_in(name))
            }
            Start::Function(name) => {
                let diagnostic = Diagnostic::error(format!("the program has no function `{name}`"));
                Err(diagnostic.suggest(name, store.functions()))
            }
            Start::Line { file, line } => {
                let name = file.as_deref().unwrap_or_default();
                let (first, found) = with_first_places(sources)
                    .find(|(_, it)| Path::new(&it.name).ends_with(name))
                    .ok_or_else(|| {
                        Diagnostic::error(format!("the program has no file `{name}`"))
                    })?;
                match *line <= found.text.lines().count() {
                    true => Ok([first + line - 1].into()),
                    false => Err(Diagnostic::error(format!("`{}` has no line {line}", found.name))),
                }
            }
        }
    }

    /// Whether it is that function.
    pub(super) fn names(&self, function: &str) -> bool {
        matches!(self, Start::Function(name) if is_called(function, name))
    }
}

/// Each file, after the place of its first line.
pub(super) fn with_first_places(sources: &Sources) -> impl Iterator<Item = (Place, &SourceFile)> {
    sources
        .files()
        .scan(1, |next, file| Some((std::mem::replace(next, *next + file.text.len() + 1), file)))
}

impl FromStr for Start {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Start, Self::Err> {
        let (file, line) = match text.rsplit_once(':') {
            Some((file, line)) => (Some(file.to_owned()), line),
            None => (None, text),
        };
        if !line.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(Start::Function(text.to_owned()));
        }
        match line.parse() {
            Ok(line @ 1..) => Ok(Start::Line { file, line }),
            _ => Err("name a function, or a line from 1, as in `main`, `24` or `FILE:24`"),
        }
    }
}

impl fmt::Display for Start {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Start::Function(name) => write!(f, "`{name}`"),
            Start::Line { file: None, line } => write!(f, "line {line}"),
            Start::Line { file: Some(file), line } => write!(f, "line {line} of `{file}`"),
        }
    }
}
