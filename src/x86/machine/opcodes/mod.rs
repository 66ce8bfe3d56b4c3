//! How instructions are written in machine code. The assembler and the decoder read one table.
//!
//! An instruction is its prefixes, an opcode, perhaps a *ModRM* byte that names a register and
//! either another register or an address, and perhaps an immediate:
//!
//! ```text
//! add qword [rbx + 8], 5     48     83      43                     08      05
//!                            REX.W  opcode  ModRM: /0, [rbx + d8]  offset  immediate
//! ```
//!
//! See the Intel Software Developer's Manual, volume 2, chapter 2.

mod decode;
mod table;

pub(super) use decode::{Instruction, decode};

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Action;
use crate::Size::{self, Byte, Double, Dword, Oword, Qword, Single, Word};
use crate::{Class, Reg};

/// The byte that starts each opcode of two bytes.
pub(crate) const ESCAPE: u8 = 0x0f;
/// The prefixes for operands of 16 bits, and for addresses of 32.
pub(crate) const OPERAND_SIZE: u8 = 0x66;
pub(crate) const ADDRESS_SIZE: u8 = 0x67;

/// One way to encode an instruction.
pub(crate) struct Encoding {
    pub action: Action,
    pub size: Size,
    pub prefix: Option<u8>,
    /// Whether it has the prefix REX.W, which makes its operands 64 bits wide.
    pub is_wide: bool,
    pub has_escape: bool,
    pub opcode: u8,
    /// What ModRM holds in the place of a register, where instructions share an opcode.
    pub digit: Option<u8>,
    /// The whole of ModRM, for an instruction of the x87 that has no operand in memory.
    pub modrm: Option<u8>,
    pub fields: Vec<Field>,
}

/// What an operand may be, and where it goes. The size of a float or a vector means that a register
/// is a vector register.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Field {
    /// In ModRM's field `reg`.
    Register(Size),
    /// In ModRM's field `r/m`, as are the next four.
    RegisterOrMemory(Size),
    OnlyRegister(Size),
    OnlyMemory(Size),
    /// An 80-bit float in memory.
    TenBytes,
    /// Memory that is not read, and so has no size.
    Address,
    /// In the low 3 bits of the opcode.
    InOpcode(Size),
    /// The opcode implies this register.
    Implied(Reg, Size),
    /// The opcode implies the register of the x87 with this number.
    Stacked(u8),
    /// The opcode implies the constant 1.
    One,
    /// A constant of the size `stored`, which the processor extends with its sign to `used`.
    Immediate {
        stored: Size,
        used: Size,
    },
    /// The distance from the end of the instruction to where it jumps.
    Distance(Size),
}

impl Field {
    /// The field that [the table](table) writes as `word`, in an instruction of `size`.
    fn named(word: &str, size: Size) -> Field {
        match word {
            "r" => Field::Register(size),
            "rm" => Field::RegisterOrMemory(size),
            "rm8" => Field::RegisterOrMemory(Byte),
            "rm16" => Field::RegisterOrMemory(Word),
            "rm32" => Field::RegisterOrMemory(Dword),
            "rm64" => Field::RegisterOrMemory(Qword),
            "m" => Field::Address,
            "m80" => Field::TenBytes,
            "st0" => Field::Stacked(0),
            "st1" => Field::Stacked(1),
            "+r" => Field::InOpcode(size),
            "a" => Field::Implied(Reg::Rax, size),
            "cl" => Field::Implied(Reg::Rcx, Byte),
            "1" => Field::One,
            "i" => Field::Immediate { stored: size.min(Dword), used: size },
            "i8" => Field::Immediate { stored: Byte, used: size },
            "i64" => Field::Immediate { stored: Qword, used: Qword },
            "byte" => Field::Immediate { stored: Byte, used: Byte },
            "rel8" => Field::Distance(Byte),
            "rel32" => Field::Distance(Dword),
            "x" => Field::Register(Oword),
            "xr" => Field::OnlyRegister(Oword),
            "xm" => Field::RegisterOrMemory(Oword),
            "xm32" => Field::RegisterOrMemory(Single),
            "xm64" => Field::RegisterOrMemory(Double),
            "m32" => Field::OnlyMemory(Single),
            "m64" => Field::OnlyMemory(Double),
            _ => unreachable!("the table has no operand `{word}`"),
        }
    }

