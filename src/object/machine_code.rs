//! Machine code and data as an object file holds them, but in no file's format.

mod language;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use sic_core::framework::Symbol;
use sic_tac::{Datum, Item, Visibility};

/// Bytes, with the symbols that name them and the relocations that a linker must apply.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MachineCode {
    pub sections: Vec<Section>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commons: Vec<Common>,
    /// The global symbols, of this file or of another, whose visibility is not the default.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub visibilities: Vec<(Symbol, Visibility)>,
}

/// A common symbol: zeros that the linker finds room for, unless some file defines the name.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Common {
    pub name: Symbol,
    pub size: u64,
    pub align: u64,
}

/// Bytes that stay together in memory.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Section {
    pub kind: SectionKind,
    /// Its name, unless that is its kind's. The linker joins the sections that share a name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<Symbol>,
    /// A power of two that divides its address.
    pub align: u64,
    /// What it holds, unless it is `Zeroed`. A dump has this in hexadecimal.
    #[serde(with = "hex")]
    #[schemars(with = "String")]
    pub bytes: Vec<u8>,
    /// Its size, if it is `Zeroed`.
    pub zeros: u64,
    pub symbols: Vec<Definition>,
    pub relocations: Vec<Relocation>,
}

/// What a section holds, and what a program may do with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum SectionKind {
    Constant,
    /// Constant once the loader has relocated the addresses in it.
    Relocated,
    /// Constant, and holds the tables by which an unwinder finds each function's caller.
    Unwind,
    Code,
    Writable,
    /// Writable, and all zeros at first, so that it takes no room in a file.
    Zeroed,
    /// For debuggers: the attributes that each kind of entry in `DebugInfo` has.
    DebugAbbrev,
    /// For debuggers: functions, variables and types.
    DebugInfo,
    /// For debuggers: the source line of each instruction.
    DebugLine,
    /// For debuggers: the addresses of each source file and scope.
    DebugRanges,
}

/// A name for a part of a section.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub name: Symbol,
    pub scope: Scope,
    pub offset: u64,
    pub size: u64,
}

/// Who sees a symbol. A `Weak` one is global, but yields to another of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Scope {
    Local,
    Global,
    Weak,
}

/// Tells the linker to work out the field at `offset` from the address of `target` plus `addend`.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Relocation {
    pub offset: u64,
    pub kind: RelocationKind,
    pub target: Target,
    pub addend: i64,
}

/// What the linker writes into a relocation's field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum RelocationKind {
    /// The address, in 8 bytes.
    Absolute,
    /// Its distance from the field, in 4.
    Relative,
    /// The same, but to a stub if the function lies in a shared library.
    Call,
    /// The distance to a word that holds the target's address, plus the addend, in 4.
    Indirect,
    /// The address, in 4 bytes. In a section for debuggers, an address is an offset from its start.
    Absolute32,
    /// Like `Indirect`, but the word holds the distance of a thread-local from the thread pointer.
    ThreadOffset,
}

/// What a relocation refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Target {
    /// The start of the section at this position.
    Section(usize),
    /// A global symbol, of this file or of another. Failing that, a local one of this file.
    Symbol(Symbol),
    /// The same, but its address is 0 if no file defines it.
    Optional(Symbol),
}

impl SectionKind {
    /// All of them, in the order that an executable has them.
    pub const ALL: [SectionKind; 10] = {
        use SectionKind::*;
        [
            Constant,
            Relocated,
            Unwind,
            Code,
            Writable,
            Zeroed,
            DebugAbbrev,
            DebugInfo,
            DebugLine,
            DebugRanges,
        ]
    };

    /// The one that suits a piece of data.
    pub fn of(datum: &Datum) -> SectionKind {
        let is_zero = |item: &Item| match item {
            Item::Zeros { .. } | Item::Int { value: 0, .. } => true,
            Item::Bytes { bytes } => bytes.iter().all(|&byte| byte == 0),
            _ => false,
        };
        match datum.writable {
            true if datum.items.iter().all(is_zero) => SectionKind::Zeroed,
            true => SectionKind::Writable,
            false if datum.held_symbols().next().is_some() => SectionKind::Relocated,
            false => SectionKind::Constant,
        }
    }

    /// What ELF calls it.
    pub fn name(self) -> &'static str {
        match self {
            SectionKind::Constant => ".rodata",
            SectionKind::Relocated => ".data.rel.ro",
            SectionKind::Unwind => ".eh_frame",
            SectionKind::Code => ".text",
            SectionKind::Writable => ".data",
            SectionKind::Zeroed => ".bss",
            SectionKind::DebugAbbrev => ".debug_abbrev",
            SectionKind::DebugInfo => ".debug_info",
            SectionKind::DebugLine => ".debug_line",
            SectionKind::DebugRanges => ".debug_ranges",
        }
    }

    /// Whether it is in memory when the program runs. A section for debuggers is not.
    pub fn is_loaded(self) -> bool {
        use SectionKind::*;
        !matches!(self, DebugAbbrev | DebugInfo | DebugLine | DebugRanges)
    }

    /// The kind of section for debuggers that ELF calls `name`, if there is one.
    pub(crate) fn for_debuggers(name: &str) -> Option<SectionKind> {
        SectionKind::ALL.into_iter().find(|kind| !kind.is_loaded() && kind.name() == name)
    }
}

impl RelocationKind {
    /// The size of its field.
    pub fn bytes(self) -> u64 {
        if self == RelocationKind::Absolute { 8 } else { 4 }
    }
}

impl Section {
    /// One that holds nothing.
    pub fn new(kind: SectionKind) -> Section {
        let (bytes, symbols, relocations) = Default::default();
        Section { kind, name: None, align: 1, bytes, zeros: 0, symbols, relocations }
    }

    /// What ELF calls it.
    pub fn name(&self) -> &'static str {
        self.name.map_or(self.kind.name(), Symbol::as_str)
    }

    /// Its size in memory.
    pub fn size(&self) -> u64 {
        self.bytes.len() as u64 + self.zeros
    }

    /// Adds `count` zeros.
    pub fn skip(&mut self, count: u64) {
        match self.kind {
            SectionKind::Zeroed => self.zeros += count,
            _ => self.bytes.resize(self.bytes.len() + count as usize, 0),
        }
    }

    /// Adds zeros until its end is sure to lie at a multiple of `align`, and returns that offset.
    pub fn align_to(&mut self, align: u64) -> u64 {
        self.align = self.align.max(align);
        self.skip(self.size().next_multiple_of(align) - self.size());
        self.size()
    }

    /// Adds a field that the linker sets to the address of `target` plus `addend`.
    pub fn add_address(&mut self, target: Target, addend: i64) {
        let kind = RelocationKind::Absolute;
        self.relocations.push(Relocation { offset: self.size(), kind, target, addend });
        self.skip(kind.bytes());
    }
}

impl MachineCode {
    /// One empty section of each kind that is loaded, at the position that the kind has in
    /// [`SectionKind::ALL`].
    pub fn of_each_kind() -> MachineCode {
        let kinds = SectionKind::ALL.into_iter().filter(|kind| kind.is_loaded());
        MachineCode { sections: kinds.map(Section::new).collect(), ..MachineCode::default() }
    }

    /// The section of this kind, in code that started as [`MachineCode::of_each_kind`]. The sections
    /// for debuggers are added when they are first asked for.
    pub fn section(&mut self, kind: SectionKind) -> &mut Section {
        while self.sections.len() <= kind as usize {
            self.sections.push(Section::new(SectionKind::ALL[self.sections.len()]));
        }
        &mut self.sections[kind as usize]
    }
}
