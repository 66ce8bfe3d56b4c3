//! Joins the modules of several source files into one, as a linker joins objects.
//!
//! ```text
//! a.c:  static int count;  int next(void);         static int count;
//! b.c:  static int count;  int next(void) {..}  => static int count.2;  int next(void) {..}
//! ```
//!
//! A symbol is *public* if some file exports it or declares it to be elsewhere. All files mean the
//! same by a public symbol, so it keeps its name. A private symbol is renamed if its name is taken.
//! A weak or common definition yields to another of its name.

mod weak;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Attribute, Bindings, Callee, Expr, Extern, Function, Globals, Inst, InstKind, Item, Passing,
    Signature, Ty,
};
use sic_core::framework::{Blame, Context, Diagnostic, Error, ModuleUnit, Symbol};

type Unit<'a> = ModuleUnit<'a, Function>;

/// Makes the functions of all `units` agree on their symbols, and returns the globals of the whole.
pub(crate) fn join(mut units: Vec<Unit>, cx: &mut Context) -> Result<Globals, Error> {
    for Unit { file, globals, .. } in &mut units {
        globals.debug.iter_mut().for_each(|it| _ = it.file.get_or_insert_with(|| file.clone()));
    }
    let (globals, public) = join_units(units)?;
    let files = public.into_iter().map(|(symbol, file)| (symbol.to_string(), file));
    cx.settings.files_of_symbols.extend(files);
    Ok(globals)
}

/// The same, but it returns the [public symbols](public_symbols) too, and records nothing.
pub(crate) fn join_units(
    mut units: Vec<Unit>,
) -> Result<(Globals, FxHashMap<Symbol, String>), Error> {
    weak::choose_definitions(&mut units);
    let public = public_symbols(&units)?;
    check_thread_locals(&units)?;
    rename_private_symbols(&mut units, public.keys().copied().collect());
    let defined: FxHashSet<Symbol> = units.iter().flat_map(contents).map(|it| it.0).collect();
    let globals = merge_globals(&mut units, &defined);
    let bindings = Bindings::of(&globals);

    let functions = units.iter().flat_map(|unit| &unit.functions);
    let signatures = functions.map(|function| (function.symbol, function.signature())).collect();
    for function in units.iter_mut().flat_map(|unit| &mut unit.functions) {
        resolve(function, &defined, &signatures, &bindings);
    }
    // Each file keeps within the limit on data, but together they may not.
    let symbols = units.iter().flat_map(|unit| &unit.functions).map(|function| function.symbol);
    globals.verify(symbols).map_err(|it| Error::input(it.diagnostic("cannot join the files")))?;
    Ok((globals, public))
}

/// The symbols that a file defines, and whether it exports each.
fn definitions<'a>(unit: &'a Unit) -> impl Iterator<Item = (Symbol, bool)> + 'a {
    contents(unit).chain(unit.globals.aliases().map(|alias| (alias.symbol, alias.exported)))
}

/// The same without its aliases, which stay declared as if they were outside the program.
fn contents<'a>(unit: &'a Unit) -> impl Iterator<Item = (Symbol, bool)> + 'a {
    let functions = unit.functions.iter().map(|function| (function.symbol, function.exported));
    functions.chain(unit.globals.data.iter().map(|datum| (datum.symbol, datum.exported)))
}

/// Each public symbol, with the file that defines it or else the first that declares it.
fn public_symbols(units: &[Unit]) -> Result<FxHashMap<Symbol, String>, Error> {
    let (mut public, mut mistakes) = (FxHashMap::default(), Vec::new());
    for unit in units {
        for (symbol, _) in definitions(unit).filter(|&(_, is_exported)| is_exported) {
            if let Some(first) = public.insert(symbol, unit.file.clone()) {
                let message =
                    format!("`{symbol}` is defined twice: in `{first}` and in `{}`", unit.file);
                mistakes.push(Diagnostic::error(message));
            }
        }
    }
    for Unit { file, globals, .. } in units {
        let aliases: FxHashSet<Symbol> = globals.aliases().map(|alias| alias.symbol).collect();
        for symbol in globals.outside_symbols().filter(|symbol| !aliases.contains(symbol)) {
            public.entry(symbol).or_insert_with(|| file.clone());
        }
    }
    if mistakes.is_empty() { Ok(public) } else { Err(Error::new(Blame::Input, mistakes)) }
}

/// The address of a thread-local symbol means something else, so all files must agree on that.
fn check_thread_locals(units: &[Unit]) -> Result<(), Error> {
    let mut first = FxHashMap::default();
    for unit in units {
        let thread_local = unit.globals.symbols_with(Attribute::ThreadLocal);
        let exported = unit.globals.data.iter().filter(|it| it.exported).map(|it| it.symbol);
        for symbol in exported.chain(unit.globals.outside_data.iter().copied()) {
            let is_here = thread_local.contains(&symbol);
            let &mut (is_there, file) = first.entry(symbol).or_insert((is_here, &unit.file));
            if is_here != is_there {
                let message = format!(
                    "`{symbol}` is thread-local in only one of `{file}` and `{}`",
                    unit.file
                );
                return Err(Error::input(Diagnostic::error(message)));
            }
        }
    }
    Ok(())
}

