//! A program's text, divided into functions, with the origin of each line.

use super::Picture;
use crate::framework::{Pos, Symbol};

/// What a [`Printer`](crate::framework::Printer) was told.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// In the order that they were printed. Those outside functions may be blank.
    pub chunks: Vec<Chunk>,
}

/// A part of a listing: one function, or the text between two functions.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    /// What the source calls it, if it is a function.
    pub function: Option<Symbol>,
    /// Its text.
    pub lines: Vec<Line>,
    /// They refer to lines by their positions in `lines`.
    pub pictures: Vec<Picture>,
}

/// One line of a dump.
#[derive(Clone, Debug, Default)]
pub struct Line {
    /// With its indentation, and with no newline.
    pub text: String,
    /// The place in the source that it stands for, if any.
    pub pos: Pos,
}

impl Listing {
    /// How many lines it has.
    pub fn line_count(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.lines.len()).sum()
    }

    pub(in crate::framework) fn open(&mut self, function: Option<Symbol>) {
        self.chunks.push(Chunk { function, ..Chunk::default() });
    }

    pub(in crate::framework) fn current(&mut self) -> &mut Chunk {
        if self.chunks.is_empty() {
            self.open(None);
        }
        self.chunks.last_mut().expect("one was just opened")
    }
}
