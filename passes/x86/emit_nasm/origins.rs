//! Keeps track of the source that each line of assembly stands for, if `sic explore` asks.

use crate::framework::Pos;
use crate::framework::view::Notes;

/// The offsets in the text at which the place changes.
pub(super) struct Origins(Option<Vec<(usize, Pos)>>);

impl Origins {
    pub(super) fn new(notes: &Notes) -> Origins {
        Origins(notes.are_on().then(Vec::new))
    }

    /// What is added to `text` from now on stands for `pos`.
    pub(super) fn mark(&mut self, text: &str, pos: Pos) {
        if let Some(marks) = &mut self.0 {
            marks.push((text.len(), pos));
        }
    }

    /// Gives the place of each line of `header`, and then of `text`.
    pub(super) fn report(self, header: &str, text: &str, notes: &Notes) {
        let Some(marks) = self.0 else { return };
        let mut origins = vec![Pos::NONE; header.lines().count()];
        let mut offset = 0;
        for line in text.split_inclusive('\n') {
            let passed = &marks[..marks.partition_point(|mark| mark.0 <= offset)];
            origins.push(passed.last().map_or(Pos::NONE, |mark| mark.1));
            offset += line.len();
        }
        notes.set_origins(origins);
    }
}
