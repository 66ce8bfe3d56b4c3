//! Links a plugin's services into a program, as a linker takes members from a static library.
//!
//! ```text
//! extern print_hex(i64)                fn service.print_hex(n: i64) { ... }
//! fn main() { call print_hex(255) }  =>  fn main() { call service.print_hex(255) }
//! ```
//!
//! All the services are written into one module, the library. What the program's externs do not
//! lead to is dropped from it, and the rest is joined with the program like a further source file.

use std::any::Any;
use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ModuleBuilder, TacService};
use crate::transform::join::{each_symbol, join_units};
use crate::{Attribute, Extern, Function, Globals, Ssa, SymbolAttribute, Tac, Ty, reference_graph};
use sic_core::framework::{
    Context, Diagnostic, Error, FunctionLanguage, Module, ModuleUnit, Pos, Program, Symbol, commas,
};

/// If `program` is in `tac` or `ssa` and declares `service`, links all the services that it uses.
pub(super) fn link_if_used(
    service: &TacService,
    program: &mut dyn Program,
    cx: &Context,
) -> Result<(), Error> {
    let program: &mut dyn Any = program;
    if let Some(module) = program.downcast_mut::<Module<Tac>>() {
        link_into(module, service, |_| {}, cx)
    } else if let Some(module) = program.downcast_mut::<Module<Ssa>>() {
        link_into(module, service, Function::construct_ssa, cx)
    } else {
        Ok(())
    }
}

/// `translate` takes a function of `tac` to the language of `module`.
fn link_into<F: FunctionLanguage<Target = Function>>(
    module: &mut Module<F>,
    service: &TacService,
    translate: fn(&mut Function),
    cx: &Context,
) -> Result<(), Error> {
    if declaration(service, &module.globals).is_some() {
        let own = module.functions.iter_mut().map(|function| &mut **function).collect();
        let mut added = link(&mut module.globals, own, cx)?;
        added.iter_mut().for_each(translate);
        module.functions.extend(added.into_iter().map(F::wrap));
    }
    Ok(())
}

fn declaration<'a>(service: &TacService, globals: &'a Globals) -> Option<&'a Extern> {
    globals.externs.iter().find(|function| function.symbol.as_str() == service.symbol)
}

/// Returns the functions that the program gains.
fn link(
    globals: &mut Globals,
    functions: Vec<&mut Function>,
    cx: &Context,
) -> Result<Vec<Function>, Error> {
    let mut wanted = Vec::new();
    for service in cx.extensions.of_type::<TacService>() {
        if let Some(declared) = declaration(service, globals) {
            check_declaration(declared, service)?;
            wanted.push(declared.symbol);
        }
    }
    let (mut library_globals, mut added) = library(&wanted, cx);
    let taken: FxHashSet<Symbol> =
        functions.iter().map(|function| function.symbol).chain(globals.symbols()).collect();
    share_state(&mut library_globals, &taken);

    // A service gets a symbol that no function of the program has, whatever that is called.
    let private_symbol = |function: &Function| {
        let first = Symbol::new(&format!("service.{}", function.symbol));
        let numbered = (2..).map(|number| Symbol::new(&format!("{first}.{number}")));
        let free = std::iter::once(first).chain(numbered).find(|symbol| !taken.contains(symbol));
        (function.symbol, free.expect("there is no last number"))
    };
    let renamed: FxHashMap<Symbol, Symbol> =
        added.iter().filter(|function| function.exported).map(private_symbol).collect();

    let mut program = ModuleUnit { file: "the program".into(), globals: take(globals), functions };
    let mut library = ModuleUnit {
        file: "the runtime".into(),
        globals: library_globals,
        functions: added.iter_mut().collect(),
    };
    each_symbol(&mut library, |symbol| *symbol = *renamed.get(symbol).unwrap_or(symbol));
    let rename_wanted = |symbol: &mut Symbol| {
        if wanted.contains(symbol) {
            *symbol = renamed[symbol];
        }
    };
    each_symbol(&mut program, rename_wanted);

    *globals = join_units(vec![program, library])?.0;
    added.iter_mut().for_each(|function| function.exported = false);
    Ok(added)
}

fn check_declaration(declared: &Extern, service: &TacService) -> Result<(), Error> {
    let params = service.param_types();
    if declared.unchecked || (declared.params == params && declared.result == service.result) {
        return Ok(());
    }
    let written = |params: &[Ty], result: Option<Ty>| match result {
        Some(ty) => format!("({}): {ty}", commas(params)),
        None => format!("({})", commas(params)),
    };
    let (symbol, given, real) = (
        service.symbol,
        written(&declared.params, declared.result),
        written(&params, service.result),
    );
    let message =
        format!("the program declares `{symbol}{given}`, but the runtime has `{symbol}{real}`");
    Err(Error::input(Diagnostic::error(message)))
}

/// The `wanted` services, and all that they use. The services are exported.
fn library(wanted: &[Symbol], cx: &Context) -> (Globals, Vec<Function>) {
    let mut module = ModuleBuilder::for_services(cx);
    let mut symbols = FxHashSet::default();
    for service in cx.extensions.of_type::<TacService>() {
        let symbol = Symbol::new(service.symbol);
        let mut code = module.function(symbol, symbol, service.result, Pos::NONE);
        let args: Vec<_> =
            service.params.iter().map(|&(name, ty)| code.param(name, ty).into()).collect();
        (service.body)(&mut code, &args);
        code.finish().exported = true;
        symbols.insert(symbol);
    }
    let Module { mut globals, functions } = module.finish();
    let mut functions: Vec<Function> = functions.into_iter().map(|Tac(it)| it).collect();
    globals.externs.retain(|function| !symbols.contains(&function.symbol));

    let graph = reference_graph(&globals, functions.iter());
    let is_reached = graph.reachable_from(wanted.iter().filter_map(|&it| graph.node(it)).collect());
    let is_used = |symbol| graph.node(symbol).is_some_and(|node| is_reached[node]);
    functions.retain(|function| is_used(function.symbol));
    globals.retain(is_used);
    (globals, functions)
}

/// A later pass may call a service too, and the library is then linked again. Its code is copied,
/// since the optimiser may have changed the first copy to suit its callers. But its writable data
/// must exist once, so the optimiser is told to leave that alone, and it is not added again.
fn share_state(library: &mut Globals, taken: &FxHashSet<Symbol>) {
    library.data.retain(|datum| !(datum.writable && taken.contains(&datum.symbol)));
    let state = library.data.iter().filter(|datum| datum.writable);
    let used = state.map(|it| SymbolAttribute { symbol: it.symbol, attribute: Attribute::Used });
    library.attributes.extend(used);
}
