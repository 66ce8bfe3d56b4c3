//! Binding: what the linker is told about each symbol, and so how code must reach it.
//!
//! Code reaches most symbols of its own file directly, by their distance from the instruction. But
//! the linker may replace a weak definition, and the dynamic linker one in a shared library. The
//! address of such a symbol is loaded from the global offset table (GOT), and a call of it goes
//! through the procedure linkage table (PLT), just as if another file defined it.
//! See Drepper, How To Write Shared Libraries, sections 1.5 and 2.2.

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Attribute, Expr, Globals, Item, SymbolAttribute};
use sic_core::framework::{Symbol, Verdict, Violation};
use sic_core::require;

/// The outside datum whose address is the thread pointer: the place, different in each thread,
/// from which the addresses of [thread-local](Attribute::ThreadLocal) data count. An interpreter
/// has one thread, and there it is 0.
pub const THREAD_POINTER: &str = "__thread.pointer";

/// The section that holds the addresses of the functions to call before `main`. One whose name
/// goes on with a dot and a number comes earlier, and the lowest number first.
pub const CONSTRUCTORS: &str = ".init_array";

/// The same for the functions to call as the program exits, which are called from last to first.
pub const DESTRUCTORS: &str = ".fini_array";

/// Who sees an exported symbol once its file is part of a shared library.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
pub enum Visibility {
    #[default]
    Default,
    /// See [`Attribute::Protected`].
    Protected,
    /// See [`Attribute::Hidden`].
    Hidden,
}

/// The [attributes](Attribute) of one symbol that concern the linker.
#[derive(Clone, Copy, Debug, Default)]
pub struct Binding {
    /// Whether it is left to another file to define.
    pub is_imported: bool,
    pub is_weak: bool,
    pub is_common: bool,
    pub is_preemptible: bool,
    pub is_thread_local: bool,
    pub visibility: Visibility,
    pub section: Option<Symbol>,
    pub alias_of: Option<Symbol>,
}

impl Binding {
    /// Whether code must ask the GOT for its address, and call it through the PLT.
    pub fn is_indirect(self) -> bool {
        self.is_left_to_linker() || (self.is_imported && self.visibility != Visibility::Hidden)
    }

    /// Whether the symbol may mean something else than the address of a definition that has its
    /// name, so that even the file with that definition must leave each use to the linker.
    pub fn is_left_to_linker(self) -> bool {
        (self.is_preemptible && self.visibility != Visibility::Hidden)
            || self.is_weak
            || self.is_common
            || self.is_thread_local
            || self.alias_of.is_some()
    }
}

/// A second name for a function or a datum.
#[derive(Clone, Copy, Debug)]
pub struct SymbolAlias {
    pub symbol: Symbol,
    pub target: Symbol,
    pub exported: bool,
}

/// The binding of each symbol of a program, in a form that is quick to ask.
#[derive(Debug, Default)]
pub struct Bindings(FxHashMap<Symbol, Binding>);

impl Bindings {
    /// Gathers them from the declarations and the attributes.
    pub fn of(globals: &Globals) -> Bindings {
        let imported = Binding { is_imported: true, ..Binding::default() };
        let mut all: FxHashMap<_, _> = globals.outside_symbols().map(|it| (it, imported)).collect();
        for &SymbolAttribute { symbol, attribute } in &globals.attributes {
            let binding = all.entry(symbol).or_default();
            match attribute {
                Attribute::Weak => binding.is_weak = true,
                Attribute::Common => binding.is_common = true,
                Attribute::Preemptible => binding.is_preemptible = true,
                Attribute::ThreadLocal => binding.is_thread_local = true,
                Attribute::Hidden => binding.visibility = Visibility::Hidden,
                Attribute::Protected => {
                    binding.visibility = binding.visibility.max(Visibility::Protected);
                }
                Attribute::Section { name } => binding.section = Some(name),
                Attribute::AliasOf { target, .. } => {
                    (binding.alias_of, binding.is_imported) = (Some(target), false);
                }
                _ => {}
            }
        }
        Bindings(all)
    }

    /// The binding of one symbol.
    pub fn get(&self, symbol: Symbol) -> Binding {
        self.0.get(&symbol).copied().unwrap_or_default()
    }

