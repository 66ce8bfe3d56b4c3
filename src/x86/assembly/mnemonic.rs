//! The names of instructions, in both syntaxes.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Syntax;
use super::words::{SIZES, in_lower_case};
use super::x86lite::compiled;
use crate::Size::{self, Byte, Dword, Qword, Word};
use crate::machine::{Action, Condition, IntegerOp};
use crate::{BinaryOp, RegSet, ShiftOp, UnaryOp};

/// What a name tells of an instruction. Its operands settle the rest.
#[derive(Clone, Copy)]
pub(super) struct Mnemonic {
    pub action: Action,
    pub size: Option<Size>,
    /// For an extension, the size of its source.
    pub from: Option<Size>,
    /// Whether it is `cbw`, `cwde` or `cdqe`, which widen a part of rax without naming it.
    pub implies_rax: bool,
    /// Whether it works on vector registers.
    pub is_vector: bool,
}

type Names = FxHashMap<String, Mnemonic>;

const MOVSX: Action = Action::Extend { signed: true, from: Byte };
const MOVZX: Action = Action::Extend { signed: false, from: Byte };

const PLAIN: &[(&str, Action)] = &[
    ("mov", Action::Mov),
    ("movsx", MOVSX),
    ("movzx", MOVZX),
    ("lea", Action::Lea),
    ("xchg", Action::Exchange),
    ("neg", Action::Unary(UnaryOp::Neg)),
    ("not", Action::Unary(UnaryOp::Not)),
    ("inc", Action::Unary(UnaryOp::Inc)),
    ("dec", Action::Unary(UnaryOp::Dec)),
    ("add", Action::Binary(BinaryOp::Add)),
    ("sub", Action::Binary(BinaryOp::Sub)),
    ("imul", Action::Binary(BinaryOp::Imul)),
    ("and", Action::Binary(BinaryOp::And)),
    ("or", Action::Binary(BinaryOp::Or)),
    ("xor", Action::Binary(BinaryOp::Xor)),
    ("shl", Action::Shift(ShiftOp::Shl)),
    ("sal", Action::Shift(ShiftOp::Shl)),
    ("shr", Action::Shift(ShiftOp::Shr)),
    ("sar", Action::Shift(ShiftOp::Sar)),
    ("rol", Action::Shift(ShiftOp::Rol)),
    ("adc", Action::Integer(IntegerOp::WithCarry { adds: true })),
    ("sbb", Action::Integer(IntegerOp::WithCarry { adds: false })),
    ("bt", Action::Integer(IntegerOp::TestBit(None))),
    ("bswap", Action::Integer(IntegerOp::SwapBytes)),
    ("bsr", Action::Integer(IntegerOp::HighestBit)),
    ("tzcnt", Action::Integer(IntegerOp::TrailingZeros)),
    ("mul", Action::MulWide { signed: false }),
    ("div", Action::Divide { signed: false }),
    ("idiv", Action::Divide { signed: true }),
    ("cmp", Action::Cmp),
    ("test", Action::Test),
    ("push", Action::Push),
    ("pop", Action::Pop),
    ("leave", Action::Leave),
    ("nop", Action::Nop),
    ("jmp", Action::Jump),
    ("call", Action::Call(RegSet::EMPTY)),
    ("ret", Action::Ret(RegSet::EMPTY)),
    ("ud2", Action::Trap),
    ("syscall", Action::Syscall),
    ("rep movsb", Action::CopyBytes),
    ("rep stosb", Action::FillBytes),
];

const CONDITIONS: &str = "e z l le g ge b c be a ae s o p";

pub(super) fn plain(action: Action) -> Mnemonic {
    Mnemonic { action, size: None, from: None, implies_rax: false, is_vector: false }
}

static VECTOR: LazyLock<Names> = LazyLock::new(|| {
    let named = |(name, action, size)| (name, Mnemonic { size, is_vector: true, ..plain(action) });
    super::vector::mnemonics().into_iter().map(named).collect()
});

