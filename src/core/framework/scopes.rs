//! A symbol table for nested scopes.

use rustc_hash::FxHashMap;

use super::Symbol;

/// What each name means at one point of a program. Looking one up costs the same at any depth.
///
/// It is one hash table with an undo log: closing a scope brings back what its declarations
/// shadowed. See Appel, Modern Compiler Implementation, chapter 5.
pub struct Scopes<T> {
    /// Each meaning, with the depth of the scope that gave it.
    visible: FxHashMap<Symbol, (usize, T)>,
    /// For each declaration in an open scope, what it shadowed.
    shadowed: Vec<(Symbol, Option<(usize, T)>)>,
    /// Where in `shadowed` each open scope starts.
    starts: Vec<usize>,
}

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Scopes { visible: FxHashMap::default(), shadowed: Vec::new(), starts: Vec::new() }
    }
}

impl<T: Copy> Scopes<T> {
    /// Opens a scope inside the current one.
    pub fn open(&mut self) {
        self.starts.push(self.shadowed.len());
    }

    /// Closes the innermost scope, and forgets what it declared.
    pub fn close(&mut self) {
        self.close_with(|_, _| {});
    }

    /// The same, and shows `ended` each of its declarations, from the last to the first.
    pub fn close_with(&mut self, mut ended: impl FnMut(Symbol, T)) {
        let start = self.starts.pop().expect("a scope is open");
        for (name, outer) in self.shadowed.drain(start..).rev() {
            let inner = match outer {
                Some(outer) => self.visible.insert(name, outer),
                None => self.visible.remove(&name),
            };
            if let Some((_, meaning)) = inner {
                ended(name, meaning);
            }
        }
    }

    /// How many scopes have been opened and not closed.
    pub fn depth(&self) -> usize {
        self.starts.len()
    }

    /// Whether the current scope is the outermost one, which is never opened or closed.
    pub fn is_outermost(&self) -> bool {
        self.starts.is_empty()
    }

    /// Gives `name` a meaning until the current scope closes. It returns the meaning so far.
    pub fn declare(&mut self, name: Symbol, meaning: T) -> Option<T> {
        let earlier = self.visible.insert(name, (self.depth(), meaning));
        if !self.is_outermost() {
            self.shadowed.push((name, earlier));
        }
        earlier.map(|(_, meaning)| meaning)
    }

    /// What `name` means in the innermost scope that declares it.
    pub fn get(&self, name: Symbol) -> Option<T> {
        self.visible.get(&name).map(|&(_, meaning)| meaning)
    }

    /// What `name` means, if the innermost scope declares it.
    pub fn get_here(&self, name: Symbol) -> Option<T> {
        let &(depth, meaning) = self.visible.get(&name)?;
        (depth == self.depth()).then_some(meaning)
    }

    /// Every name that is visible, in no order.
    pub fn names(&self) -> impl Iterator<Item = Symbol> {
        self.visible.keys().copied()
    }
}
