//! Internalisation: makes functions private if the files of an executable are all compiled at once.
//!
//!     export fn helper() { .. }        =>    fn helper() { .. }
//!     export fn main() { helper() }          export fn main() { helper() }
//!
//! Most functions are exported only for the sake of the program's other files. Once those are
//! joined, every call is in sight. So a function with one call can be inlined for free, one with
//! none can be removed, and constants can be propagated into its parameters. This is the first step
//! of link-time optimisation.
//!
//! Nothing changes if the linker is given anything else that might name a function: an object, a
//! library that is not part of the C library, or an option such as `-rdynamic`. Nor with `-g`.

use rustc_hash::FxHashSet;

use crate::framework::{Context, LinkWord, Module, Settings};
use crate::lang::runtime;
use crate::lang::tac::{Attribute, Ssa};

/// The parts of the C library, which call a program only by a few known names.
const LIBRARIES: [&str; 5] = ["c", "m", "dl", "pthread", "rt"];
/// The options for the linker that export nothing and add no code.
const OPTIONS: [&str; 4] = ["-pthread", "-s", "-pie", "-no-pie"];

#[sic::pass(known_as("internalization", "whole-program optimisation", "LTO"))]
pub fn internalise_functions(mut module: Module<Ssa>, cx: &mut Context) -> Module<Ssa> {
    if !is_linked_alone(&cx.settings) || !is_join_of_all_files(&module, &cx.settings) {
        return module;
    }
    let pinned = [Attribute::Used, Attribute::NoIpa].map(|it| module.globals.symbols_with(it));
    let mut private = FxHashSet::default();
    for Ssa(function) in module.functions.iter_mut().filter(|it| it.exported) {
        function.exported =
            runtime::may_be_called_unseen(function.symbol.as_str(), cx.settings.target)
                || pinned.iter().any(|symbols| symbols.contains(&function.symbol));
        private.extend((!function.exported).then_some(function.symbol));
    }
    cx.count("functions made private", private.len());
    module.globals.attributes.retain(|it| {
        let is_visibility = matches!(it.attribute, Attribute::Hidden | Attribute::Protected);
        !(is_visibility && private.contains(&it.symbol))
    });
    module
}

/// Whether the module is what `join-files` made. Beside a dump, a source file may come this far by
/// itself, and be joined only later.
fn is_join_of_all_files(module: &Module<Ssa>, settings: &Settings) -> bool {
    let public = &settings.files_of_symbols;
    let symbols = module.functions.iter().map(|it| it.symbol).chain(module.globals.symbols());
    let mut exported = module.functions.iter().filter(|it| it.exported);
    !public.is_empty()
        && symbols.filter(|it| public.contains_key(it.as_str())).count() >= public.len()
        && exported.all(|it| public.contains_key(it.symbol.as_str()))
}

/// Whether the linker makes an executable of the program and the C library alone.
fn is_linked_alone(settings: &Settings) -> bool {
    let names_no_function = |word: &LinkWord| match word {
        LinkWord::Program | LinkWord::Library(_) => true,
        LinkWord::Option(text) => OPTIONS.contains(&text.as_str()),
        LinkWord::Compiled(_) | LinkWord::File(_) | LinkWord::Opaque(_) => false,
    };
    settings.link_line.contains(&LinkWord::Program)
        && settings.link_line.iter().all(names_no_function)
        && settings.libraries.iter().all(|name| LIBRARIES.contains(&name.as_str()))
        && settings.objects.is_empty()
        && settings.compiled.is_empty()
        && settings.debug_folder.is_none()
}
