//! What a pass knows about its work that its output does not show.
//!
//! A *sketch* is a function's text and pictures as they are in the middle of a pass. A register
//! allocator, for example, sketches the interference graph that it has coloured, since the
//! variables are gone from its output.

use std::sync::{Arc, Mutex, MutexGuard};

use super::{Chunk, Listing};
use crate::framework::{Pos, Printer, Program, Symbol, catch_panic};

/// What the running pass has left for a viewer. By default it is off, and keeps nothing.
/// A clone shares it.
#[derive(Clone, Debug, Default)]
pub struct Notes(Option<Arc<Mutex<Kept>>>);

#[derive(Debug, Default)]
struct Kept {
    sketches: Vec<Chunk>,
    origins: Vec<Pos>,
}

impl Notes {
    /// Notes that are kept.
    pub fn on() -> Notes {
        Notes(Some(Arc::default()))
    }

    /// Whether anybody will read them.
    pub fn are_on(&self) -> bool {
        self.0.is_some()
    }

    /// Shows a function as it is in the middle of the pass. The pictures that `print` draws take
    /// the place of those of their kind in the pass's output.
    pub fn sketch(&self, function: Symbol, print: impl FnOnce(&mut Printer)) {
        if self.are_on() {
            let Listing { mut chunks } = Printer::list(|out| out.function(function, print));
            chunks.retain(|chunk| chunk.function.is_some());
            self.kept().into_iter().for_each(|mut kept| kept.sketches.append(&mut chunks));
        }
    }

    /// Says where each line of the pass's output comes from, in a language that is only text.
    pub fn set_origins(&self, origins: Vec<Pos>) {
        if let Some(mut kept) = self.kept() {
            kept.origins = origins;
        }
    }

    /// The sketches, in the order of their functions' names: threads add them in any order.
    pub fn sketches(&self) -> Vec<Chunk> {
        let mut sketches = self.kept().map(|kept| kept.sketches.clone()).unwrap_or_default();
        sketches.sort_by_key(|sketch| sketch.function.map(Symbol::as_str));
        sketches
    }

    /// The listing of the pass's output, with the origins that the pass gave.
    pub fn listing(&self, output: &dyn Program) -> Listing {
        let mut listing = output.listing();
        if let Some(kept) = self.kept() {
            let lines = listing.chunks.iter_mut().flat_map(|chunk| &mut chunk.lines);
            lines.zip(&kept.origins).for_each(|(line, &pos)| line.pos = pos);
        }
        listing
    }

    /// Lets the language sketch what a pass did, if the pass has not.
    pub(in crate::framework) fn complete(&self, before: &dyn Program, after: &dyn Program) {
        let is_blank = self.kept().is_some_and(|kept| kept.sketches.is_empty());
        // The output has not been verified yet. If it is broken, there is just no sketch.
        if is_blank && catch_panic(|| after.sketch_since(before, self)).is_err() {
            self.clear();
        }
    }

    pub(in crate::framework) fn clear(&self) {
        self.kept().into_iter().for_each(|mut kept| *kept = Kept::default());
    }

    fn kept(&self) -> Option<MutexGuard<'_, Kept>> {
        self.0.as_ref().map(|kept| kept.lock().expect("nothing panics while it holds the notes"))
    }
}