    pub fn is_in_rm(self) -> bool {
        use Field::{Address, OnlyMemory, OnlyRegister, RegisterOrMemory, TenBytes};
        matches!(self, RegisterOrMemory(_) | OnlyRegister(_) | OnlyMemory(_) | TenBytes | Address)
    }
}

/// The register that has `number` in machine code, among those that hold a value of `size`.
fn register(number: u8, size: Size) -> Reg {
    Reg::ALL[usize::from(number) + if size.class() == Class::Vector { 16 } else { 0 }]
}

#[derive(Default)]
struct Table {
    encodings: Vec<Encoding>,
    by_name: FxHashMap<String, Vec<usize>>,
    by_opcode: FxHashMap<(bool, u8), Vec<usize>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(table::all);

/// The encodings of a mnemonic, with nasm's choice first wherever several fit.
pub(crate) fn encodings_of(name: &str) -> impl Iterator<Item = &'static Encoding> + Clone + use<> {
    TABLE.by_name.get(name).into_iter().flatten().map(|&index| &TABLE.encodings[index])
}

/// Every mnemonic.
pub(crate) fn mnemonics() -> impl Iterator<Item = &'static str> {
    TABLE.by_name.keys().map(String::as_str)
}

fn encodings_with(has_escape: bool, opcode: u8) -> impl Iterator<Item = &'static Encoding> {
    let indices = TABLE.by_opcode.get(&(has_escape, opcode));
    indices.into_iter().flatten().map(|&index| &TABLE.encodings[index])
}

impl Table {
    /// Adds an instruction on integers in each of `sizes`. `code` is that for 4 bytes: 2 and 8 bytes
    /// take a prefix, and the opcode for 1 byte is one less.
    fn sized(&mut self, names: &str, action: Action, sizes: &[Size], code: &str, operands: &str) {
        for &size in sizes {
            let mut encoding = Encoding::parse(action, size, code, operands);
            match size {
                Byte => encoding.opcode -= 1,
                Word => encoding.prefix = Some(OPERAND_SIZE),
                _ => encoding.is_wide = size == Qword,
            }
            self.insert(names, encoding);
        }
    }

    /// Adds an instruction whose `code` is just as it is written.
    fn exact(&mut self, names: &str, action: Action, size: Size, code: &str, operands: &str) {
        self.insert(names, Encoding::parse(action, size, code, operands));
    }

    fn insert(&mut self, names: &str, encoding: Encoding) {
        let index = self.encodings.len();
        for name in names.split('|') {
            self.by_name.entry(name.to_owned()).or_default().push(index);
        }
        let holds_register = encoding.fields.iter().any(|it| matches!(it, Field::InOpcode(_)));
        for number in 0..if holds_register { 8 } else { 1 } {
            let key = (encoding.has_escape, encoding.opcode + number);
            self.by_opcode.entry(key).or_default().push(index);
        }
        self.encodings.push(encoding);
    }
}

impl Encoding {
    /// `code` is as in the manual: `f3 w 0f 2a` or `83 /5`. A fixed ModRM follows `=`.
    fn parse(action: Action, size: Size, code: &str, operands: &str) -> Encoding {
        let fields = operands.split_whitespace().map(|word| Field::named(word, size)).collect();
        let (prefix, is_wide, has_escape, opcode, digit, modrm) = Default::default();
        let mut encoding =
            Encoding { action, size, prefix, is_wide, has_escape, opcode, digit, modrm, fields };
        let mut bytes = Vec::new();
        for word in code.split(' ') {
            match word.strip_prefix('/') {
                Some(digit) => encoding.digit = digit.parse().ok(),
                None if word.starts_with('=') => {
                    encoding.modrm = u8::from_str_radix(&word[1..], 16).ok()
                }
                None if word == "w" => encoding.is_wide = true,
                None => bytes.push(u8::from_str_radix(word, 16).expect("it is hexadecimal")),
            }
        }
        encoding.opcode = bytes.pop().expect("there is an opcode");
        encoding.has_escape = bytes.pop_if(|byte| *byte == ESCAPE).is_some();
        encoding.prefix = bytes.pop();
        encoding
    }
}
