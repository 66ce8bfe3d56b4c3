//! Which slot a variable's name means.

use rustc_hash::FxHashMap;

use crate::any::Binding;
use crate::{Local, Type};
use sic_core::framework::Violation;

#[derive(Clone, Copy)]
pub struct Variable {
    pub name: Local,
    pub ty: Type,
    /// Whether its slot refers to an object that holds its value, and that closures refer to too.
    pub is_shared: bool,
}

impl Variable {
    pub fn unshared(&Binding { name, ty, .. }: &Binding) -> Variable {
        Variable { name, ty, is_shared: false }
    }
}

/// The slots that are in use at one point of a routine.
#[derive(Default)]
pub struct Scope {
    /// For each slot that has a name: that name, and what it meant before.
    slots: Vec<Option<(Local, Option<Meaning>)>>,
    meanings: FxHashMap<Local, Meaning>,
}

/// A slot, and the variable in it.
type Meaning = (usize, Variable);

impl Scope {
    /// How many slots are in use.
    pub fn height(&self) -> usize {
        self.slots.len()
    }

    pub fn add(&mut self, variable: Variable) {
        let shadowed = self.meanings.insert(variable.name, (self.slots.len(), variable));
        self.slots.push(Some((variable.name, shadowed)));
    }

    /// Takes a slot for a value that the program cannot name.
    pub fn add_hidden(&mut self) -> usize {
        self.slots.push(None);
        self.slots.len() - 1
    }

    pub fn resolve(&self, name: Local) -> Result<Meaning, Violation> {
        let meaning = self.meanings.get(&name).copied();
        meaning.ok_or_else(|| Violation::new(format!("no variable `{name}` is in scope")))
    }

    /// Frees the slots from `height` on.
    pub fn truncate(&mut self, height: usize) {
        for (name, shadowed) in self.slots.drain(height..).rev().flatten() {
            match shadowed {
                Some(outer) => self.meanings.insert(name, outer),
                None => self.meanings.remove(&name),
            };
        }
    }
}
