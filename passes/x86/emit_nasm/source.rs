//! Quotes the line that an instruction comes from in a comment.

use std::fmt::{Result, Write};

use super::Writer;
use crate::framework::Pos;
use crate::lang::toolchain::dwarf::SourceLine;

/// How many characters of a line a comment shows.
const MOST_QUOTED: usize = 100;

impl Writer<'_> {
    /// Quotes the line that holds `pos`, unless it was the last to be quoted.
    pub(super) fn quote(&mut self, pos: Pos) -> Result {
        let Some(line) = SourceLine::at(pos, self.sources) else { return Ok(()) };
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
