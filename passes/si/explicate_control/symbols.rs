//! The data and the outside functions of a program. Only what its code uses is declared.
//!
//! The symbols of data hold a `.`, which no name from C does, and none starts with `si_`.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{lower_result, lower_type};
use crate::framework::Symbol;
use crate::lang::runtime;
use crate::lang::si::low::{self, ExprKind, Global};
use crate::lang::si::{Bytes, Runtime, Signature, Type, symbol_of};
use crate::lang::tac::{Datum, Extern, Globals, Item, MemoryType};

type CFunctions = Arc<FxHashMap<Symbol, low::Extern>>;

/// What some of the functions use.
#[derive(Default)]
pub(super) struct Symbols {
    pub globals: Globals,
    /// The functions that are the code of a closure.
    pub closure_code: FxHashSet<Symbol>,
    c_functions: CFunctions,
    strings: FxHashMap<Bytes, Symbol>,
    declared: FxHashSet<Symbol>,
}

pub(super) fn global_symbol(name: Symbol) -> Symbol {
    Symbol::new(&format!("global.{name}"))
}

impl Symbols {
    pub fn new(c_functions: &CFunctions) -> Symbols {
        Symbols { c_functions: c_functions.clone(), ..Symbols::default() }
    }

    pub fn define(&mut self, Global { name, init, .. }: &Global) {
        let (symbol, word) =
            (global_symbol(*name), |value| Item::Int { cell: MemoryType::I64, value });
        let item = match init.kind {
            ExprKind::Int { value } => word(value),
            ExprKind::Bool { value } => word(value.into()),
            ExprKind::Str { value } => {
                Item::Address { symbol: self.string(value, symbol), offset: 0 }
            }
            _ => word(0),
        };
        self.globals.data.push(Datum::private(symbol, true, vec![item]));
    }

    /// Adds what other functions use.
    pub fn merge(&mut self, other: Symbols) {
        let Globals { externs, data, .. } = other.globals;
        let mut is_new = |symbol| self.declared.insert(symbol);
        self.globals.externs.extend(externs.into_iter().filter(|it| is_new(it.symbol)));
        self.globals.data.extend(data.into_iter().filter(|it| is_new(it.symbol)));
        self.closure_code.extend(other.closure_code);
    }

    /// The symbol of the function that a call names.
    pub fn callee(&mut self, name: Symbol) -> Symbol {
        if let Some(function) = Runtime::named(name) {
            self.declare(function.symbol(), function.signature())
        } else if let Some(low::Extern { symbol, params, result, .. }) = self.c_functions.get(&name)
        {
            self.declare(*symbol, Signature::new(params.iter().map(|param| param.ty), *result))
        } else {
            symbol_of(name)
        }
    }

    pub fn is_in_c(&self, name: Symbol) -> bool {
        self.c_functions.contains_key(&name)
    }

    /// The runtime's function for memory that may hold references, or for memory that holds none.
    pub fn allocator(&mut self, scanned: bool) -> Symbol {
        self.declare(runtime::allocator(scanned), Signature::new([Type::Long], Type::Long))
    }

    /// The data of a `str`: its length, and its bytes. It is named after its first `user`.
    pub fn string(&mut self, value: Bytes, user: Symbol) -> Symbol {
        let number = self.strings.len() + 1;
        *self.strings.entry(value).or_insert_with(|| {
            let bytes = value.to_vec();
            let mut items = vec![Item::Int { cell: MemoryType::I64, value: bytes.len() as i64 }];
            for chunk in bytes.utf8_chunks() {
                let (text, invalid) = (chunk.valid().to_owned(), chunk.invalid().iter());
                items.extend((!text.is_empty()).then_some(Item::Text { text }));
                items.extend(
                    invalid.map(|&byte| Item::Int { cell: MemoryType::U8, value: byte.into() }),
                );
            }
            let symbol = Symbol::new(&format!("str.{user}.{number}"));
            self.globals.data.push(Datum::private(symbol, false, items));
            symbol
        })
    }

    /// The symbol of a closure's code.
    pub fn code(&mut self, function: Symbol) -> Symbol {
        let symbol = symbol_of(function);
        self.closure_code.insert(symbol);
        symbol
    }

    /// The data of a closure that captures nothing.
    pub fn closure(&mut self, function: Symbol) -> Symbol {
        let symbol = Symbol::new(&format!("closure.{function}"));
        if self.declared.insert(symbol) {
            let items = vec![Item::Address { symbol: self.code(function), offset: 0 }];
            // In an executable that may be loaded anywhere, the loader writes the address.
            self.globals.data.push(Datum::private(symbol, true, items));
        }
        symbol
    }

    fn declare(&mut self, symbol: Symbol, Signature { params, result }: Signature) -> Symbol {
        if self.declared.insert(symbol) {
            let params = params.iter().copied().map(lower_type).collect();
            self.globals.externs.push(Extern::new(symbol, params, lower_result(result)));
        }
        symbol
    }
}
