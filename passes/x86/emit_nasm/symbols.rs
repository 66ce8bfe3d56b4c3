//! Writes symbols: where they are declared, and where they are used.

use std::fmt::{self, Result, Write};

use rustc_hash::FxHashMap;

use super::Writer;
use crate::framework::{Diagnostic, Error, Os, Symbol, Target};
use crate::lang::tac::{Attribute, Binding, Globals, SymbolAlias, Visibility};
use crate::lang::toolchain::STAND_IN;
use crate::lang::x86::{Final, PROBE};

/// The aliases of each symbol that has any.
pub type Aliases = FxHashMap<Symbol, Vec<SymbolAlias>>;

pub fn aliases(globals: &Globals) -> Aliases {
    let mut aliases = Aliases::default();
    globals.aliases().for_each(|alias| aliases.entry(alias.target).or_default().push(alias));
    aliases
}

/// Refuses the attributes that only ELF can express.
pub fn require_support(globals: &Globals, target: Target) -> std::result::Result<(), Error> {
    use Attribute::{AliasOf, Common, Preemptible, ThreadLocal, Weak};
    let needs_elf = |it| matches!(it, Weak | Common | Preemptible | ThreadLocal | AliasOf { .. });
    match globals.attributes.iter().find(|it| target.os != Os::Linux && needs_elf(it.attribute)) {
        Some(given) => Err(Error::input(Diagnostic::error(format!(
            "`{}` has the attribute `{}`, which is not supported for {target}",
            given.symbol, given.attribute
        )))),
        None => Ok(()),
    }
}

/// A symbol as `global`, `static` and `extern` name it. They take any word for a name, and nasm
/// 3.00 and 3.01 refuse a `$` there. Only what may be one of nasm's macros, like `__FILE__`, has one.
struct Declared(Symbol);

impl fmt::Display for Declared {
    fn fmt(&self, f: &mut fmt::Formatter) -> Result {
        let name = self.0.as_str();
        let may_be_macro = name.starts_with("__") && name.ends_with("__");
        write!(f, "{}{name}", if may_be_macro { "$" } else { "" })
    }
}

/// The words that tell nasm how a symbol is bound, each after a space.
fn qualities(binding: Binding) -> String {
    let visibility = match binding.visibility {
        Visibility::Default => "",
        Visibility::Protected => " protected",
        Visibility::Hidden => " hidden",
    };
    format!("{}{visibility}", if binding.is_weak { " weak" } else { "" })
}

impl Writer<'_> {
    /// Writes the label of this file's own definition, if there is one.
    pub(super) fn symbol(&mut self, symbol: Symbol) -> Result {
        self.mentioned.insert(symbol);
        write!(self.out, "${symbol}")
    }

    /// Writes a use of whichever definition the linker chooses. nasm would bind the symbol's own
    /// name to this file's definition, so an extern may have to [stand in](STAND_IN) for it.
    pub(super) fn reference(&mut self, symbol: Symbol) -> Result {
        self.symbol(symbol)?;
        let binding = self.bindings.get(symbol);
        if binding.is_left_to_linker() && !binding.is_imported {
            self.stood_in_for.insert(symbol);
            self.out += STAND_IN;
        }
        Ok(())
    }

    /// Declares a symbol that is about to be defined, as a `function` or as `data` of some size.
    pub(super) fn declare(
        &mut self,
        symbol: Symbol,
        exported: bool,
        kind: &str,
        size: &dyn fmt::Display,
    ) -> Result {
        write!(self.out, "{} {}", if exported { "global" } else { "static" }, Declared(symbol))?;
        if self.target.os == Os::Linux {
            let binding = if exported { self.bindings.get(symbol) } else { Binding::default() };
            write!(self.out, ":{kind}{} {size}", qualities(binding))?;
        }
        self.out.write_char('\n')
    }

    /// Writes the label of a definition, after those of its aliases.
    pub(super) fn define(&mut self, symbol: Symbol, kind: &str, size: &dyn fmt::Display) -> Result {
        for alias in self.aliases.remove(&symbol).unwrap_or_default() {
            self.declare(alias.symbol, alias.exported, kind, size)?;
            writeln!(self.out, "${}:", alias.symbol)?;
        }
        writeln!(self.out, "${symbol}:")
    }

    /// Declares the symbols that the text uses, but has no labels for.
    pub(super) fn declare_outside(
        &self,
        out: &mut String,
        globals: &Globals,
        functions: &[Final],
    ) -> Result {
        let probe = Symbol::new(PROBE);
        let is_own = |function: &Final| function.symbol == probe;
        let probe =
            (self.target.os == Os::Windows && !functions.iter().any(is_own)).then_some(probe);
        let probe = probe.filter(|&probe| !self.bindings.get(probe).is_imported);
        let imported = globals.outside_symbols().filter(|&it| self.bindings.get(it).is_imported);
        for symbol in imported.chain(probe).filter(|symbol| self.mentioned.contains(symbol)) {
            writeln!(out, "extern {}{}", Declared(symbol), self.suffix(symbol))?;
        }
        for datum in globals.data.iter().filter(|it| self.bindings.get(it.symbol).is_common) {
            let symbol = datum.symbol;
            writeln!(out, "common {} {}:{}", Declared(symbol), datum.bytes(), datum.align)?;
            // `common` takes no visibility, so the stand-in brings it.
            writeln!(out, "extern {symbol}{STAND_IN}{}", self.suffix(symbol))?;
        }
        let stood_in_for = self.stood_in_for.iter().filter(|&&it| !self.bindings.get(it).is_common);
        let mut names: Vec<&str> = stood_in_for.map(|symbol| symbol.as_str()).collect();
        names.sort_unstable();
        names.iter().try_for_each(|name| writeln!(out, "extern {name}{STAND_IN}"))
    }

    /// What follows the name of an `extern`.
    fn suffix(&self, symbol: Symbol) -> String {
        let qualities = qualities(self.bindings.get(symbol));
        let has_any = self.target.os == Os::Linux && !qualities.is_empty();
        if has_any { format!(":{}", qualities.trim_start()) } else { String::new() }
    }
}
