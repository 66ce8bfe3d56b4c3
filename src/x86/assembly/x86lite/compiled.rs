//! The names of the instructions that gcc and clang write, beyond those that sic's NASM has too.

use super::super::mnemonic::{Mnemonic, plain, suffixes};
use super::super::vector;
use crate::Size::{self, Byte, Double, Dword, Oword, Qword, Single, Word};
use crate::machine::{Action, IntegerOp, SseOp};
use crate::{BinaryOp, LaneOp};
use sic_tac::MemoryType;

const ON_INTEGERS: &[(&str, IntegerOp)] = &[
    ("bts", IntegerOp::TestBit(Some(BinaryOp::Or))),
    ("btr", IntegerOp::TestBit(Some(BinaryOp::And))),
    ("btc", IntegerOp::TestBit(Some(BinaryOp::Xor))),
    ("ror", IntegerOp::RotateRight),
    ("shld", IntegerOp::DoubleShift { left: true, count: None }),
    ("shrd", IntegerOp::DoubleShift { left: false, count: None }),
    ("bsf", IntegerOp::LowestBit),
    ("lzcnt", IntegerOp::LeadingZeros),
    ("popcnt", IntegerOp::CountOnes),
];

/// Each has the size of a source that is no vector register.
const ON_VECTORS: &[(&str, SseOp, Size)] = &[
    ("pshufd", SseOp::Shuffle { lane: Dword, first: 0 }, Oword),
    ("pshuflw", SseOp::Shuffle { lane: Word, first: 0 }, Oword),
    ("pshufhw", SseOp::Shuffle { lane: Word, first: 4 }, Oword),
    ("shufps", SseOp::ShuffleBoth(Dword), Oword),
    ("shufpd", SseOp::ShuffleBoth(Qword), Oword),
    ("pslldq", SseOp::ShiftBytes { up: true }, Oword),
    ("psrldq", SseOp::ShiftBytes { up: false }, Oword),
    ("movlps movlpd", SseOp::MoveHalf { from_high: false, to_high: false }, Qword),
    ("movhps movhpd movlhps", SseOp::MoveHalf { from_high: false, to_high: true }, Qword),
    ("movhlps", SseOp::MoveHalf { from_high: true, to_high: false }, Qword),
    ("pextrw", SseOp::ExtractWord, Oword),
    ("pinsrw", SseOp::InsertWord, Word),
    ("pmovmskb", SseOp::Signs(Byte), Oword),
    ("movmskps", SseOp::Signs(Dword), Oword),
    ("movmskpd", SseOp::Signs(Qword), Oword),
    ("packsswb", SseOp::Pack { from: Word, signed: true }, Oword),
    ("packuswb", SseOp::Pack { from: Word, signed: false }, Oword),
    ("packssdw", SseOp::Pack { from: Dword, signed: true }, Oword),
    ("pmulhw", SseOp::MulHigh { signed: true }, Oword),
    ("pmulhuw", SseOp::MulHigh { signed: false }, Oword),
    ("pavgb", SseOp::Average(Byte), Oword),
    ("pavgw", SseOp::Average(Word), Oword),
    ("psadbw", SseOp::SumDistances, Oword),
    ("cvtdq2ps", SseOp::Convert { from: Dword, to: Single }, Oword),
    ("cvtdq2pd", SseOp::Convert { from: Dword, to: Double }, Qword),
    ("cvttps2dq", SseOp::Convert { from: Single, to: Dword }, Oword),
    ("cvttpd2dq", SseOp::Convert { from: Double, to: Dword }, Oword),
    ("cvtps2pd", SseOp::Convert { from: Single, to: Double }, Qword),
    ("cvtpd2ps", SseOp::Convert { from: Double, to: Single }, Oword),
    ("sqrtps", SseOp::Sqrt(Single), Oword),
    ("sqrtpd", SseOp::Sqrt(Double), Oword),
];

/// The comparisons of floats, in the order of their numbers.
const PREDICATES: [&str; 8] = ["eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord"];

/// The names of the instructions on integers.
pub fn integer_mnemonics() -> Vec<(String, Mnemonic)> {
    let sized = |size, action| Mnemonic { size: Some(size), ..plain(action) };
    let mut all = vec![("cwtd".to_owned(), sized(Word, Action::SpreadSign))];
    let idle =
        "endbr64 pause lfence sfence mfence cld prefetcht0 prefetcht1 prefetcht2 prefetchnta";
    all.extend(idle.split(' ').map(|name| (name.to_owned(), plain(Action::Nop))));
    all.extend(["hlt", "int3"].map(|name| (name.to_owned(), plain(Action::Trap))));
    all.extend(ON_INTEGERS.iter().map(|&(name, op)| (name.to_owned(), plain(Action::Integer(op)))));
    for (size, letter) in suffixes() {
        let integers = ON_INTEGERS.iter().map(|&(name, op)| (name, Action::Integer(op)));
        let elements = |copies| Action::Elements { copies, repeats: false };
        let stems = integers.chain([("movs", elements(true)), ("stos", elements(false))]);
        all.extend(stems.map(|(stem, action)| (format!("{stem}{letter}"), sized(size, action))));
    }
    all
}

/// The names of the instructions on vector registers, with the sizes that they tell.
pub fn vector_mnemonics() -> Vec<(String, Mnemonic)> {
    let mut all = vector::mnemonics();
    let mut add = |name: String, op, constant, size| {
        all.push((name, Action::Sse(op, constant), Some(size)));
    };
    for &(names, op, size) in ON_VECTORS {
        names.split(' ').for_each(|name| add(name.to_owned(), op, 0, size));
    }
    for (half, high) in [('l', false), ('h', true)] {
        let on_integers = [("p", "bw", Byte), ("p", "wd", Word), ("p", "dq", Dword)];
        for (start, end, lane) in
            on_integers.into_iter().chain([("", "ps", Dword), ("", "pd", Qword)])
        {
            add(format!("{start}unpck{half}{end}"), SseOp::Interleave { lane, high }, 0, Oword);
        }
    }
    for (stem, signed) in [("adds", true), ("addus", false), ("subs", true), ("subus", false)] {
        for (lane, letter) in suffixes().take(2) {
            let adds = stem.starts_with("add");
            add(format!("p{stem}{letter}"), SseOp::Saturate { lane, signed, adds }, 0, Oword);
        }
    }
    for (kind, lane) in [("ss", Single), ("sd", Double), ("ps", Single), ("pd", Double)] {
        let all = kind.starts_with('p');
        for (number, predicate) in (0..).zip(PREDICATES).chain([(0, "")]) {
            let size = if all { Oword } else { lane };
            add(format!("cmp{predicate}{kind}"), SseOp::Compare { lane, all }, number, size);
        }
    }
    for (stem, op) in [("or", LaneOp::Or), ("andn", LaneOp::AndNot)] {
        let action = Action::Packed(op.on(MemoryType::I64));
        all.extend(["ps", "pd"].map(|kind| (format!("{stem}{kind}"), action, None)));
    }
    let mut named = Vec::new();
    for (name, action, size) in all {
        let mnemonic = Mnemonic { size, is_vector: true, ..plain(action) };
        // A conversion's last letter is the size of its integer.
        if name.starts_with("cvtsi2") || name.ends_with("2si") {
            let sized = |(from, letter)| {
                (format!("{name}{letter}"), Mnemonic { from: Some(from), ..mnemonic })
            };
            named.extend(suffixes().skip(2).map(sized));
        }
        named.push((name, mnemonic));
    }
    named
}