    /// The address of a symbol. The optimiser assumes nothing of one that is `Outside`: it may be
    /// null, or equal to another symbol's, and the contents are unknown.
    pub fn address(&self, symbol: Symbol) -> Expr {
        let binding = self.get(symbol);
        match binding.is_imported || binding.is_left_to_linker() {
            true => Expr::Outside { symbol },
            false => Expr::Address { symbol },
        }
    }
}

/// Whether a section can have this name. It must be one word to an assembler, and none that nasm
/// may take for one of its macros, such as `__FILE__`. Nor can it be one of the sections that hold
/// an object file's own tables or its thread-local data.
pub fn is_section_name(name: &str) -> bool {
    const TABLES: [&str; 9] = [
        ".eh_frame",
        ".debug_",
        ".symtab",
        ".strtab",
        ".shstrtab",
        ".rela.",
        ".note.GNU-stack",
        ".tdata",
        ".tbss",
    ];
    (1..=255).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.$-".contains(c))
        && !name.split('-').any(|word| word.starts_with("__") && word.ends_with("__"))
        && !TABLES.iter().any(|start| name.starts_with(start))
}

/// Whether the linker makes the section `name` a part of `whole`, as `.text.cold` is of `.text`.
pub fn is_part_of_section(name: &str, whole: &str) -> bool {
    name.strip_prefix(whole).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Globals {
    /// The externs and the outside data.
    pub fn outside_symbols(&self) -> impl Iterator<Item = Symbol> + Clone {
        self.externs.iter().map(|function| function.symbol).chain(self.outside_data.iter().copied())
    }

    /// Those of them that are second names for what this file defines.
    pub fn aliases(&self) -> impl Iterator<Item = SymbolAlias> {
        self.attributes.iter().filter_map(|&SymbolAttribute { symbol, attribute }| {
            let Attribute::AliasOf { target, exported } = attribute else { return None };
            Some(SymbolAlias { symbol, target, exported })
        })
    }

    /// The addresses in [`CONSTRUCTORS`] or [`DESTRUCTORS`], in the order that the linker gives them.
    pub fn listed_in(&self, list: &str) -> Vec<Symbol> {
        let (bindings, mut listed) = (Bindings::of(self), Vec::new());
        for datum in &self.data {
            let section = bindings.get(datum.symbol).section.map_or("", Symbol::as_str);
            if is_part_of_section(section, list) {
                let priority = section.rsplit('.').next().and_then(|it| it.parse().ok());
                listed.extend(datum.held_symbols().map(|it| (priority.unwrap_or(u32::MAX), it)));
            }
        }
        listed.sort_by_key(|&(priority, _)| priority);
        listed.into_iter().map(|(_, symbol)| symbol).collect()
    }

    /// Checks the attributes that concern the linker, given all the program's `symbols`.
    pub(super) fn verify_bindings(
        &self,
        symbols: &FxHashSet<Symbol>,
    ) -> Result<(), (Symbol, Violation)> {
        let outside: FxHashSet<Symbol> = self.outside_symbols().collect();
        let data: FxHashMap<_, _> = self.data.iter().map(|it| (it.symbol, it)).collect();
        let outside_data: FxHashSet<Symbol> = self.outside_data.iter().copied().collect();
        let common = self.symbols_with(Attribute::Common);
        let is_data = |symbol| data.contains_key(&symbol) || outside_data.contains(&symbol);
        let verify = |symbol: Symbol, attribute| -> Verdict {
            let fits = match attribute {
                Attribute::Section { name } => is_section_name(name.as_str()),
                Attribute::ThreadLocal => is_data(symbol),
                Attribute::Common => data.get(&symbol).is_some_and(|datum| {
                    datum.exported && datum.items.iter().all(|it| matches!(it, Item::Zeros { .. }))
                }),
                Attribute::AliasOf { target, .. } => {
                    outside.contains(&symbol)
                        && symbols.contains(&target)
                        && !outside.contains(&target)
                        && !common.contains(&target)
                        && is_data(symbol) == is_data(target)
                }
                _ => true,
            };
            require!(fits, "`{symbol}` cannot have the attribute `{attribute}`");
            Ok(())
        };
        self.attributes
            .iter()
            .try_for_each(|it| verify(it.symbol, it.attribute).map_err(|why| (it.symbol, why)))
    }
}
