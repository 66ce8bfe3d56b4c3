//! With `-g`, describes the program's variables and their types for a debugger.
//!
//! This is the last moment at which that can be done. Checking forgets `typedef`s, enumerators and
//! scopes, and later passes rewrite some types as others. So an [`Outline`] of the declarations is
//! taken before checking, and is put together with the types that checking finds.
//!
//! A local's location has its C name for now. `lower-to-tac` replaces that.

mod outline;
mod types;

pub(super) use outline::Outline;

use rustc_hash::FxHashMap;

use super::Checker;
use crate::framework::{Pos, Span};
use crate::lang::c::typed::{Function, Global, Linkage};
use crate::lang::c::{Ident, Type};
use crate::lang::tac::Var;
use crate::lang::tac::debug::{Access, Location, Subprogram, Unit, Variable};
use outline::{Declared, Definition};
use types::Describer;

/// `DW_LANG_C11`
const LANGUAGE: u16 = 0x1d;

impl Checker<'_> {
    pub(super) fn describe(&self, outline: &Outline, globals: &[Global]) -> Unit {
        let mut describer = Describer::new(self, outline);
        describer.add_own_types();
        let by_name: FxHashMap<Ident, &Global> = globals.iter().map(|it| (it.name, it)).collect();
        let mut unit = Unit { language: Some(LANGUAGE), ..Unit::default() };
        // A static local has no linkage, and is described in its scope.
        for global in globals.iter().filter(|global| global.name.has_linkage()) {
            unit.globals.extend(describer.global(global));
        }
        for function in &self.functions {
            if let Some(definition) = outline.definitions.get(&function.name)
                && let Some(global) = by_name.get(&function.name)
            {
                unit.functions.push(describer.function(function, global, definition, &by_name));
            }
        }
        Unit { types: describer.types, ..unit }
    }
}

impl Describer<'_> {
    fn function(
        &mut self,
        function: &Function,
        global: &Global,
        definition: &Definition,
        globals: &FxHashMap<Ident, &Global>,
    ) -> Subprogram {
        let bindings = function.params.iter().chain(&function.locals);
        let locals: FxHashMap<Ident, Type> = bindings.map(|it| (it.name, it.ty)).collect();
        if function.has_variable_lengths() {
            self.forget_variable_arrays();
        }
        let result = self.declared_type(function.name, function.result);
        let span = Span::to(function.span, function.end_span);
        let mut subprogram = Subprogram::new(global.symbol, result, span, definition.body);
        subprogram.variadic = function.variadic;

        let mut variable = |&Declared { name, pos }: &Declared| match locals.get(&name) {
            Some(&ty) => {
                // `lower-variable-arrays` leaves a pointer to such an array under its name.
                let access =
                    if ty.has_variable_size() { Access::Indirect {} } else { Access::Direct {} };
                let location = Location::Local { name: Var(name.0), access };
                Some(self.variable(name, ty, location, pos))
            }
            None => self.global(globals.get(&name)?),
        };
        subprogram.params = definition.params.iter().filter_map(&mut variable).collect();
        for (position, block) in definition.blocks.iter().enumerate() {
            if position > 0 {
                subprogram.add_scope(block.parent, block.span);
            }
            subprogram.scopes[position].variables =
                block.declared.iter().filter_map(&mut variable).collect();
        }
        for (array, name) in std::mem::take(&mut self.variable_arrays) {
            let location = Location::Local { name: Var(name.0), access: Access::Direct {} };
            subprogram.lengths.push((array, self.variable(name, Type::LONG, location, Pos::NONE)));
        }
        subprogram
    }

    /// The description of a global, unless it is a function.
    fn global(&mut self, global: &Global) -> Option<Variable> {
        let &Global { name, symbol, ty, linkage, span, .. } = global;
        let location = match linkage {
            _ if ty.as_function().is_some() => return None,
            Linkage::Imported if symbol == name.text() => Location::Outside {},
            // By the symbol, a debugger finds each thread's copy, or what has replaced a weak definition.
            Linkage::Exported if global.linking.thread_local || global.linking.weak => {
                Location::Outside {}
            }
            Linkage::Imported => Location::Nowhere {},
            Linkage::Exported | Linkage::Private => Location::Static { symbol },
        };
        Some(self.variable(name, ty, location, span.start))
    }

    fn variable(&mut self, name: Ident, ty: Type, location: Location, pos: Pos) -> Variable {
        Variable { name: name.text(), ty: self.declared_type(name, ty), location, pos }
    }
}
