//! What an instruction works on: how many bytes, and in which register class.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Class;
use sic_tac::{MemoryType, PackedOp, Ty};

/// An integer of 1, 2, 4 or 8 bytes, a float, `"single"` or `"double"`, or a vector, `"oword"`.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(try_from = "Spelling", into = "Spelling")]
pub enum Size {
    #[default]
    Byte,
    Word,
    Dword,
    Qword,
    Single,
    Double,
    Oword,
}

impl Size {
    /// The integer of `bytes` bytes, if there is one.
    pub fn new(bytes: i64) -> Option<Size> {
        let sizes = [Size::Byte, Size::Word, Size::Dword, Size::Qword];
        sizes.into_iter().find(|size| i64::from(size.bytes()) == bytes)
    }

    /// How many bytes it has.
    #[inline(always)]
    pub fn bytes(self) -> u32 {
        [1, 2, 4, 8, 4, 8, 16][self as usize]
    }

    /// Its width in bits.
    #[inline(always)]
    pub fn bits(self) -> u32 {
        8 * self.bytes()
    }

    /// Whether it is that of a float, or of a vector, which lives in the same registers.
    pub fn is_float(self) -> bool {
        self >= Size::Single
    }

    /// The class of the registers that hold it.
    pub fn class(self) -> Class {
        if self.is_float() { Class::Vector } else { Class::General }
    }

    /// The integer of its width. A vector has none, and stays as it is.
    pub fn integer(self) -> Size {
        match self {
            Size::Single => Size::Dword,
            Size::Double => Size::Qword,
            integer => integer,
        }
    }

    /// The low bytes of `value`, read as signed. A vector has it whole, in both halves.
    pub fn wrap(self, value: i64) -> i64 {
        let unused = [56, 48, 32, 0, 32, 0, 0][self as usize];
        value << unused >> unused
    }

    /// The 16 bytes that lie in memory for an immediate of a float or a vector.
    pub fn literal(self, bits: i64) -> u128 {
        PackedOp::constant(bits) & (u128::MAX >> (128 - self.bits()))
    }

    /// Whether `value` fits, as a signed number.
    pub fn holds(self, value: i64) -> bool {
        self.wrap(value) == value
    }

    /// What a dump calls it. Assembly has no words for floats.
    pub fn keyword(self) -> &'static str {
        ["byte", "word", "dword", "qword", "single", "double", "oword"][self as usize]
    }
}

/// A size as it is written.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected 1, 2, 4 or 8, or \"single\", \"double\" or \"oword\"")]
#[schemars(inline)]
enum Spelling {
    Bytes(u8),
    Float(String),
}

impl TryFrom<Spelling> for Size {
    type Error = String;

    fn try_from(spelling: Spelling) -> Result<Size, String> {
        match spelling {
            Spelling::Bytes(bytes) => {
                Size::new(bytes.into()).ok_or_else(|| format!("expected 1, 2, 4 or 8, not {bytes}"))
            }
            Spelling::Float(name) => [Size::Single, Size::Double, Size::Oword]
                .into_iter()
                .find(|size| size.keyword() == name)
                .ok_or_else(|| {
                    format!("expected \"single\", \"double\" or \"oword\", not {name:?}")
                }),
        }
    }
}

impl From<Size> for Spelling {
    fn from(size: Size) -> Spelling {
        if size.is_float() {
            Spelling::Float(size.keyword().into())
        } else {
            Spelling::Bytes(size.into())
        }
    }
}

impl From<Size> for u8 {
    fn from(size: Size) -> u8 {
        size.bytes() as u8
    }
}

impl From<Ty> for Size {
    fn from(ty: Ty) -> Size {
        match ty {
            Ty::I32 => Size::Dword,
            Ty::I64 => Size::Qword,
            Ty::F32 => Size::Single,
            Ty::F64 => Size::Double,
            Ty::V128 => Size::Oword,
        }
    }
}

impl From<MemoryType> for Size {
    fn from(cell: MemoryType) -> Size {
        match cell {
            MemoryType::I8 | MemoryType::U8 => Size::Byte,
            MemoryType::I16 | MemoryType::U16 => Size::Word,
            _ => cell.ty().into(),
        }
    }
}
