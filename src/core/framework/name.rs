//! Numbered names such as `x.3`: the text is for people, the number indexes side tables.
//!
//! A name describes itself, so dumps read well and stay the same where a pass changed nothing.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Symbol;

/// The longest symbol, in bytes.
pub const MAX_NAME_LENGTH: usize = 2000;

/// Any text. A final `.N` is the name's number.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(into = "String", from = "String")]
#[schemars(extend("x-text" = "symbol"))]
pub struct Name {
    /// What it was called in the source, or by the pass that made it.
    pub text: Symbol,
    /// What tells it from others with that text. Zero is not printed.
    pub number: u32,
}

impl Name {
    /// Whether every later stage, assembly included, can write `text` as it is. A symbol must be so.
    pub fn is_well_formed(text: &str) -> bool {
        let starts_well = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        starts_well && text.len() <= MAX_NAME_LENGTH && text.chars().all(is_plain)
    }

    /// The name with a [well-formed](Name::is_well_formed) text, for writing in assembly:
    /// `loop-exit.3` becomes `loop_exit.3`. Its number still tells it from the others.
    pub fn well_formed(self) -> Name {
        let text = self.text.as_str();
        if Name::is_well_formed(text) {
            return self;
        }
        let plain =
            text.chars().take(MAX_NAME_LENGTH - 1).map(|c| if is_plain(c) { c } else { '_' });
        let plain: String = plain.collect();
        let start = if Name::is_well_formed(&plain) { "" } else { "_" };
        Name { text: Symbol::new(&format!("{start}{plain}")), ..self }
    }
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.$".contains(c)
}

/// Splits `x.3` into `x` and 3. A number is not zero, and is written in the usual way.
pub(super) fn split_number(written: &str) -> Option<(&str, u32)> {
    let (text, digits) = written.rsplit_once('.')?;
    let number = digits.parse().ok().filter(|_| !digits.starts_with(['0', '+']))?;
    Some((text, number))
}

/// Whether a name with this text and no number would be read as one with a number. It is then
/// written with `.0` after it: `x.3.0`. So is the text `x.3.0` itself, and so on.
fn looks_numbered(text: &str) -> bool {
    split_number(text.trim_end_matches(".0")).is_some()
}

/// Names are most of what is hashed, so both halves go in as one word.
impl Hash for Name {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(u64::from(self.text.index()) << 32 | u64::from(self.number));
    }
}

impl From<String> for Name {
    fn from(written: String) -> Name {
        let unnumbered = || written.strip_suffix(".0").filter(|text| looks_numbered(text));
        let (text, number) =
            split_number(&written).unwrap_or_else(|| (unnumbered().unwrap_or(&written), 0));
        Name { text: Symbol::new(text), number }
    }
}

impl From<Name> for String {
    fn from(name: Name) -> String {
        name.to_string()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.number {
            0 if !looks_numbered(self.text.as_str()) => write!(f, "{}", self.text),
            number => write!(f, "{}.{number}", self.text),
        }
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self}")
    }
}

/// One kind of [`Name`], such as variables or labels. Declare one with [`name_type!`](crate::name_type).
pub trait Numbered: Copy + Eq + From<Name> + Into<Name> {
    /// Its place in a side table.
    fn index(self) -> usize {
        self.into().number as usize
    }
}