fn rename_private_symbols(units: &mut [Unit], mut taken: FxHashSet<Symbol>) {
    let original: FxHashSet<Symbol> = units.iter().flat_map(definitions).map(|it| it.0).collect();
    for (position, unit) in units.iter_mut().enumerate() {
        let mut new_names = FxHashMap::default();
        for (symbol, _) in definitions(unit).filter(|&(_, is_exported)| !is_exported) {
            if !taken.insert(symbol) {
                let mut names = (position + 1..).map(|n| Symbol::new(&format!("{symbol}.{n}")));
                let is_free = |name: &Symbol| !original.contains(name) && taken.insert(*name);
                new_names.insert(symbol, names.find(is_free).expect("there is no last number"));
            }
        }
        each_symbol(unit, |symbol| *symbol = *new_names.get(symbol).unwrap_or(symbol));
    }
}

/// Visits each symbol where a file defines or declares it, and where it uses it.
pub(crate) fn each_symbol(unit: &mut Unit, mut visit: impl FnMut(&mut Symbol)) {
    for datum in &mut unit.globals.data {
        visit(&mut datum.symbol);
        for item in &mut datum.items {
            if let Item::Address { symbol, .. } = item {
                visit(symbol);
            }
        }
    }
    unit.globals.debug.iter_mut().for_each(|description| description.each_symbol(&mut visit));
    unit.globals.externs.iter_mut().for_each(|function| visit(&mut function.symbol));
    unit.globals.outside_data.iter_mut().for_each(&mut visit);
    for given in &mut unit.globals.attributes {
        visit(&mut given.symbol);
        if let Attribute::AliasOf { target, .. } = &mut given.attribute {
            visit(target);
        }
    }
    for function in &mut unit.functions {
        visit(&mut function.symbol);
        for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            if let InstKind::Call { callee: Callee::Direct { symbol }, .. }
            | InstKind::Assign {
                value: Expr::Address { symbol } | Expr::Outside { symbol },
                ..
            } = &mut inst.kind
            {
                visit(symbol);
            }
        }
    }
}

/// All the data, and one declaration of each symbol that is still outside the program.
fn merge_globals(units: &mut [Unit], defined: &FxHashSet<Symbol>) -> Globals {
    let mut merged = Globals::default();
    let mut externs = IndexMap::<Symbol, Extern>::new();
    for unit in units {
        let Globals { externs: declared, data, outside_data, on_c_library, attributes, debug } =
            std::mem::take(&mut unit.globals);
        for function in declared.into_iter().filter(|it| !defined.contains(&it.symbol)) {
            // Files that disagree on a signature each go on calling the function in their own way.
            let known = externs.entry(function.symbol).or_insert_with(|| function.clone());
            if *known != function {
                *known = Extern::unchecked(function.symbol);
            }
        }
        merged.data.extend(data);
        merged.outside_data.extend(outside_data);
        merged.attributes.extend(attributes);
        merged.debug.extend(debug);
        merged.on_c_library |= on_c_library;
    }
    let mut declared: FxHashSet<Symbol> = externs.keys().copied().collect();
    merged.outside_data.retain(|&symbol| !defined.contains(&symbol) && declared.insert(symbol));
    merged.externs = externs.into_values().collect();
    merged
}

/// Lets a function reach directly what was in another file.
///
/// A call that does not fit the definition, because the two files declare it differently, goes
/// through the function's address. It then does what it would after separate compilation.
fn resolve(
    function: &mut Function,
    defined: &FxHashSet<Symbol>,
    signatures: &FxHashMap<Symbol, Signature>,
    bindings: &Bindings,
) {
    for block in &mut function.blocks {
        for mut inst in std::mem::take(&mut block.insts) {
            if let InstKind::Assign { value, .. } = &mut inst.kind
                && let Expr::Outside { symbol } | Expr::Address { symbol } = *value
                && defined.contains(&symbol)
            {
                *value = bindings.address(symbol);
            }
            if let InstKind::Call { result, callee, args, passing, .. } = &mut inst.kind
                && let Callee::Direct { symbol } = *callee
                && defined.contains(&symbol)
            {
                let fits = |it: &Signature| it.admits(*result, args, Passing::of(passing)).is_ok();
                if !signatures.get(&symbol).is_some_and(fits) {
                    let (var, address) = (function.vars.temporary(), bindings.address(symbol));
                    block.insts.push(Inst::assign(var, Ty::I64, address, inst.pos));
                    *callee = Callee::Indirect { address: var.into() };
                }
            }
            block.insts.push(inst);
        }
    }
}
