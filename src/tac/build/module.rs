//! Writing a module: its symbols, its data and its declarations of what is outside it.

use std::fmt::Display;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{FunctionBuilder, TacService};
use crate::{Datum, Extern, Function, Globals, Item, MemoryType, Tac, Ty, runtime};
use sic_core::framework::{Context, Extensions, Module, Pos, Supply, Symbol};
use sic_core::symbol;

/// How many characters of a name from the source are kept in its symbol.
const LONGEST_STEM: usize = 200;

/// Writes a program of `tac`. Its functions are written by a [`FunctionBuilder`] each.
pub struct ModuleBuilder {
    /// The data and the declarations so far. They are added by `define` and `declare`.
    pub globals: Globals,
    pub(super) functions: Vec<Tac>,
    data: FxHashSet<Symbol>,
    /// The position of each extern among the `globals`.
    externs: FxHashMap<Symbol, usize>,
    /// The symbol for each name from the source.
    symbols: FxHashMap<String, Symbol>,
    /// How many symbols have been made from each stem.
    stems: FxHashMap<String, usize>,
    strings: FxHashMap<Vec<u8>, Symbol>,
    /// What fresh symbols start with.
    prefix: &'static str,
    extensions: Extensions,
}

impl ModuleBuilder {
    /// Starts an empty module, which may call the services of the compiler that `cx` belongs to.
    pub fn new(cx: &Context) -> ModuleBuilder {
        ModuleBuilder {
            globals: Globals::default(),
            functions: Vec::new(),
            data: FxHashSet::default(),
            externs: FxHashMap::default(),
            symbols: FxHashMap::default(),
            stems: FxHashMap::default(),
            strings: FxHashMap::default(),
            prefix: "user",
            extensions: cx.extensions.clone(),
        }
    }

    /// Starts the module of a plugin's services, whose symbols differ from any program's.
    pub(super) fn for_services(cx: &Context) -> ModuleBuilder {
        ModuleBuilder { prefix: "runtime", ..ModuleBuilder::new(cx) }
    }

    /// The symbol for a function or a global that the source calls `name`. It is the same each time.
    pub fn symbol(&mut self, name: impl Display) -> Symbol {
        let name = name.to_string();
        if let Some(&symbol) = self.symbols.get(&name) {
            return symbol;
        }
        let symbol = self.fresh_symbol(&name);
        self.symbols.insert(name, symbol);
        symbol
    }

    /// A new symbol that reads like `name`, which may be any text. This is name mangling: an
    /// assembler takes few characters, and a program's `exit` must not be the C library's.
    ///
    /// `set-car!` gives `user.set_car_`, and then `set-car?` gives `user.set_car_.2`.
    pub fn fresh_symbol(&mut self, name: impl Display) -> Symbol {
        let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        let stem: String = name.to_string().chars().take(LONGEST_STEM).map(plain).collect();
        let count = self.stems.entry(stem.clone()).or_default();
        *count += 1;
        match count {
            1 => Symbol::new(&format!("{}.{stem}", self.prefix)),
            _ => Symbol::new(&format!("{}.{stem}.{count}", self.prefix)),
        }
    }

