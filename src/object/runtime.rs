//! The runtime, embedded as the objects that `.ci/runtime` has assembled.
//!
//! Each of its parts has sections of its own. A program gets those that define the symbols it
//! wants, then those that their relocations refer to, and so on. A program for Windows
//! gets all of it.

use super::{MachineCode, Object, Scope, Section, SectionKind, Target};
use sic_core::framework::Os;

/// What the runtime is built on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flavour {
    /// System calls alone, or on Windows kernel32.
    Bare,
    /// The C library, whose streams it shares with the C code of the program.
    Libc,
}

impl Flavour {
    /// The symbol that starts a program whose `main` is in Si.
    pub fn entry(self) -> &'static str {
        match self {
            Flavour::Bare => "_start",
            Flavour::Libc => "main",
        }
    }
}

/// One way to build the runtime.
#[derive(Clone, Copy, Debug)]
pub struct Runtime {
    /// The system that it runs on.
    pub os: Os,
    /// What it is built on.
    pub flavour: Flavour,
    /// Whether it collects at every allocation, and poisons the memory that it frees.
    pub collect_always: bool,
}

impl Runtime {
    /// The symbols that compiled code may call.
    pub fn functions<'a>() -> impl Iterator<Item = &'a str> {
        sic_tac::runtime::symbols()
    }

    /// All of it.
    pub fn whole(self) -> Object {
        self.with(Runtime::functions().chain([self.flavour.entry()]))
    }

    /// The parts that `symbols` need.
    pub fn with<'a>(self, symbols: impl IntoIterator<Item = &'a str>) -> Object {
        if self.os == Os::Windows {
            return Object { bytes: self.assembled().to_vec() };
        }
        let code = MachineCode::from_elf(self.assembled()).expect("the runtime is plain code");
        let is_needed = needed(&code.sections, symbols);
        let positions: Vec<usize> = (0..is_needed.len()).filter(|&it| is_needed[it]).collect();

        let mut sections = Vec::new();
        for (mut section, _) in code.sections.into_iter().zip(is_needed).filter(|it| it.1) {
            // A profiler would take the labels within a function for functions.
            section.symbols.retain(|symbol| !symbol.name.as_str().contains('.'));
            for relocation in &mut section.relocations {
                if let Target::Section(index) = &mut relocation.target {
                    *index = positions.partition_point(|position| position < index);
                }
            }
            sections.push(section);
        }
        Object::new(&MachineCode { sections, ..MachineCode::default() })
    }

    fn assembled(self) -> &'static [u8] {
        let objects = match self.os {
            Os::Linux => &sic_runtime::LINUX,
            Os::Windows => &sic_runtime::WINDOWS,
        };
        match (self.flavour, self.collect_always) {
            (Flavour::Bare, false) => objects.bare,
            (Flavour::Bare, true) => objects.bare_collect_always,
            (Flavour::Libc, false) => objects.libc,
            (Flavour::Libc, true) => objects.libc_collect_always,
        }
    }
}

/// For each section, whether `symbols` lead to it.
fn needed<'a>(sections: &[Section], symbols: impl IntoIterator<Item = &'a str>) -> Vec<bool> {
    let mut exports = Vec::new();
    for (index, section) in sections.iter().enumerate() {
        let globals = section.symbols.iter().filter(|symbol| symbol.scope != Scope::Local);
        exports.extend(globals.map(|symbol| (symbol.name.as_str(), index)));
    }
    let owner = |name: &str| exports.iter().find(|it| it.0 == name).map(|it| it.1);

    let mut is_needed = vec![false; sections.len()];
    let mut pending: Vec<usize> = symbols.into_iter().filter_map(owner).collect();
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_needed[index], true) {
            pending.extend(sections[index].relocations.iter().filter_map(|it| match it.target {
                Target::Section(index) => Some(index),
                Target::Symbol(name) | Target::Optional(name) => owner(name.as_str()),
            }));
        }
    }
    // Nothing refers to an unwind table. It goes with the code that it describes.
    for (index, section) in sections.iter().enumerate() {
        if section.kind == SectionKind::Unwind {
            let mut targets = section.relocations.iter().map(|it| it.target);
            is_needed[index] =
                targets.any(|it| matches!(it, Target::Section(code) if is_needed[code]));
        }
    }
    is_needed
}
