//! Source files, and places in them.
//!
//! All files of a build lie end to end in one range of offsets, so a place is one number.

use std::fmt;
use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Diagnostic, Error};

/// The most source text that one build reads, in bytes.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

/// A place in the source. Copy it from the node that a new node stands for, or leave it out.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(transparent)]
#[schemars(extend("x-text" = "pos"))]
pub struct Pos(pub u32);

impl Pos {
    /// No place: files start at offset 1.
    pub const NONE: Pos = Pos(0);
}

/// A range of source text, as `[start, end]`. Copy it from the node that a new node stands for, or
/// leave it out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(from = "(Pos, Pos)", into = "(Pos, Pos)")]
#[schemars(extend("x-text" = "span"))]
pub struct Span {
    /// Its first byte.
    pub start: Pos,
    /// The byte after its last.
    pub end: Pos,
}

impl Span {
    /// No place.
    pub const NONE: Span = Span { start: Pos::NONE, end: Pos::NONE };

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

impl From<Pos> for Span {
    fn from(pos: Pos) -> Span {
        Span { start: pos, end: pos }
    }
}

impl From<(Pos, Pos)> for Span {
    fn from((start, end): (Pos, Pos)) -> Span {
        Span { start, end }
    }
}

impl From<Span> for (Pos, Pos) {
    fn from(span: Span) -> (Pos, Pos) {
        (span.start, span.end)
    }
}

/// The text of one file, with `\n` for every line ending and no byte-order mark.
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
pub struct SourceText {
    /// The text.
    pub text: String,
    /// The place of its first byte.
    pub start: Pos,
}

impl SourceText {
    /// The span of a range of bytes of the text.
    #[inline]
    pub fn span(&self, range: std::ops::Range<usize>) -> Span {
        let pos = |offset: usize| Pos(self.start.0.saturating_add(offset as u32));
        Span { start: pos(range.start), end: pos(range.end) }
    }
}

/// One file of a build.
#[derive(Debug, Serialize, Deserialize)]
pub struct SourceFile {
    /// Its path, as the user gave it.
    pub name: String,
    /// Its text, as in [`SourceText`].
    pub text: String,
    #[serde(skip)]
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    /// The number of the line that holds `offset`, from 1, and the offset at which it starts.
    pub fn line_at(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let after_newlines = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(after_newlines).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1])
    }
}

/// A place as people name it: `FILE:LINE:COLUMN`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Location<'a> {
    /// The file's name.
    pub file: &'a str,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// Every file that a build has read. Cloning it is cheap.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Arc<SourceFile>>", into = "Vec<Arc<SourceFile>>")]
pub struct Sources {
    /// Each file, after the offset of its first byte.
    files: Vec<(usize, Arc<SourceFile>)>,
    /// Where there is no disk, the names and texts of all the files that a program may import.
    pub importable: Option<&'static [(&'static str, &'static str)]>,
}

impl From<Vec<Arc<SourceFile>>> for Sources {
    fn from(files: Vec<Arc<SourceFile>>) -> Sources {
        let mut sources = Sources::default();
        for file in files {
            sources.files.push((sources.end(), file));
        }
        sources
    }
}

impl From<Sources> for Vec<Arc<SourceFile>> {
    fn from(sources: Sources) -> Self {
        sources.files.into_iter().map(|(_, file)| file).collect()
    }
}

impl Sources {
    /// Adds a file as it was read from disk. It must be UTF-8.
    ///
    /// A file that is read again, as a header is for each file that includes it, is kept once.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<SourceText, Error> {
        let too_large = || {
            let limit = MAX_SOURCE_BYTES >> 20;
            let message =
                format!("`{name}` is too large: a build reads at most {limit} MiB of source");
            Error::input(Diagnostic::error(message))
        };
        if bytes.len() >= MAX_SOURCE_BYTES {
            return Err(too_large());
        }
        let text = match decode(name, bytes)? {
            text if text.contains('\r') => text.replace("\r\n", "\n").replace('\r', "\n"),
            text => text.to_string(),
        };
        let known = self.files.iter().find(|(_, file)| file.name == name && file.text == text);
        if let Some(&(start, _)) = known {
            return Ok(SourceText { text, start: Pos(start as u32) });
        }
        let start = self.end();
        if start + bytes.len() > MAX_SOURCE_BYTES {
            return Err(too_large());
        }
        let file =
            SourceFile { name: name.into(), text: text.clone(), line_starts: OnceLock::new() };
        self.files.push((start, Arc::new(file)));
        Ok(SourceText { text, start: Pos(start as u32) })
    }

    /// The offset at which another file would start.
    fn end(&self) -> usize {
        self.files.last().map_or(1, |(start, file)| start + file.text.len() + 1)
    }

    /// The files, in the order they were read.
    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().map(|(_, file)| file.as_ref())
    }

    /// The file that holds `pos`, and the offset in it. A place in a dump may be in none.
    pub fn find(&self, pos: Pos) -> Option<(&SourceFile, usize)> {
        let earlier = self.files.partition_point(|&(start, _)| start <= pos.0 as usize);
        let (start, file) = self.files[..earlier].last()?;
        let offset = pos.0 as usize - start;
        file.text.is_char_boundary(offset).then_some((file, offset))
    }

    /// The file, line and column of `pos`.
    pub fn locate(&self, pos: Pos) -> Option<Location<'_>> {
        let (file, offset) = self.find(pos)?;
        let (line, line_start) = file.line_at(offset);
        let column = 1 + file.text[line_start..offset].chars().count();
        Some(Location { file: &file.name, line, column })
    }
}

/// The text of a UTF-8 file, without its byte-order mark.
pub fn decode<'a>(name: &str, bytes: &'a [u8]) -> Result<&'a str, Error> {
    match std::str::from_utf8(bytes) {
        Ok(text) => Ok(text.strip_prefix('\u{feff}').unwrap_or(text)),
        Err(error) => {
            let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            let message = format!("{name}:{line}: this line is not UTF-8 text");
            Err(Error::input(
                Diagnostic::error(message).help("save the file with the UTF-8 encoding"),
            ))
        }
    }
}