static INTEL: LazyLock<Names> = LazyLock::new(|| {
    let mut names: Names =
        PLAIN.iter().map(|&(name, action)| (name.into(), plain(action))).collect();
    for suffix in CONDITIONS.split(' ').flat_map(|name| [name.to_owned(), format!("n{name}")]) {
        let condition = Condition::named(&suffix).expect("the machine has each condition");
        names.insert(format!("j{suffix}"), plain(Action::JumpIf(condition)));
        names.insert(format!("set{suffix}"), plain(Action::Set(condition)));
        names.insert(format!("cmov{suffix}"), plain(Action::Cmov(condition)));
    }
    let movsxd = Mnemonic { size: Some(Qword), from: Some(Dword), ..plain(MOVSX) };
    names.insert("movsxd".into(), movsxd);
    names.insert("cdqe".into(), Mnemonic { implies_rax: true, ..movsxd });
    for (name, from, size) in [("cbw", Byte, Word), ("cwde", Word, Dword)] {
        let (size, from) = (Some(size), Some(from));
        names.insert(name.into(), Mnemonic { size, from, implies_rax: true, ..movsxd });
    }
    names.insert("cdq".into(), Mnemonic { size: Some(Dword), ..plain(Action::SpreadSign) });
    names.insert("cqo".into(), Mnemonic { size: Some(Qword), ..plain(Action::SpreadSign) });
    names
});

/// The letter that AT&T's syntax has for each size.
pub(super) fn suffixes() -> impl Iterator<Item = (Size, char)> {
    SIZES.into_iter().zip(['b', 'w', 'l', 'q'])
}

/// AT&T's names are Intel's, with or without a letter for each size.
static ATT: LazyLock<Names> = LazyLock::new(|| {
    let mut names = INTEL.clone();
    for (size, letter) in suffixes() {
        for (name, mnemonic) in INTEL.iter().filter(|(_, mnemonic)| mnemonic.size.is_none()) {
            names
                .entry(format!("{name}{letter}"))
                .or_insert(Mnemonic { size: Some(size), ..*mnemonic });
        }
        for (from, first) in suffixes().filter(|&(from, _)| from < size) {
            for (stem, name) in [("movs", "movsx"), ("movz", "movzx")] {
                let mnemonic = Mnemonic { size: Some(size), from: Some(from), ..INTEL[name] };
                names.insert(format!("{stem}{first}{letter}"), mnemonic);
            }
        }
    }
    let aliases = [
        ("cbtw", "cbw"),
        ("cwtl", "cwde"),
        ("cltq", "cdqe"),
        ("cltd", "cdq"),
        ("cqto", "cqo"),
        ("movabs", "movq"),
        ("movabsq", "movq"),
    ];
    for (alias, name) in aliases {
        names.insert(alias.into(), names[name]);
    }
    names
});

pub(super) fn intel(word: &str) -> Option<Mnemonic> {
    in_lower_case(word, |word| INTEL.get(word).copied())
}

pub(super) fn vector(word: &str) -> Option<Mnemonic> {
    in_lower_case(word, |word| VECTOR.get(word).copied())
}

pub(super) fn att(word: &str) -> Option<Mnemonic> {
    in_lower_case(word, |word| ATT.get(word).copied())
}

/// Any instruction in AT&T's syntax. Only its operands tell what `movq` is.
pub(super) fn x86lite(word: &str, has_vectors: bool) -> Option<Mnemonic> {
    static INTEGERS: LazyLock<Names> =
        LazyLock::new(|| Names::from_iter(compiled::integer_mnemonics()));
    static VECTORS: LazyLock<Names> =
        LazyLock::new(|| Names::from_iter(compiled::vector_mnemonics()));
    in_lower_case(word, |word| {
        let on_integers = || ATT.get(word).or_else(|| INTEGERS.get(word));
        let on_vectors = || VECTORS.get(word);
        if has_vectors {
            on_vectors().or_else(on_integers)
        } else {
            on_integers().or_else(on_vectors)
        }
        .copied()
    })
}

/// The names to offer for a misspelt one.
pub(super) fn suggestions(syntax: Syntax) -> impl Iterator<Item = &'static str> {
    let names = if syntax == Syntax::Nasm { &*INTEL } else { &*ATT };
    let is_usual = |name: &&str| INTEL.contains_key(*name) || name.ends_with('q');
    names.keys().map(String::as_str).filter(is_usual)
}
