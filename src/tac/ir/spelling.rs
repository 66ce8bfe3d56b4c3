//! How operators, types and names are spelt, and what the text form leaves out as usual. The
//! printer and the reader share all this, so that they cannot disagree.

use std::fmt::{Display, Formatter, Result};

use super::{Attribute, BinaryOp, Cond, MemoryType, PackedOp, Ty, UnaryOp};
use sic_core::framework::Symbol;

/// Gives an enum `Display` and its inverse, from one table. The variants that have fields follow,
/// and are only printed.
macro_rules! spellings {
    ($type:ident: $($variant:ident $text:literal)* $(; $other:pat => $format:literal)*) => {
        impl Display for $type {
            fn fmt(&self, f: &mut Formatter) -> Result {
                match self {
                    $($type::$variant => f.write_str($text),)*
                    $($other => write!(f, $format),)*
                }
            }
        }

        impl $type {
            /// What `text` spells, if anything.
            pub fn from_text(text: &str) -> Option<$type> {
                match text {
                    $($text => Some($type::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

spellings! { MemoryType:
    I8 "i8"  U8 "u8"  I16 "i16"  U16 "u16"  I32 "i32"  I64 "i64"  F32 "f32"  F64 "f64"  V128 "v128"
}

spellings! { UnaryOp:
    Neg "neg"  Not "not"  SignExtend "sign-extend"  ZeroExtend "zero-extend"  Truncate "truncate"
    SignExtend8 "sign-extend-8"  SignExtend16 "sign-extend-16"  FNeg "fneg"  FAbs "fabs"
    Sqrt "sqrt"  I32ToFloat "i32-to-float"  I64ToFloat "i64-to-float"  F32ToInt "f32-to-int"
    F64ToInt "f64-to-int"  FloatToFloat "float-to-float"  Bitcast "bitcast"  Splat "splat"
    LowHalf "low-half"  SwapBytes "swap-bytes"  TrailingZeros "trailing-zeros"
    HighestBit "highest-bit"
}

spellings! { BinaryOp:
    Add "+"  Sub "-"  Mul "*"  MulHigh "*high"  Div "/"  Rem "%"  And "&"  Or "|"  Xor "^"
    Shl "<<"  Shr ">>>"  Sar ">>"  UMulHigh "*uhigh"  UDiv "/u"  URem "%u"  AddNoWrap "+!"
    SubNoWrap "-!"  MulNoWrap "*!"  FAdd "+f"  FSub "-f"  FMul "*f"  FDiv "/f"
    AddOverflows "+overflows"  SubOverflows "-overflows"  MulOverflows "*overflows"
    RotateLeft "<<rotate"
}

spellings! { Cond:
    Eq "=="  Ne "!="  Lt "<"  Le "<="  Gt ">"  Ge ">="  Below "<u"  BelowEq "<=u"  Above ">u"
    AboveEq ">=u"  FEq "==f"  FLt "<f"  FLe "<=f"  FGt ">f"  FGe ">=f"  FNe "!=f"  FNotLt "not<f"
    FNotLe "not<=f"  FNotGt "not>f"  FNotGe "not>=f"
}

spellings! { Attribute:
    NoInline "no-inline"  AlwaysInline "always-inline"  NoClone "no-clone"  NoIpa "no-ipa"
    Used "used"  Allocator "allocator"  ReadOnly "read-only"  PreservesClasses "preserves-classes"
    Leaf "leaf"  ReturnsTwice "returns-twice"  Cold "cold"  InlineHint "inline-hint"
    Pure "pure"  FreshResult "fresh-result"
    Weak "weak"  Common "common"  Preemptible "preemptible"  Hidden "hidden"
    Protected "protected"  ThreadLocal "thread-local";
    Attribute::Section { name } => "section \"{name}\"";
    Attribute::AliasOf { target, exported: false } => "alias-of {target}";
    Attribute::AliasOf { target, exported: true } => "export alias-of {target}"
}

impl Display for Ty {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}", self.cell())
    }
}

impl Ty {
    pub(crate) fn from_text(text: &str) -> Option<Ty> {
        MemoryType::from_text(text).filter(|cell| cell.ty().cell() == *cell).map(MemoryType::ty)
    }
}

impl Display for PackedOp {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}.{}", format!("{:?}", self.op).to_lowercase(), self.lane)
    }
}

impl PackedOp {
    pub(crate) fn from_text(text: &str) -> Option<PackedOp> {
        let lane = MemoryType::from_text(text.rsplit_once('.')?.1)?;
        PackedOp::all().find(|op| op.lane == lane && op.to_string() == text)
    }
}

/// The length of the word that `text` starts with, or 0. A hyphen in a word has a letter after it,
/// so `read-only` is one word, and `n-1` is not.
pub(crate) fn word_length(text: &str) -> usize {
    if !text.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        return 0;
    }
    let ends_word = |&(at, c): &(usize, char)| match c {
        '-' => !text[at + 1..].starts_with(char::is_alphabetic),
        _ => !c.is_alphanumeric() && !"_.$".contains(c),
    };
    text.char_indices().find(ends_word).map_or(text.len(), |(at, _)| at)
}

/// Whether a word has a meaning of its own where a variable could stand.
pub(crate) fn is_keyword(word: &str) -> bool {
    matches!(word, "load" | "call" | "va-arg" | "twice" | "inf" | "NaN")
        || Ty::from_text(word).is_some()
        || UnaryOp::from_text(word).is_some()
        || PackedOp::from_text(word).is_some()
}

/// A name as the text has it: between single quotes, unless it is a word and no keyword.
pub(super) fn spelt(name: impl Display) -> String {
    let name = name.to_string();
    let is_plain = !name.is_empty() && word_length(&name) == name.len() && !is_keyword(&name);
    if is_plain { name } else { format!("'{}'", name.escape_debug()) }
}

/// The same for an alias class. It ends its line, so it may also be a type such as `[fn(int): int]`.
pub(super) fn spelt_class(name: Symbol) -> String {
    let name = name.as_str();
    let is_like_a_type = name.chars().all(|c| c.is_alphanumeric() || "_.$[](),:@ ".contains(c));
    if is_like_a_type && !name.is_empty() && name.trim() == name {
        name.into()
    } else {
        spelt(name)
    }
}

/// The type of an integer constant whose place does not ask for one.
pub(crate) fn usual_type(value: i64) -> Ty {
    if Ty::I32.wrap(value) == value { Ty::I32 } else { Ty::I64 }
}

/// What the source calls the function `symbol`, unless the text says otherwise.
pub(crate) fn usual_name(symbol: Symbol) -> &'static str {
    let text = symbol.as_str();
    text.strip_prefix("si_").or(text.strip_prefix("user.")).unwrap_or(text)
}

/// The alignment of a shape with these scalars, unless the text says otherwise.
pub(crate) fn usual_shape_align(cells: &[(u32, MemoryType)]) -> u32 {
    cells.iter().map(|(_, cell)| cell.bytes() as u32).max().unwrap_or(8)
}

/// The bits of the float that is written `NaN`.
pub(crate) fn usual_nan(ty: Ty) -> i64 {
    if ty == Ty::F32 { 0x7fc0_0000 } else { 0x7ff8 << 48 }
}
