//! Messages about a program that is compiled all the same.

use std::sync::{Arc, Mutex, MutexGuard};

use annotate_snippets::Renderer;
use rustc_hash::FxHashSet;

use super::render::render;
use super::{Diagnostic, Severity, Sources};

/// How many warnings are shown at once. Each takes time for the whole of its line, however long.
const MOST_SHOWN: usize = 500;

/// The warnings of one build. A clone shares them, so any thread or helper of a pass can add one.
#[derive(Clone, Debug, Default)]
pub struct Warnings(Arc<Mutex<Lists>>);

#[derive(Debug, Default)]
struct Lists {
    warnings: Vec<Diagnostic>,
    /// The warnings that the user has asked to have treated as errors.
    errors: Vec<Diagnostic>,
}

impl Warnings {
    /// Adds a warning. If its severity is [`Severity::Error`], the build fails as if the running
    /// pass had [reported](super::Context::report) it.
    pub fn add(&self, diagnostic: Diagnostic) {
        match diagnostic.severity {
            Severity::Warning => self.lists().warnings.push(diagnostic),
            Severity::Error => self.lists().errors.push(diagnostic),
        }
    }

    /// Takes out the warnings so far: each of them once, in the order of the source.
    pub fn take(&self) -> Vec<Diagnostic> {
        in_source_order(std::mem::take(&mut self.lists().warnings))
    }

    /// Takes them out as text, with the colour codes of a terminal.
    pub fn take_coloured(&self, sources: &Sources) -> String {
        let text = |warning| render(warning, sources, &Renderer::styled()) + "\n\n";
        let warnings = self.take();
        let mut shown: String = warnings.iter().take(MOST_SHOWN).map(text).collect();
        if warnings.len() > MOST_SHOWN {
            shown += &format!(
                "Only the first {MOST_SHOWN} of {} warnings are shown.\n\n",
                warnings.len()
            );
        }
        shown
    }

    pub(super) fn take_errors(&self) -> Vec<Diagnostic> {
        in_source_order(std::mem::take(&mut self.lists().errors))
    }

    /// Moves all that `other` holds here.
    pub(super) fn absorb(&self, other: &Warnings) {
        other.take().into_iter().chain(other.take_errors()).for_each(|each| self.add(each));
    }

    fn lists(&self) -> MutexGuard<'_, Lists> {
        self.0.lock().expect("nothing panics while it holds the warnings")
    }
}

/// Messages at one place are ordered by their text, so that threads cannot change the order.
fn in_source_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let key = |it: &Diagnostic| (it.labels.first().map(|it| it.span.start), it.message.clone());
    let mut seen = FxHashSet::default();
    diagnostics.retain(|diagnostic| seen.insert(key(diagnostic)));
    diagnostics.sort_by_cached_key(key);
    diagnostics
}
