//! What the program asks of the linker, as attributes and data of `tac`.
//!
//!     [[constructor(200)]] void f(void)    =>    const __init_array.f = &f
//!                                                attribute __init_array.f: section ".init_array.00200"
//!
//!     _Thread_local int n;  ... &n         =>    &outside __thread.pointer + &outside n

use rustc_hash::FxHashSet;

use super::Lowering;
use crate::framework::{Context, Os, Symbol};
use crate::lang::c::low::{Global, Linkage, Program};
use crate::lang::c::{Ident, SymbolSettings, USUAL_PRIORITY, Visibility};
use crate::lang::tac::{
    Attribute, BinaryOp, CONSTRUCTORS, DESTRUCTORS, Datum, Expr, Item, ModuleBuilder, Operand,
    SymbolAttribute, THREAD_POINTER, Ty,
};

/// Tells `module` how each of the program's symbols is bound.
pub fn bind(program: &Program, module: &mut ModuleBuilder, cx: &Context) {
    let settings: SymbolSettings = cx.settings.get();
    // A DLL's definitions cannot be replaced.
    let is_shared = settings.position_independent && cx.settings.target.os == Os::Linux;
    // With `weakref` and `__asm__` labels, several names may share a symbol.
    let is_required = |it: &&Global| !it.linking.weak && !it.linking.weak_reference;
    let required: FxHashSet<_> =
        program.globals.iter().filter(is_required).map(|it| it.symbol).collect();
    for global @ &Global { symbol, linking, .. } in &program.globals {
        let is_weak = linking.weak || (linking.weak_reference && !required.contains(&symbol));
        let is_exported_alias = linking.alias.is_some() && !linking.is_private_alias;
        let is_preemptible = is_shared
            && (global.linkage == Linkage::Exported || is_exported_alias)
            && linking.visibility != Some(Visibility::Hidden);
        let attributes = [
            is_weak.then_some(Attribute::Weak),
            is_preemptible.then_some(Attribute::Preemptible),
            (linking.common == Some(true)).then_some(Attribute::Common),
            linking.thread_local.then_some(Attribute::ThreadLocal),
            (linking.visibility == Some(Visibility::Hidden)).then_some(Attribute::Hidden),
            (linking.visibility == Some(Visibility::Protected)).then_some(Attribute::Protected),
            linking.section.map(|name| Attribute::Section { name }),
            linking.alias.map(|target| Attribute::AliasOf { target, exported: is_exported_alias }),
        ];
        give(module, symbol, attributes.into_iter().flatten());
        for (list, priority) in
            [(CONSTRUCTORS, linking.constructor), (DESTRUCTORS, linking.destructor)]
        {
            priority.into_iter().for_each(|priority| enlist(module, symbol, list, priority));
        }
    }
    if program.globals.iter().any(|global| global.linking.thread_local) {
        module.globals.outside_data.push(THREAD_POINTER.into());
    }
}

fn give(
    module: &mut ModuleBuilder,
    symbol: Symbol,
    attributes: impl IntoIterator<Item = Attribute>,
) {
    let given = attributes.into_iter().map(|attribute| SymbolAttribute { symbol, attribute });
    module.globals.attributes.extend(given);
}

/// Puts the address of a function in the section from which the C library will call it.
fn enlist(module: &mut ModuleBuilder, function: Symbol, list: &str, priority: u16) {
    let entry = Symbol::new(&format!("__{}.{function}", list.trim_start_matches('.')));
    module.define(Datum::private(
        entry,
        false,
        vec![Item::Address { symbol: function, offset: 0 }],
    ));
    let name = match priority {
        USUAL_PRIORITY => Symbol::new(list),
        _ => Symbol::new(&format!("{list}.{priority:05}")),
    };
    give(module, entry, [Attribute::Section { name }, Attribute::Used]);
}

impl Lowering<'_, '_> {
    /// The address of a function or a static variable, or of this thread's copy of one.
    pub fn global_address(&mut self, name: Ident) -> Operand {
        let address = self.symbols.address(name);
        if !self.symbols.by_name[&name].linking.thread_local {
            return self.code.value(Ty::I64, address);
        }
        let thread = self.code.value(Ty::I64, Expr::Outside { symbol: THREAD_POINTER.into() });
        let offset = self.code.value(Ty::I64, address);
        self.code.binary(BinaryOp::Add, Ty::I64, thread, offset)
    }
}
