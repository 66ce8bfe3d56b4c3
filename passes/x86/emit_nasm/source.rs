//! Finds the line that an instruction comes from, and quotes it in a comment.

use std::fmt::{Result, Write};

use super::Writer;
use crate::framework::{Pos, Sources};

/// How many characters of a line a comment shows.
const MOST_QUOTED: usize = 100;

/// A line of a source file.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub file: &'a str,
    pub number: usize,
    /// The file's text from the start of the line on.
    rest: &'a str,
}

impl<'a> Line<'a> {
    pub fn at(pos: Pos, sources: &'a Sources) -> Option<Line<'a>> {
        let (file, offset) = sources.find(pos)?;
        let (number, start) = file.line_at(offset);
        Some(Line { file: &file.name, number, rest: &file.text[start..] })
    }
}

impl PartialEq for Line<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number && self.file == other.file
    }
}

impl Writer<'_> {
    /// Quotes the line that holds `pos`, unless it was the last to be quoted.
    pub(super) fn quote(&mut self, pos: Pos) -> Result {
        let Some(line) = Line::at(pos, self.sources) else { return Ok(()) };
        if self.quoted.replace(line) == Some(line) {
            return Ok(());
        }
        let file = line.file.rsplit('/').next().unwrap_or_default();
        let mut comment = format!("{file}:{}: ", line.number);
        let mut text = line.rest.trim_start_matches([' ', '\t']).chars().take_while(|&c| c != '\n');
        comment.extend(text.by_ref().take(MOST_QUOTED));
        if text.next().is_some() {
            comment += "...";
        }
        self.comment("    ;; ", comment.trim_end())
    }

    /// In a comment, a control character or a final backslash would change what nasm assembles.
    pub(super) fn comment(&mut self, opening: &str, text: &str) -> Result {
        let harmless = |c: char| match c {
            '\t' => ' ',
            _ if c.is_control() => '?',
            _ => c,
        };
        self.out += opening;
        self.out.extend(text.chars().map(harmless));
        self.out.write_str(if text.ends_with('\\') { " ...\n" } else { "\n" })
    }
}