/// Declares a kind of [`Name`] that cannot be mixed up with another.
#[macro_export]
macro_rules! name_type {
    ($(#[$attribute:meta])* $visibility:vis struct $type:ident;) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[derive($crate::serde::Serialize, $crate::serde::Deserialize, $crate::schemars::JsonSchema)]
        #[serde(crate = "::sic::serde", transparent)]
        #[schemars(crate = "::sic::schemars")]
        $visibility struct $type(pub $crate::framework::Name);

        impl $crate::framework::Numbered for $type {}

        impl From<$crate::framework::Name> for $type {
            #[inline]
            fn from(name: $crate::framework::Name) -> Self {
                Self(name)
            }
        }

        impl From<$type> for $crate::framework::Name {
            #[inline]
            fn from(name: $type) -> Self {
                name.0
            }
        }

        impl ::std::fmt::Display for $type {
            fn fmt(&self, f: &mut ::std::fmt::Formatter) -> ::std::fmt::Result {
                ::std::fmt::Display::fmt(&self.0, f)
            }
        }
    };
}

/// Hands out fresh names. In a dump it is the highest number used so far, and may be left out.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent, bound = "")]
#[schemars(bound = "", rename = "Supply")]
pub struct Supply<K> {
    highest: u32,
    #[serde(skip)]
    kind: PhantomData<K>,
}

impl<K> Default for Supply<K> {
    fn default() -> Self {
        Supply { highest: 0, kind: PhantomData }
    }
}

impl<K: Numbered> Supply<K> {
    /// A supply for names beside those that have the numbers up to `highest`.
    pub fn after(highest: u32) -> Self {
        Supply { highest, kind: PhantomData }
    }

    /// A name with this text, and a number that no other has.
    pub fn fresh(&mut self, text: Symbol) -> K {
        self.highest += 1;
        Name { text, number: self.highest }.into()
    }

    /// Makes sure that no fresh name is `name`.
    pub fn avoid(&mut self, name: K) {
        // Counting never gets to a number that is this high, and would overflow if it started there.
        let number = name.into().number;
        if number < u32::MAX / 2 {
            self.highest = self.highest.max(number);
        }
    }

    /// A fresh name that reads like `name`.
    pub fn fresh_like(&mut self, name: K) -> K {
        self.fresh(name.into().text)
    }

    /// A fresh name for a value that has none in the source.
    pub fn temporary(&mut self) -> K {
        self.fresh(crate::symbol!("t"))
    }

    /// The same supply, for a later language that keeps these names as another kind.
    pub fn retyped<L>(&self) -> Supply<L> {
        Supply { highest: self.highest, kind: PhantomData }
    }

    /// One more than the highest index.
    pub fn bound(&self) -> usize {
        self.highest as usize + 1
    }

    /// A side table that holds `initial` for every name handed out so far.
    pub fn table<V: Clone>(&self, initial: V) -> Table<K, V> {
        Table { values: vec![initial; self.bound()], kind: PhantomData }
    }
}

/// A value for each name of a [`Supply`].
#[derive(Clone, Debug)]
pub struct Table<K, V> {
    values: Vec<V>,
    kind: PhantomData<K>,
}

impl<K: Numbered, V> Table<K, V> {
    /// The value for `name`, unless the name was made after the table.
    pub fn get(&self, name: K) -> Option<&V> {
        self.values.get(name.index())
    }

    /// Sets the value for `name`, which may have been made after the table.
    pub fn insert(&mut self, name: K, value: V)
    where
        V: Default,
    {
        if self.values.len() <= name.index() {
            self.values.resize_with(name.index() + 1, V::default);
        }
        self[name] = value;
    }

    /// The values, in the order of their names' numbers.
    pub fn into_values(self) -> impl Iterator<Item = V> {
        self.values.into_iter()
    }
}

impl<K: Numbered, V> Index<K> for Table<K, V> {
    type Output = V;

    fn index(&self, name: K) -> &V {
        &self.values[name.index()]
    }
}

impl<K: Numbered, V> IndexMut<K> for Table<K, V> {
    fn index_mut(&mut self, name: K) -> &mut V {
        &mut self.values[name.index()]
    }
}

/// Takes in names that were made elsewhere, and gives each a small number of its own.
///
/// A name keeps its number where it can, so a dump that sic wrote loads unchanged.
pub struct Adoption<K> {
    supply: Supply<K>,
    adopted: FxHashMap<Name, K>,
    taken: Vec<bool>,
    largest_kept: u32,
}

impl<K: Numbered> Adoption<K> {
    /// Starts from the supply that came with the names.
    pub fn new(claimed: &Supply<K>) -> Self {
        // The highest number decides the size of side tables, so a huge one is replaced.
        let highest = if claimed.highest < 1 << 23 { claimed.highest } else { 0 };
        Adoption {
            supply: Supply { highest, kind: PhantomData },
            adopted: FxHashMap::default(),
            taken: Vec::new(),
            largest_kept: highest + (1 << 16),
        }
    }

    /// What `name` is called from now on.
    pub fn adopt(&mut self, name: impl Into<Name>) -> K {
        let name = name.into();
        *self.adopted.entry(name).or_insert_with(|| {
            let is_taken = self.taken.get(name.number as usize) == Some(&true);
            let adopted = if is_taken || name.number > self.largest_kept {
                self.supply.fresh(name.text)
            } else {
                self.supply.highest = self.supply.highest.max(name.number);
                K::from(name)
            };
            self.taken.resize(self.supply.bound(), false);
            self.taken[adopted.index()] = true;
            adopted
        })
    }

    /// A fresh name, which no name adopted before or after it will share.
    pub fn fresh(&mut self, text: Symbol) -> K {
        let name = self.supply.fresh(text);
        self.taken.resize(self.supply.bound(), false);
        self.taken[name.index()] = true;
        name
    }

    /// A supply whose names differ from all the adopted ones.
    pub fn finish(self) -> Supply<K> {
        self.supply
    }
}

#[cfg(test)]
mod tests {
    use super::{Adoption, Name, Supply, Symbol};

    crate::name_type! { struct Thing; }

    fn name(text: &str) -> Name {
        Name::from(text.to_owned())
    }

    #[test]
    fn a_name_prints_as_it_was_written() {
        for text in ["x", "x.3", "x.0", "x.03", "a.b.7", "x.", "x.99999999999"] {
            assert_eq!(name(text).to_string(), text);
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn any_name_is_read_back_and_has_a_form_for_assembly(
            text in "[x.03+\n\\\\é -]{0,8}|x(\\.[03]){0,4}",
            number in 0..3u32,
        ) {
            let original = Name { text: Symbol::new(&text), number };
            assert_eq!(name(&original.to_string()), original);
            assert!(Name::is_well_formed(&original.well_formed().to_string()));
        }
    }

    #[test]
    fn adoption_keeps_numbers_unless_they_clash_or_are_huge() {
        let mut adoption = Adoption::<Thing>::new(&Supply::default());
        let adopted = ["x.3", "y.3", "x.3", "z.4000000000", "w.4"].map(|n| adoption.adopt(name(n)));
        assert_eq!(adopted.map(|n| n.to_string()), ["x.3", "y.4", "x.3", "z.5", "w.6"]);
        assert_eq!(adoption.finish().temporary().to_string(), "t.7");
    }
}
