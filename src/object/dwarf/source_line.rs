//! Finds the line that an instruction comes from.

use sic_core::framework::{Pos, Sources};

/// A line of a source file.
#[derive(Clone, Copy)]
pub struct SourceLine<'a> {
    pub file: &'a str,
    pub number: usize,
    /// The file's text from the start of the line on.
    pub rest: &'a str,
}

impl<'a> SourceLine<'a> {
    /// The line that holds `pos`, if that is in a file.
    pub fn at(pos: Pos, sources: &'a Sources) -> Option<SourceLine<'a>> {
        let (file, offset) = sources.find(pos)?;
        let (number, start) = file.line_at(offset);
        Some(SourceLine { file: &file.name, number, rest: &file.text[start..] })
    }
}

impl PartialEq for SourceLine<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number && self.file == other.file
    }
}
