//! What a program holds beside its functions. It stays the same from `tac` to the last x86.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MemoryType, SymbolAttribute, Ty};
use sic_core::framework::{Name, Symbol, Verdict, Violation};
use sic_core::require;

/// The most data that a program may define, in bytes. Code reaches it by 32-bit offsets.
const MAX_DATA_BYTES: usize = 1 << 30;
/// A loader aligns nothing to more than a page.
const MAX_DATA_ALIGN: u32 = 4096;

/// Functions defined elsewhere, and data.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Globals {
    pub externs: Vec<Extern>,
    pub data: Vec<Datum>,
    /// Data that another object file defines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outside_data: Vec<Symbol>,
    /// Whether the program runs on the C library, as one with any file of C does. It starts at
    /// `main`, if it has one.
    #[serde(skip_serializing_if = "is_default")]
    pub on_c_library: bool,
    /// What the source asks of the optimiser and the linker, or promises, for some of these symbols
    /// and the functions. Those of the runtime and of the C library need not be listed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attributes: Vec<SymbolAttribute>,
    /// With `-g`, what each source file tells a debugger. A pass may ignore it, or leave it out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub debug: Vec<super::debug::Unit>,
}

/// A function of the runtime, or of another object file.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Extern {
    pub symbol: Symbol,
    pub params: Vec<Ty>,
    pub result: Option<Ty>,
    /// Whether its signature is unknown, so that any call fits and the two above say nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unchecked: bool,
}

impl Extern {
    /// A function whose calls must fit this signature.
    pub fn new(symbol: Symbol, params: Vec<Ty>, result: Option<Ty>) -> Extern {
        Extern { symbol, params, result, unchecked: false }
    }

    /// A function whose signature is unknown.
    pub fn unchecked(symbol: Symbol) -> Extern {
        Extern { symbol, params: Vec::new(), result: None, unchecked: true }
    }
}

/// A named piece of memory.
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Datum {
    pub symbol: Symbol,
    pub writable: bool,
    /// What it holds at the start, with no padding between the items.
    pub items: Vec<Item>,
    /// Whether other object files can see it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exported: bool,
    /// A power of two that divides its address.
    #[serde(default = "usual_align", skip_serializing_if = "is_usual_align")]
    pub align: u32,
}

impl Datum {
    /// Data that is private to this program, and aligned to 8 bytes.
    pub fn private(symbol: Symbol, writable: bool, items: Vec<Item>) -> Datum {
        Datum { symbol, writable, items, exported: false, align: usual_align() }
    }

    /// The symbols whose addresses it holds.
    pub fn held_symbols(&self) -> impl Iterator<Item = Symbol> {
        self.items.iter().filter_map(|item| match *item {
            Item::Address { symbol, .. } => Some(symbol),
            _ => None,
        })
    }

    /// Its size in bytes.
    pub fn bytes(&self) -> usize {
        self.items.iter().map(Item::bytes).sum()
    }
}

pub(crate) fn usual_align() -> u32 {
    8
}

