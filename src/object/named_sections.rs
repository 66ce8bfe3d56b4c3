//! The sections that a program names itself, and those of its thread-local data.
//!
//! The linker puts the sections of one name from all files end to end. That is how the C library
//! finds the constructors in `.init_array`, and how a program can gather a table from many files.
//! If the name is an identifier, the linker defines `__start_NAME` and `__stop_NAME` at its bounds.

use std::collections::BTreeMap;

use crate::SectionKind;
use crate::encoding::{CODE_ALIGNMENT, Placed};
use sic_core::framework::Symbol;
use sic_tac::{Binding, Bindings, CONSTRUCTORS, DESTRUCTORS, Datum, is_part_of_section};

/// What each thread's data starts as, and the part of it that is all zeros.
const THREAD_DATA: &str = ".tdata";
const THREAD_ZEROS: &str = ".tbss";

/// A section that is not the usual one for what it holds. Its data follows its functions.
pub struct NamedSection<'a> {
    pub name: Symbol,
    pub kind: SectionKind,
    pub align: u32,
    pub functions: &'a [Placed<'a>],
    pub data: Vec<&'a Datum>,
}

impl<'a> NamedSection<'a> {
    /// Takes these sections out of a program. Also returns the functions and the data that are left
    /// for the usual sections. A common datum lies in none.
    pub fn split(
        placed: &'a [Placed<'a>],
        data: &'a [Datum],
        bindings: &Bindings,
    ) -> (Vec<NamedSection<'a>>, &'a [Placed<'a>], Vec<&'a Datum>) {
        let mut named: BTreeMap<&str, (&[Placed], Vec<&Datum>)> = BTreeMap::new();
        let (mut usual_code, mut usual_data) = (&placed[..0], Vec::new());
        for functions in placed.chunk_by(|a, b| a.fragment.section == b.fragment.section) {
            match functions[0].fragment.section {
                Some(name) => named.entry(name.as_str()).or_default().0 = functions,
                None => usual_code = functions,
            }
        }
        for datum in data {
            let binding = bindings.get(datum.symbol);
            match section_of(datum, binding) {
                _ if binding.is_common => {}
                Some(name) => named.entry(name).or_default().1.push(datum),
                None => usual_data.push(datum),
            }
        }
        let named = named.into_iter().map(|(name, (code, data))| Self::new(name, code, data));
        (named.collect(), usual_code, usual_data)
    }

    fn new(name: &str, functions: &'a [Placed<'a>], data: Vec<&'a Datum>) -> Self {
        let all_are = |kind| data.iter().all(|datum| SectionKind::of(datum) == kind);
        let is_within = |wholes: &[&str]| wholes.iter().any(|it| is_part_of_section(name, it));
        let kind = if !functions.is_empty() || is_within(&[".text"]) {
            SectionKind::Code
        } else if is_within(&[".bss", THREAD_ZEROS, ".noinit"]) && all_are(SectionKind::Zeroed) {
            SectionKind::Zeroed
        } else if all_are(SectionKind::Constant) && name != THREAD_DATA {
            SectionKind::Constant
        } else {
            SectionKind::Writable
        };
        // No more than is needed, since padding would come between the parts of a table.
        let blocks = functions.iter().flat_map(|function| &function.fragment.blocks);
        let of_code = blocks.map(|block| block.align.unwrap_or(0).max(CODE_ALIGNMENT).into());
        let align = data.iter().map(|datum| datum.align).chain(of_code).fold(1, u32::max);
        // An object has one section of a name. The linker puts `.data.named` into `.data` again.
        let is_usual = SectionKind::ALL.iter().any(|kind| kind.name() == name);
        let name = Symbol::new(&format!("{name}{}", if is_usual { ".named" } else { "" }));
        NamedSection { name, kind, align, functions, data }
    }
}

fn section_of(datum: &Datum, binding: Binding) -> Option<&'static str> {
    match (binding.is_thread_local, SectionKind::of(datum)) {
        (true, SectionKind::Zeroed) => Some(THREAD_ZEROS),
        (true, _) => Some(THREAD_DATA),
        (false, _) => binding.section.map(Symbol::as_str),
    }
}

/// What ELF takes a section to be because of its name.
#[derive(Clone, Copy, PartialEq)]
pub enum SectionType {
    Plain,
    ThreadLocal,
    Constructors,
    Destructors,
    Note,
}

impl SectionType {
    /// The type of the section `name`.
    pub fn of(name: &str) -> SectionType {
        let special = [
            (THREAD_DATA, SectionType::ThreadLocal),
            (THREAD_ZEROS, SectionType::ThreadLocal),
            (CONSTRUCTORS, SectionType::Constructors),
            (DESTRUCTORS, SectionType::Destructors),
            (".note", SectionType::Note),
        ];
        let found = special.into_iter().find(|(whole, _)| is_part_of_section(name, whole));
        found.map_or(SectionType::Plain, |(_, found)| found)
    }
}
