//! Nested scopes, which both the parser and `resolve-names` must follow.

use rustc_hash::FxHashMap;

use sic_core::framework::Symbol;

/// What each name means at one point of a program. Looking one up costs the same at any depth.
pub struct Scopes<T> {
    /// Each meaning, with the depth of the scope that gave it.
    visible: FxHashMap<Symbol, (usize, T)>,
    /// For each declaration in an open scope, what it hid.
    hidden: Vec<(Symbol, Option<(usize, T)>)>,
    /// Where in `hidden` each open scope starts.
    starts: Vec<usize>,
}

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Scopes { visible: FxHashMap::default(), hidden: Vec::new(), starts: Vec::new() }
    }
}

impl<T: Copy> Scopes<T> {
    pub fn open(&mut self) {
        self.starts.push(self.hidden.len());
    }

    pub fn close(&mut self) {
        let start = self.starts.pop().expect("a scope is open");
        for (name, earlier) in self.hidden.drain(start..).rev() {
            match earlier {
                Some(meaning) => self.visible.insert(name, meaning),
                None => self.visible.remove(&name),
            };
        }
    }

    pub fn is_file_scope(&self) -> bool {
        self.starts.is_empty()
    }

    pub fn declare(&mut self, name: Symbol, meaning: T) {
        let earlier = self.visible.insert(name, (self.starts.len(), meaning));
        if !self.is_file_scope() {
            self.hidden.push((name, earlier));
        }
    }

    pub fn get(&self, name: Symbol) -> Option<T> {
        self.visible.get(&name).map(|entry| entry.1)
    }

    /// What `name` means, if the innermost scope declares it.
    pub fn get_here(&self, name: Symbol) -> Option<T> {
        self.visible.get(&name).filter(|entry| entry.0 == self.starts.len()).map(|entry| entry.1)
    }

    /// Every name that is visible, in no order.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.visible.keys().map(|name| name.as_str())
    }
}
