//! gcc's built-in types and functions, several of which the system's headers rely on.
//!
//! They are written in C, as macros and declarations, so later passes need not know of them, except
//! that a call with constant arguments may be a constant. Those that stand for a function of the C
//! library are declared from a list.

mod library;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::framework::{Os, Symbol, Target};
use crate::lang::c::{AtomicBuiltin, Expanded, Origin};

const PREFIX: &str = "__builtin_";
const MACROS: &str = include_str!("builtins.h");
const DECLARATIONS: &str = include_str!("builtins.c");

/// Those that the parser knows as keywords.
const KEYWORDS: [&str; 5] = ["va_start", "va_arg", "nan", "expect", "constant_p"];

/// The name of the file that defines those that are macros.
pub const FILE_NAME: &str = "<built-in functions>";

/// Whether there is a built-in of this name, as `__has_builtin` asks.
pub fn exists(name: &str) -> bool {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(builtin_names);
    NAMES.binary_search_by(|known| known.as_str().cmp(name)).is_ok()
}

/// The name of every built-in, in alphabetical order.
pub fn builtin_names() -> Vec<String> {
    let macros = MACROS.lines().filter_map(|line| line.strip_prefix("#define ")?.split('(').next());
    let written = DECLARATIONS.split("\n\n").filter_map(|it| builtins_in(it).next());
    let names = written.chain(KEYWORDS).map(str::to_owned).chain(library::names());
    let mut names: Vec<String> = names.map(|name| format!("{PREFIX}{name}")).collect();
    names.extend(AtomicBuiltin::all().into_iter().map(|(name, _)| name));
    names.extend(macros.map(str::to_owned));
    names.sort();
    names.dedup();
    names
}

/// What takes the place of the macros and the declarations that have the same names.
fn overrides(target: Target) -> (&'static str, &'static str) {
    match target.os {
        Os::Linux => ("", ""),
        Os::Windows => (
            "#define __builtin_va_copy(to, from) ((void)((to) = (from)))",
            "typedef char *__builtin_va_list;",
        ),
    }
}

/// The definitions of those that are macros.
pub fn macros(target: Target) -> String {
    [MACROS, overrides(target).0].concat()
}

/// Declares those of the others that `program` mentions, at its start.
pub fn declare(program: &mut Expanded, target: Target) {
    let mut wanted: FxHashSet<&str> = builtins_in(&program.text).collect();
    let mut declarations = Vec::new();
    // From the end, because a paragraph may need earlier ones.
    for paragraph in DECLARATIONS.trim_end().rsplit("\n\n") {
        let (declared, own) = (builtins_in(paragraph).next(), overrides(target).1);
        let paragraph = if builtins_in(own).next() == declared { own } else { paragraph };
        if declared.is_some_and(|declared| wanted.contains(declared)) {
            wanted.extend(builtins_in(paragraph));
            wanted.retain(|&name| Some(name) != declared);
            declarations.push(paragraph);
        }
    }
    let prototypes = library::prototypes(&wanted);
    declarations.push(&prototypes);
    let atomics = atomic_declarations(&[&program.text, &declarations.concat()]);
    let lines: Vec<&str> =
        atomics.lines().chain(declarations.into_iter().rev().flat_map(str::lines)).collect();
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    program.text.insert_str(0, &text);
    program.origins.splice(..0, vec![Origin::default(); lines.len()]);
}

/// Declares the atomic built-ins that the texts mention. `check-types` gives them their real types.
fn atomic_declarations(texts: &[&str]) -> String {
    let mut names = BTreeSet::new();
    for text in texts {
        names.extend(names_in(text, "__atomic_").chain(names_in(text, "__sync_")));
    }
    let builtins =
        names.into_iter().filter(|name| AtomicBuiltin::named(Symbol::new(name).into()).is_some());
    builtins.flat_map(|name| ["void ", name, "(void);\n"]).collect()
}

fn is_outside_name(c: char) -> bool {
    !c.is_ascii_alphanumeric() && c != '_'
}

/// What follows the prefix, in each name that has it.
fn builtins_in(text: &str) -> impl Iterator<Item = &str> {
    names_in(text, PREFIX).map(|name| &name[PREFIX.len()..])
}

/// Each occurrence of `prefix`, with the rest of its name.
fn names_in<'a>(text: &'a str, prefix: &'static str) -> impl Iterator<Item = &'a str> {
    let starts = memchr::memmem::find_iter(text.as_bytes(), prefix);
    starts.filter_map(|start| text[start..].split(is_outside_name).next())
}
