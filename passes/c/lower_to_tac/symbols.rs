//! The program's symbols: its globals, what it takes from other files, and its strings.

use rustc_hash::FxHashMap;

use super::types::{lower_type, passing};
use crate::framework::Symbol;
use crate::lang::c::low::{Function, Global, Linkage, Program};
use crate::lang::c::{Bytes, Flag, Ident, Layouts};
use crate::lang::tac::{
    self, Attribute, Bindings, Datum, Extern, Intrinsic, Item, ModuleBuilder, Passing,
    SymbolAttribute, Ty,
};

/// What a symbol is.
pub enum Definition {
    Function { params: Vec<Ty>, result: Option<Ty>, passing: Passing },
    Data,
    OutsideFunction,
    OutsideData,
}

pub struct Symbols<'a> {
    pub by_name: FxHashMap<Ident, &'a Global>,
    /// With `__asm__` labels, several names may share a symbol.
    pub definitions: FxHashMap<Symbol, Definition>,
    /// The functions that may return twice.
    pub returning_twice: Vec<Ident>,
    bindings: Bindings,
    strings: FxHashMap<Bytes, Symbol>,
}

impl<'a> Symbols<'a> {
    /// Also declares in `module` what the program takes from other files.
    pub fn new(program: &'a Program, layouts: &Layouts, module: &mut ModuleBuilder) -> Self {
        let by_name: FxHashMap<_, _> = program.globals.iter().map(|it| (it.name, it)).collect();
        let mut definitions = FxHashMap::default();
        for Function { name, params, variadic, result, .. } in &program.functions {
            let types = params.iter().map(|param| param.ty);
            let function = Definition::Function {
                params: types.clone().map(lower_type).collect(),
                result: (!result.is_void()).then(|| lower_type(*result)),
                passing: passing(types, *result, variadic.then_some(params.len()), layouts),
            };
            definitions.insert(by_name[name].symbol, function);
        }
        for global in program.globals.iter().filter(|it| it.linkage != Linkage::Imported) {
            definitions.entry(global.symbol).or_insert(Definition::Data);
        }
        module.globals.on_c_library = true;
        for &Global { symbol, ty, flags, .. } in &program.globals {
            let asked = flags.iter().flat_map(attributes);
            module
                .globals
                .attributes
                .extend(asked.map(|&attribute| SymbolAttribute { symbol, attribute }));
            definitions.entry(symbol).or_insert_with(|| {
                if ty.as_function().is_none() {
                    module.globals.outside_data.push(symbol);
                    return Definition::OutsideData;
                }
                if Intrinsic::from_symbol(symbol).is_none() {
                    module.declare(Extern::unchecked(symbol));
                }
                Definition::OutsideFunction
            });
        }
        let returning_twice = program.globals.iter().filter(|it| it.flags.has(Flag::ReturnsTwice));
        let returning_twice = returning_twice.map(|it| it.name).collect();
        let bindings = Bindings::of(&module.globals);
        Symbols { by_name, definitions, bindings, returning_twice, strings: FxHashMap::default() }
    }

    pub fn address(&self, name: Ident) -> tac::Expr {
        self.address_of(self.by_name[&name].symbol)
    }

    pub fn address_of(&self, symbol: Symbol) -> tac::Expr {
        match self.definitions[&symbol] {
            Definition::OutsideFunction | Definition::OutsideData => tac::Expr::Outside { symbol },
            _ => self.bindings.address(symbol),
        }
    }

    /// The data that holds a string. Equal strings share it.
    pub fn string(&mut self, value: Bytes, module: &mut ModuleBuilder) -> Symbol {
        if let Some(&symbol) = self.strings.get(&value) {
            return symbol;
        }
        let mut names =
            (self.strings.len() + 1..).map(|number| Symbol::new(&format!("__string.{number}")));
        let symbol = names
            .find(|name| !self.definitions.contains_key(name))
            .expect("there is no last number");
        let bytes = value.to_vec();
        // Its elements may be of any size that divides its own.
        let align = 1 << (bytes.len() | 4).trailing_zeros();
        module.define(Datum { align, ..Datum::private(symbol, false, string_items(bytes)) });
        self.definitions.insert(symbol, Definition::Data);
        self.strings.insert(value, symbol);
        symbol
    }
}

/// What a flag asks of the optimiser.
fn attributes(flag: Flag) -> &'static [Attribute] {
    match flag {
        Flag::NoInline | Flag::FenvAccess => &[Attribute::NoInline],
        Flag::AlwaysInline => &[Attribute::AlwaysInline],
        Flag::NoClone => &[Attribute::NoClone],
        Flag::NoIpa => &[Attribute::NoInline, Attribute::NoClone, Attribute::NoIpa],
        Flag::Used => &[Attribute::Used],
        Flag::Cold => &[Attribute::Cold],
        Flag::Hot | Flag::Inline => &[Attribute::InlineHint],
        Flag::Pure => &[Attribute::ReadOnly],
        Flag::Const => &[Attribute::Pure],
        Flag::Malloc => &[Attribute::FreshResult],
        Flag::NoReturn | Flag::Unused => &[],
        Flag::ReturnsTwice => &[Attribute::ReturnsTwice, Attribute::NoInline, Attribute::NoClone],
        Flag::Wrapv | Flag::NoStrictAliasing => &[],
    }
}

/// Bytes as text where they are that, so that dumps can be read.
pub fn string_items(mut bytes: Vec<u8>) -> Vec<Item> {
    let length = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let zeros =
        (length < bytes.len()).then(|| Item::Zeros { count: (bytes.len() - length) as u32 });
    bytes.truncate(length);
    let text = match String::from_utf8(bytes) {
        Ok(text) => Item::Text { text },
        Err(error) => Item::Bytes { bytes: error.into_bytes() },
    };
    (length > 0).then_some(text).into_iter().chain(zeros).collect()
}
