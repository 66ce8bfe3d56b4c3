//! Interned text, so that a name is four bytes and compares in one instruction.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::num::NonZeroU32;
use std::sync::{LazyLock, Mutex};

use rustc_hash::FxHashMap;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::name::split_number;

/// An interned string. It serialises as its text.
///
/// Its index varies between runs, so it has no order: sort by [`Symbol::as_str`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(NonZeroU32);

type Symbols = FxHashMap<&'static str, Symbol>;

static SYMBOLS: LazyLock<Mutex<Symbols>> = LazyLock::new(Mutex::default);
thread_local! {
    /// Those that this thread has asked for, so that it takes the lock once for each.
    static MET: RefCell<Symbols> = RefCell::default();
}
/// It only grows, and is read with no lock, for which threads would otherwise contend.
static TEXTS: boxcar::Vec<&'static str> = boxcar::Vec::new();
const UNPOISONED: &str = "nothing panics while it holds the interner";

impl Symbol {
    /// The one symbol with this text.
    pub fn new(text: &str) -> Symbol {
        MET.with_borrow_mut(|met| {
            met.get(text).copied().unwrap_or_else(|| {
                let symbol = Symbol::shared(text);
                met.insert(symbol.as_str(), symbol);
                symbol
            })
        })
    }

    fn shared(text: &str) -> Symbol {
        let mut symbols = SYMBOLS.lock().expect(UNPOISONED);
        symbols.get(text).copied().unwrap_or_else(|| {
            let text: &'static str = String::from(text).leak();
            let symbol = Symbol(NonZeroU32::MIN.saturating_add(TEXTS.push(text) as u32));
            symbols.insert(text, symbol);
            symbol
        })
    }

    /// Its text.
    pub fn as_str(self) -> &'static str {
        TEXTS[self.index() as usize]
    }

    #[inline]
    pub(super) fn index(self) -> u32 {
        self.0.get() - 1
    }

    /// Its text up to any `$`, and without a number such as `.3`. A pass that derives one function's
    /// name from another's, for an overload or a closure, puts what it adds after a `$`.
    pub fn stem(self) -> &'static str {
        let text = self.as_str();
        let text = text.split_once('$').map_or(text, |(stem, _)| stem);
        split_number(text).map_or(text, |(stem, _)| stem)
    }

    /// Whether it is `name`, or was derived from it.
    pub fn answers_to(self, name: &str) -> bool {
        self.as_str() == name || self.stem() == name
    }

    /// The test for the functions that a user means by `name`: those of `all` that have just that
    /// name or, if none does, those with its stem. A function goes by its stem until a pass renames it.
    pub fn meant_by(name: &str, all: &[String]) -> impl Fn(Symbol) -> bool + use<> {
        let wanted = Symbol::new(name);
        let is_there = all.iter().any(|own| own == name);
        move |own| if is_there { own == wanted } else { own.stem() == wanted.stem() }
    }
}

/// The [`Symbol`] for a constant text, interned once however often the line runs.
#[macro_export]
macro_rules! symbol {
    ($text:expr) => {{
        static SYMBOL: ::std::sync::LazyLock<$crate::framework::Symbol> =
            ::std::sync::LazyLock::new(|| $crate::framework::Symbol::new($text));
        *SYMBOL
    }};
}

impl From<&str> for Symbol {
    fn from(text: &str) -> Symbol {
        Symbol::new(text)
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl Serialize for Symbol {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Symbol {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Symbol, D::Error> {
        Ok(Symbol::new(&String::deserialize(deserializer)?))
    }
}

impl JsonSchema for Symbol {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Symbol".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({"type": "string", "x-text": "symbol"})
    }
}
