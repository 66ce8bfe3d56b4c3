//! Gives the object its symbols.

use std::ops::Range;

use super::ObjectBuilder;
use crate::framework::Symbol;
use crate::lang::tac::{Bindings, Globals, SymbolAttribute, Visibility};
use crate::lang::toolchain::{Common, Definition, Scope, Target};

impl ObjectBuilder {
    /// Names some bytes of the section at this position.
    pub(super) fn define(
        &mut self,
        name: Symbol,
        exported: bool,
        section: usize,
        bytes: Range<u64>,
    ) {
        let scope = match (exported, self.bindings.get(name).is_weak) {
            (false, _) => Scope::Local,
            (true, false) => Scope::Global,
            (true, true) => Scope::Weak,
        };
        let (offset, size) = (bytes.start, bytes.end - bytes.start);
        self.code.sections[section].symbols.push(Definition { name, scope, offset, size });
        self.places.insert(name, (section, bytes));
    }

    /// Adds the aliases and the common symbols, and the visibilities of all.
    pub(super) fn add_other_symbols(&mut self, globals: &Globals) {
        for alias in globals.aliases() {
            let (section, bytes) = self.places[&alias.target].clone();
            self.define(alias.symbol, alias.exported, section, bytes);
        }
        for datum in globals.data.iter().filter(|it| self.bindings.get(it.symbol).is_common) {
            let (size, align) = (datum.bytes() as u64, datum.align.into());
            self.code.commons.push(Common { name: datum.symbol, size, align });
        }
        for &SymbolAttribute { symbol, .. } in &globals.attributes {
            let visibility = self.bindings.get(symbol).visibility;
            if visibility != Visibility::Default {
                self.code.visibilities.push((symbol, visibility));
            }
        }
        self.code.visibilities.dedup();
    }
}

/// What a relocation refers to if it leaves `symbol` to the linker.
pub(super) fn target(symbol: Symbol, bindings: &Bindings) -> Target {
    if bindings.get(symbol).is_weak { Target::Optional(symbol) } else { Target::Symbol(symbol) }
}
