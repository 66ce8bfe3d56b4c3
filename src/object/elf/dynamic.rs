//! The tables with which the dynamic linker joins an executable to the C library as it starts.
//!
//! They name the libraries, and list each word that is to hold the address of one of their symbols.
//! See the System V ABI, chapter 5, "Dynamic Linking".

use std::ops::Range;

use crate::{MachineCode, Relocation, SectionKind, Target};
use sic_core::framework::Symbol;

/// The dynamic linker of x86-64 Linux.
const INTERPRETER: &[u8] = b"/lib64/ld-linux-x86-64.so.2\0";
const LIBRARIES: [&str; 2] = ["libm.so.6", "libc.so.6"];

/// gcc's own library, which a program needs only for the operations on 128-bit integers. Their
/// names, such as `__divti3` and `__floattidf`, call that type `ti`.
const LIBGCC: &str = "libgcc_s.so.1";

fn is_of_libgcc(name: &str) -> bool {
    let stems = ["__div", "__udiv", "__mod", "__umod", "__fix", "__float"];
    stems.iter().any(|stem| name.starts_with(stem)) && name.contains("ti")
}

const DT_NULL: u64 = 0;
const DT_NEEDED: u64 = 1;
const DT_HASH: u64 = 4;
pub(super) const DT_STRTAB: u64 = 5;
pub(super) const DT_SYMTAB: u64 = 6;
pub(super) const DT_RELA: u64 = 7;
pub(super) const DT_RELASZ: u64 = 8;
const DT_RELAENT: u64 = 9;
const DT_STRSZ: u64 = 10;
const DT_SYMENT: u64 = 11;
const DT_DEBUG: u64 = 21;

pub(super) const R_X86_64_64: u64 = 1;
/// The size of a symbol, and of a relocation.
pub(super) const ENTRY_BYTES: u64 = 24;
const STB_GLOBAL: u64 = 1;

/// Where the parts lie that the executable's header points to.
#[derive(Clone, Debug)]
pub struct Dynamic {
    /// The name of the dynamic linker, among the constants.
    pub(super) interpreter: Range<u64>,
    /// The table that leads to the others, among the writable data.
    pub(super) table: Range<u64>,
}

impl Dynamic {
    /// Adds the tables to code that has one section [of each kind](MachineCode::of_each_kind). Each
    /// import is a word of the writable data, with the symbol whose address it is to hold.
    pub fn add_to(code: &mut MachineCode, imports: &[(Symbol, Relocation)]) -> Dynamic {
        let mut strings = vec![0];
        let mut add_string = |text: &str| {
            let offset = strings.len() as u64;
            strings.extend(text.bytes().chain([0]));
            offset
        };
        let libgcc = imports.iter().any(|(name, _)| is_of_libgcc(name.as_str())).then_some(LIBGCC);
        let libraries = libgcc.into_iter().chain(LIBRARIES);
        let libraries: Vec<_> = libraries.map(|name| (DT_NEEDED, add_string(name))).collect();
        // A symbol's first word has its name and its binding. The first symbol stands for none.
        let symbols =
            imports.iter().map(|(name, _)| [add_string(name.as_str()) | STB_GLOBAL << 36, 0, 0]);
        let symbols: Vec<[u64; 3]> = [[0; 3]].into_iter().chain(symbols).collect();

        let constants = code.section(SectionKind::Constant);
        let mut add = |bytes: &[u8]| {
            let start = constants.align_to(8);
            constants.bytes.extend_from_slice(bytes);
            start
        };
        let interpreter = add(INTERPRETER);
        // The executable exports nothing, so its hash table has one empty bucket.
        let hash = [1, symbols.len() as u32].into_iter().chain((0..=symbols.len()).map(|_| 0));
        let mut places = vec![
            (DT_STRTAB, add(&strings)),
            (DT_HASH, add(&Vec::from_iter(hash.flat_map(u32::to_le_bytes)))),
            (
                DT_SYMTAB,
                add(&Vec::from_iter(symbols.as_flattened().iter().flat_map(|it| it.to_le_bytes()))),
            ),
        ];
        places.push((DT_RELA, constants.size()));
        for (number, (_, import)) in (1u64..).zip(imports) {
            constants
                .add_address(Target::Section(SectionKind::Writable as usize), import.offset as i64);
            constants.bytes.extend((number << 32 | R_X86_64_64).to_le_bytes());
            constants.bytes.extend(import.addend.to_le_bytes());
        }

        let data = code.section(SectionKind::Writable);
        let start = data.align_to(8);
        for (tag, offset) in places {
            data.bytes.extend(tag.to_le_bytes());
            data.add_address(Target::Section(SectionKind::Constant as usize), offset as i64);
        }
        let numbers = [
            (DT_STRSZ, strings.len() as u64),
            (DT_SYMENT, ENTRY_BYTES),
            (DT_RELASZ, ENTRY_BYTES * imports.len() as u64),
            (DT_RELAENT, ENTRY_BYTES),
            (DT_DEBUG, 0),
            (DT_NULL, 0),
        ];
        for (tag, number) in libraries.into_iter().chain(numbers) {
            data.bytes.extend([tag, number].map(u64::to_le_bytes).as_flattened());
        }
        let interpreter = interpreter..interpreter + INTERPRETER.len() as u64;
        Dynamic { interpreter, table: start..data.size() }
    }
}
