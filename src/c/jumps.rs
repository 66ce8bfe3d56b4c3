//! Matching a function's jumps with its labels.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Ident;
use sic_core::framework::{Diagnostic, Span};

/// Is told of the labels and jumps of one function, in any order, and finds what is wrong.
#[derive(Default)]
pub struct Jumps {
    defined: FxHashMap<Ident, Span>,
    mentioned: Vec<(Ident, Span)>,
    current: Region,
    enclosing: Vec<Region>,
    mistakes: Vec<Diagnostic>,
}

/// A function's body or a statement expression: jumps may leave it, but not enter it.
#[derive(Default)]
struct Region {
    labels: FxHashSet<Ident>,
    jumps: Vec<(Ident, Span)>,
}

impl Region {
    fn leaving_jumps(self) -> impl Iterator<Item = (Ident, Span)> {
        self.jumps.into_iter().filter(move |(label, _)| !self.labels.contains(label))
    }
}

impl Jumps {
    pub fn define(&mut self, label: Ident, span: Span) {
        self.current.labels.insert(label);
        if let Some(first) = self.defined.insert(label, span) {
            let message = format!("the label `{label}` is defined twice");
            self.mistakes
                .push(Diagnostic::error(message).label(span, "").related(first, "first here"));
        }
    }

    pub fn jump(&mut self, label: Ident, span: Span) {
        self.current.jumps.push((label, span));
    }

    /// Notes `&&label`, which may name a label anywhere in the function.
    pub fn mention(&mut self, label: Ident, span: Span) {
        self.mentioned.push((label, span));
    }

    /// Notes the start of a statement expression.
    pub fn enter(&mut self) {
        self.enclosing.push(std::mem::take(&mut self.current));
    }

    /// Notes its end.
    pub fn leave(&mut self) {
        let outer = self.enclosing.pop().unwrap_or_default();
        let inner = std::mem::replace(&mut self.current, outer);
        self.current.jumps.extend(inner.leaving_jumps());
    }

    /// What is wrong. It is then ready for the next function.
    pub fn finish(&mut self) -> Vec<Diagnostic> {
        let Jumps { defined, mentioned, current, mut mistakes, .. } = std::mem::take(self);
        let missing = mentioned.into_iter().filter(|(label, _)| !defined.contains_key(label));
        mistakes.extend(current.leaving_jumps().chain(missing).map(|(label, span)| {
            let message = match defined.contains_key(&label) {
                true => "a jump cannot lead into a statement expression".to_owned(),
                false => format!("this function has no label `{label}`"),
            };
            Diagnostic::error(message).label(span, "")
        }));
        mistakes
    }
}