fn is_usual_align(align: &u32) -> bool {
    *align == usual_align()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A part of a [`Datum`].
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub enum Item {
    /// UTF-8 text, with no terminator.
    Text {
        text: String,
    },
    Bytes {
        bytes: Vec<u8>,
    },
    /// The low bytes of `value`.
    Int {
        cell: MemoryType,
        value: i64,
    },
    /// The address of a function or of data, plus `offset`.
    Address {
        symbol: Symbol,
        #[serde(default, skip_serializing_if = "is_default")]
        offset: i64,
    },
    Zeros {
        count: u32,
    },
}

impl Item {
    /// An integer of 8 bytes.
    pub fn word(value: i64) -> Item {
        Item::Int { cell: MemoryType::I64, value }
    }

    /// Its size in bytes.
    pub fn bytes(&self) -> usize {
        match self {
            Item::Text { text } => text.len(),
            Item::Bytes { bytes } => bytes.len(),
            Item::Int { cell, .. } => cell.bytes(),
            Item::Address { .. } => 8,
            Item::Zeros { count } => *count as usize,
        }
    }
}

impl Globals {
    /// Declares a function that is defined elsewhere, unless it is declared already.
    pub fn declare(&mut self, function: Extern) {
        if self.externs.iter().all(|known| known.symbol != function.symbol) {
            self.externs.push(function);
        }
    }

    /// Forgets the data, the declarations and the attributes of each symbol that `keep` refuses.
    pub fn retain(&mut self, keep: impl Fn(Symbol) -> bool) {
        self.data.retain(|datum| keep(datum.symbol));
        self.externs.retain(|function| keep(function.symbol));
        self.outside_data.retain(|&symbol| keep(symbol));
        self.attributes.retain(|it| keep(it.symbol));
    }

    /// The symbols that it declares.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        let externs = self.externs.iter().map(|function| function.symbol);
        externs
            .chain(self.data.iter().map(|datum| datum.symbol))
            .chain(self.outside_data.iter().copied())
    }

    /// The symbols whose addresses the data holds.
    pub fn held_symbols(&self) -> impl Iterator<Item = Symbol> {
        self.data.iter().flat_map(Datum::held_symbols)
    }

    /// Checks the globals beside the symbols of the program's `functions`, and returns every
    /// symbol.
    pub fn verify(
        &self,
        functions: impl Iterator<Item = Symbol>,
    ) -> Result<FxHashSet<Symbol>, Violation> {
        self.verify_each(functions).map_err(|(_, violation)| violation)
    }

    /// The same, but a failure comes with the symbol whose declaration breaks the rule.
    pub(crate) fn verify_each(
        &self,
        functions: impl Iterator<Item = Symbol>,
    ) -> Result<FxHashSet<Symbol>, (Symbol, Violation)> {
        let (mut symbols, mut bytes) = (FxHashSet::default(), 0);
        for symbol in functions.chain(self.symbols()) {
            verify_symbol(symbol, &mut symbols).map_err(|violation| (symbol, violation))?;
        }
        for function in &self.externs {
            verify_extern(function).map_err(|violation| (function.symbol, violation))?;
        }
        for datum in &self.data {
            bytes += datum.bytes();
            verify_datum(datum, bytes, &symbols).map_err(|violation| (datum.symbol, violation))?;
        }
        if !self.attributes.is_empty() {
            self.verify_bindings(&symbols)?;
        }
        Ok(symbols)
    }
}

fn verify_symbol(symbol: Symbol, earlier: &mut FxHashSet<Symbol>) -> Verdict {
    require!(Name::is_well_formed(symbol.as_str()), "{symbol:?} cannot be a symbol");
    require!(earlier.insert(symbol), "the symbol `{symbol}` is declared twice");
    Ok(())
}

fn verify_extern(Extern { symbol, params, result, .. }: &Extern) -> Verdict {
    let has_vector = params.iter().chain(result).any(|&ty| ty == Ty::V128);
    require!(!has_vector, "`{symbol}` cannot take or give a vector");
    Ok(())
}

/// `bytes` is the size of all the data up to this datum's end.
fn verify_datum(datum: &Datum, bytes: usize, symbols: &FxHashSet<Symbol>) -> Verdict {
    let Datum { symbol, align, items, .. } = datum;
    require!(
        align.is_power_of_two() && *align <= MAX_DATA_ALIGN,
        "`{symbol}` cannot be aligned to {align} bytes"
    );
    require!(bytes <= MAX_DATA_BYTES, "the data takes more than {MAX_DATA_BYTES} bytes");
    items.iter().try_for_each(|item| verify_item(item, symbols))
}

fn verify_item(item: &Item, symbols: &FxHashSet<Symbol>) -> Verdict {
    require!(
        !matches!(item, Item::Int { cell: MemoryType::V128, .. }),
        "an item cannot be a vector"
    );
    if let Item::Address { symbol, .. } = item {
        require!(
            symbols.contains(symbol),
            "data holds the address of `{symbol}`, which is not declared"
        );
    }
    Ok(())
}
