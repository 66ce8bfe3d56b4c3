//! Makes the relocations that nasm cannot: those that name a symbol which the same file defines.
//!
//! If the linker may replace a definition, each use must be a relocation with the symbol's name.
//! nasm refuses `call f wrt ..plt` if `f` is in the same section. Elsewhere it looks the symbol up
//! by its address, and so may take an alias or a neighbour for it. So `emit-nasm` lets an extern
//! stand in for such a symbol, and the object is mended afterwards:
//!
//! ```text
//! call f.@@late wrt ..plt     =>     R_X86_64_PLT32 f
//! ```

use object::{Object as _, ObjectSymbol, elf};
use rustc_hash::FxHashMap;

use super::labels::{RECORD_BYTES, SYMBOL_IN_RELOCATION, Tables, number};
use super::{Object, parse};

/// What follows a symbol's name in the name of its stand-in.
pub const STAND_IN: &str = ".@@late";

const TYPE_IN_RELOCATION: std::ops::Range<usize> = 8..12;
/// The byte of a symbol's entry that has its type in the low half, and the one with its visibility.
const TYPE_IN_SYMBOL: usize = 4;
const VISIBILITY_IN_SYMBOL: usize = 5;

impl Object {
    /// Points each relocation of a stand-in at the real symbol. [`Object::drop_labels`] then takes
    /// the stand-ins out. Also marks thread-local externs as such, which nasm leaves undone.
    pub fn replace_stand_ins(&mut self) {
        let Some((tables, real)) = Tables::of(&self.bytes).zip(real_symbols(&self.bytes)) else {
            return;
        };
        let entry = |symbol: u32| tables.symbols + symbol as usize * RECORD_BYTES;
        // nasm has no other way to give a common symbol a visibility.
        for (&stand_in, &real) in &real {
            self.bytes[entry(real) + VISIBILITY_IN_SYMBOL] |=
                self.bytes[entry(stand_in) + VISIBILITY_IN_SYMBOL];
        }
        for at in tables.relocations() {
            let relocation = &mut self.bytes[at..];
            let named = number(&relocation[SYMBOL_IN_RELOCATION]);
            let symbol = real.get(&named).copied().unwrap_or(named);
            relocation[SYMBOL_IN_RELOCATION].copy_from_slice(&symbol.to_le_bytes());
            if number(&relocation[TYPE_IN_RELOCATION]) == elf::R_X86_64_GOTTPOFF.0 {
                let info = &mut self.bytes[entry(symbol) + TYPE_IN_SYMBOL];
                *info = *info & 0xf0 | elf::STT_TLS.0;
            }
        }
    }
}

/// The position of the real symbol for that of each stand-in.
fn real_symbols(bytes: &[u8]) -> Option<FxHashMap<u32, u32>> {
    let file = parse(bytes).ok()?;
    let named = || file.symbols().filter_map(|it| Some((it.name().ok()?, it.index().0 as u32)));
    let stand_ins = named().filter_map(|(name, at)| Some((name.strip_suffix(STAND_IN)?, at)));
    let stand_ins: FxHashMap<&str, u32> = stand_ins.collect();
    Some(named().filter_map(|(name, at)| Some((*stand_ins.get(name)?, at))).collect())
}