    /// Starts a function that is private to the module. Dumps and debuggers call it `name`, and
    /// show it as defined at `pos`.
    pub fn function(
        &mut self,
        symbol: Symbol,
        name: impl Into<Symbol>,
        result: Option<Ty>,
        pos: Pos,
    ) -> FunctionBuilder<'_> {
        FunctionBuilder::new(self, header(symbol, name.into(), result, pos))
    }

    /// Starts the function that the runtime calls to run the program. It has no parameters, and
    /// returns the exit status as an `I32`.
    pub fn entry(&mut self, pos: Pos) -> FunctionBuilder<'_> {
        let main = header(runtime::ENTRY.into(), symbol!("main"), Some(Ty::I32), pos);
        FunctionBuilder::new(self, Function { exported: true, ..main })
    }

    /// Adds a datum.
    pub fn define(&mut self, datum: Datum) {
        self.data.insert(datum.symbol);
        self.globals.data.push(datum);
    }

    /// Adds a private datum with a [fresh symbol](Self::fresh_symbol), and returns that. The
    /// collector looks for references in it if it is `writable`.
    pub fn data(&mut self, name: impl Display, writable: bool, items: Vec<Item>) -> Symbol {
        let symbol = self.fresh_symbol(name);
        self.define(Datum::private(symbol, writable, items));
        symbol
    }

    /// The [symbol](Self::symbol) of a global variable. The first call for each `name` defines it, as
    /// writable data that starts with `items`.
    pub fn global(&mut self, name: impl Display, items: Vec<Item>) -> Symbol {
        let symbol = self.symbol(name);
        if !self.is_declared(symbol) {
            self.define(Datum::private(symbol, true, items));
        }
        symbol
    }

    /// The constant datum of a string in the runtime's layout: its length, and then its bytes.
    /// Equal strings share one, which is named after the `owner` that first asked for it.
    pub fn string(&mut self, owner: Symbol, bytes: impl AsRef<[u8]>) -> Symbol {
        let bytes = bytes.as_ref();
        if let Some(&symbol) = self.strings.get(bytes) {
            return symbol;
        }
        // What is text is kept as text, so that a dump can be read.
        let mut items = vec![Item::word(bytes.len() as i64)];
        for chunk in bytes.utf8_chunks() {
            let (text, invalid) = (chunk.valid().to_owned(), chunk.invalid().iter());
            items.extend((!text.is_empty()).then_some(Item::Text { text }));
            items.extend(invalid.map(|&it| Item::Int { cell: MemoryType::U8, value: it.into() }));
        }
        let symbol = Symbol::new(&format!("str.{owner}.{}", self.strings.len() + 1));
        self.define(Datum::private(symbol, false, items));
        self.strings.insert(bytes.to_vec(), symbol);
        symbol
    }

    /// Declares a function that another object file defines, unless it is declared already.
    pub fn declare(&mut self, function: Extern) {
        if !self.is_extern(function.symbol) {
            self.externs.insert(function.symbol, self.globals.externs.len());
            self.globals.externs.push(function);
        }
    }

    /// Declares a service of the runtime, and returns its symbol.
    #[track_caller]
    pub fn service(&mut self, name: &str) -> Symbol {
        self.use_service(name).symbol
    }

    /// Declares a service, and returns its declaration.
    #[track_caller]
    pub(super) fn use_service(&mut self, name: &str) -> &Extern {
        let symbol = Symbol::new(name);
        if !self.is_extern(symbol) {
            let added = || self.extensions.of_type::<TacService>().find(|it| it.symbol == name);
            let (params, result) = if let Some(service) = runtime::service(name) {
                (service.params.to_vec(), service.result)
            } else if let Some(service) = added() {
                (service.param_types(), service.result)
            } else {
                panic!("the runtime has no service `{name}`: `explain runtime` lists those it has");
            };
            self.declare(Extern::new(symbol, params, result));
        }
        &self.globals.externs[self.externs[&symbol]]
    }

    /// Whether a datum or an extern has this symbol.
    pub fn is_declared(&self, symbol: Symbol) -> bool {
        self.data.contains(&symbol) || self.is_extern(symbol)
    }

    pub(super) fn is_extern(&self, symbol: Symbol) -> bool {
        self.externs.contains_key(&symbol)
    }

    /// Adds a part of the program that was written separately, as on another thread. A datum or an
    /// extern that both have is kept once. The parts must choose their own symbols, since
    /// `symbol` and `fresh_symbol` know only of their own module.
    pub fn merge(&mut self, part: ModuleBuilder) {
        let Globals { externs, data, outside_data, on_c_library, attributes, debug } = part.globals;
        externs.into_iter().for_each(|function| self.declare(function));
        self.globals.data.extend(data.into_iter().filter(|it| self.data.insert(it.symbol)));
        self.globals.outside_data.extend(outside_data);
        self.globals.on_c_library |= on_c_library;
        self.globals.attributes.extend(attributes);
        self.globals.debug.extend(debug);
        self.functions.extend(part.functions);
    }

    /// Tells a debugger of a source file's variables and types. A front end does so only if
    /// `cx.settings.debug_folder` is set, as `-g` sets it.
    pub fn describe(&mut self, unit: crate::debug::Unit) {
        self.globals.debug.push(unit);
    }

    /// The program.
    pub fn finish(mut self) -> Module<Tac> {
        for unit in &mut self.globals.debug {
            unit.attach(self.functions.iter().map(|Tac(function)| function), &self.data);
        }
        Module { globals: self.globals, functions: self.functions }
    }
}

/// A private function with no parameters and no blocks yet.
fn header(symbol: Symbol, name: Symbol, result: Option<Ty>, pos: Pos) -> Function {
    Function {
        symbol,
        name,
        exported: false,
        params: Vec::new(),
        result,
        passing: Default::default(),
        objects: Vec::new(),
        blocks: Vec::new(),
        vars: Supply::default(),
        labels: Supply::default(),
        pos,
    }
}
