//! The instructions that the assembler and the processor know: those of sic's back end and of its
//! runtime, and their near relatives.
//!
//! Each line has the mnemonic with its synonyms, the meaning, the size, the bytes and the operands.
//! Among those, `r` is a register, `m` memory, `x` a vector register, `a` a part of rax, `+r` a
//! register in the opcode, `i` an immediate and `rel` the target of a jump.

use super::Table;
use crate::Size::{self, Byte, Double, Dword, Oword, Qword, Single, Word};
use crate::machine::{Action, Condition, IntegerOp, SseOp};
use crate::{BinaryOp, FloatOp, LaneOp, PackedOp, RegSet, ShiftOp, UnaryOp, X87Op, packed};
use sic_tac::MemoryType;

const ALL: &[Size] = &[Byte, Word, Dword, Qword];
const WIDE: &[Size] = &[Word, Dword, Qword];
const LONG: &[Size] = &[Dword, Qword];

/// The conditions in the order of their numbers, each with its synonyms.
const CONDITIONS: [&str; 16] = [
    "o", "no", "b c nae", "ae nb nc", "e z", "ne nz", "be na", "a nbe", "s", "ns", "p pe", "np po",
    "l nge", "ge nl", "le ng", "g nle",
];

/// The opcodes of the operators on vectors of integers, after `66 0f`.
const ON_LANES: &str = "paddb fc paddw fd paddd fe paddq d4 psubb f8 psubw f9 psubd fa psubq fb \
    pmullw d5 pminub da pminsw ea pmaxub de pmaxsw ee pcmpeqb 74 pcmpeqw 75 pcmpeqd 76 pcmpgtb 64 \
    pcmpgtw 65 pcmpgtd 66 pand db pandn df por eb pxor ef psllw f1 pslld f2 psllq f3 psrlw d1 \
    psrld d2 psrlq d3 psraw e1 psrad e2 pmuludq f4 pmaddwd f5 punpcklqdq 6c punpckhqdq 6d";

pub(super) fn all() -> Table {
    let mut table = Table::default();
    table.moves();
    table.arithmetic();
    table.bits();
    table.control();
    table.floats();
    table.vectors();
    table.x87();
    table
}

impl Table {
    fn moves(&mut self) {
        self.sized("mov", Action::Mov, ALL, "89", "rm r");
        self.sized("mov", Action::Mov, ALL, "8b", "r rm");
        self.exact("mov", Action::Mov, Byte, "b0", "+r i");
        self.sized("mov", Action::Mov, &[Word, Dword], "b8", "+r i");
        self.sized("mov", Action::Mov, ALL, "c7 /0", "rm i");
        self.sized("mov", Action::Mov, &[Qword], "b8", "+r i64");
        for (name, signed, bytes, words) in
            [("movzx", false, "0f b6", "0f b7"), ("movsx", true, "0f be", "0f bf")]
        {
            self.sized(name, Action::Extend { signed, from: Byte }, WIDE, bytes, "r rm8");
            self.sized(name, Action::Extend { signed, from: Word }, LONG, words, "r rm16");
        }
        let extend = |from| Action::Extend { signed: true, from };
        self.sized("movsxd|movsx", extend(Dword), &[Qword], "63", "r rm32");
        for (widen, spread, from, size) in [
            ("cbw", "cwd", Byte, Word),
            ("cwde", "cdq", Word, Dword),
            ("cdqe", "cqo", Dword, Qword),
        ] {
            self.sized(widen, extend(from), &[size], "98", "");
            self.sized(spread, Action::SpreadSign, &[size], "99", "");
        }
        self.sized("lea", Action::Lea, WIDE, "8d", "r m");
        self.exact("nop", Action::Nop, Dword, "90", "");
        self.sized("xchg", Action::Exchange, ALL, "87", "r rm");
        self.sized("xchg", Action::Exchange, ALL, "87", "rm r");
        self.sized("xadd", Action::Integer(IntegerOp::ExchangeAdd), ALL, "0f c1", "rm r");
        self.sized("cmpxchg", Action::Integer(IntegerOp::CompareExchange), ALL, "0f b1", "rm r");
        for (code, operand) in [("50", "+r"), ("ff /6", "rm"), ("6a", "i8"), ("68", "i")] {
            self.exact("push", Action::Push, Qword, code, operand);
        }
        self.exact("pop", Action::Pop, Qword, "58", "+r");
        self.exact("pop", Action::Pop, Qword, "8f /0", "rm");
        self.exact("leave", Action::Leave, Qword, "c9", "");
        for (stem, copies, code) in [("movs", true, "a5"), ("stos", false, "ab")] {
            for (letter, size) in [('b', Byte), ('d', Dword), ('q', Qword)] {
                let (name, elements) =
                    (format!("{stem}{letter}"), |repeats| Action::Elements { copies, repeats });
                self.sized(&name, elements(false), &[size], code, "");
                self.sized(
                    &format!("rep {name}"),
                    elements(true),
                    &[size],
                    &format!("f3 {code}"),
                    "",
                );
            }
        }
    }

    fn arithmetic(&mut self) {
        let with_carry = |adds| Action::Integer(IntegerOp::WithCarry { adds });
        let family = [
            ("add", Action::Binary(BinaryOp::Add)),
            ("or", Action::Binary(BinaryOp::Or)),
            ("adc", with_carry(true)),
            ("sbb", with_carry(false)),
            ("and", Action::Binary(BinaryOp::And)),
            ("sub", Action::Binary(BinaryOp::Sub)),
            ("xor", Action::Binary(BinaryOp::Xor)),
            ("cmp", Action::Cmp),
        ];
        for (digit, (name, action)) in family.into_iter().enumerate() {
            let code = |form: usize| format!("{:x}", 8 * digit + form);
            self.sized(name, action, ALL, &code(1), "rm r");
            self.sized(name, action, ALL, &code(3), "r rm");
            self.sized(name, action, WIDE, &format!("83 /{digit}"), "rm i8");
            self.sized(name, action, ALL, &code(5), "a i");
            self.sized(name, action, ALL, &format!("81 /{digit}"), "rm i");
        }
        for (code, operands) in [("85", "rm r"), ("85", "r rm"), ("a9", "a i"), ("f7 /0", "rm i")] {
            self.sized("test", Action::Test, ALL, code, operands);
        }
        let on_one = [
            ("inc", Action::Unary(UnaryOp::Inc), "ff /0"),
            ("dec", Action::Unary(UnaryOp::Dec), "ff /1"),
            ("not", Action::Unary(UnaryOp::Not), "f7 /2"),
            ("neg", Action::Unary(UnaryOp::Neg), "f7 /3"),
            ("mul", Action::MulWide { signed: false }, "f7 /4"),
            ("imul", Action::MulWide { signed: true }, "f7 /5"),
            ("div", Action::Divide { signed: false }, "f7 /6"),
            ("idiv", Action::Divide { signed: true }, "f7 /7"),
        ];
        for (name, action, code) in on_one {
            self.sized(name, action, ALL, code, "rm");
        }
        self.sized("imul", Action::Binary(BinaryOp::Imul), WIDE, "0f af", "r rm");
        self.sized("imul", Action::MulImm(0), WIDE, "6b", "r rm i8");
        self.sized("imul", Action::MulImm(0), WIDE, "69", "r rm i");
    }

    fn bits(&mut self) {
        let shifts = [
            ("rol", Action::Shift(ShiftOp::Rol), 0),
            ("ror", Action::Integer(IntegerOp::RotateRight), 1),
            ("shl|sal", Action::Shift(ShiftOp::Shl), 4),
            ("shr", Action::Shift(ShiftOp::Shr), 5),
            ("sar", Action::Shift(ShiftOp::Sar), 7),
        ];
        for (names, action, digit) in shifts {
            for (code, operands) in [("d1", "rm 1"), ("d3", "rm cl"), ("c1", "rm byte")] {
                self.sized(names, action, ALL, &format!("{code} /{digit}"), operands);
            }
        }
        let tests = [
            ("bt", None, "0f a3", "0f ba /4"),
            ("bts", Some(BinaryOp::Or), "0f ab", "0f ba /5"),
            ("btr", Some(BinaryOp::And), "0f b3", "0f ba /6"),
            ("btc", Some(BinaryOp::Xor), "0f bb", "0f ba /7"),
        ];
        for (name, change, by_register, by_constant) in tests {
            let action = Action::Integer(IntegerOp::TestBit(change));
            self.sized(name, action, WIDE, by_register, "rm r");
            self.sized(name, action, WIDE, by_constant, "rm byte");
        }
        let counts = [
            ("bsf", IntegerOp::LowestBit, "0f bc"),
            ("bsr", IntegerOp::HighestBit, "0f bd"),
            ("tzcnt", IntegerOp::TrailingZeros, "f3 0f bc"),
            ("lzcnt", IntegerOp::LeadingZeros, "f3 0f bd"),
            ("popcnt", IntegerOp::CountOnes, "f3 0f b8"),
        ];
        for (name, count, code) in counts {
            self.sized(name, Action::Integer(count), LONG, code, "r rm");
        }
        self.sized("bswap", Action::Integer(IntegerOp::SwapBytes), LONG, "0f c8", "+r");
    }

    fn control(&mut self) {
        for (number, synonyms) in CONDITIONS.into_iter().enumerate() {
            let suffixes = || synonyms.split(' ');
            let condition = suffixes().find_map(Condition::named).expect("the machine has each");
            let names = |stem| Vec::from_iter(suffixes().map(|it| format!("{stem}{it}"))).join("|");
            let jump = Action::JumpIf(condition);
            self.exact(&names("j"), jump, Qword, &format!("7{number:x}"), "rel8");
            self.exact(&names("j"), jump, Qword, &format!("0f 8{number:x}"), "rel32");
            let (set, cmov) = (Action::Set(condition), Action::Cmov(condition));
            self.exact(&names("set"), set, Byte, &format!("0f 9{number:x} /0"), "rm");
            self.sized(&names("cmov"), cmov, WIDE, &format!("0f 4{number:x}"), "r rm");
        }
        let (call, ret) = (Action::Call(RegSet::ALL), Action::Ret(RegSet::ALL));
        let others = [
            ("jmp", Action::Jump, "eb", "rel8"),
            ("jmp", Action::Jump, "e9", "rel32"),
            ("jmp", Action::Jump, "ff /4", "rm"),
            ("call", call, "e8", "rel32"),
            ("call", call, "ff /2", "rm"),
            ("ret|retn|retq", ret, "c3", ""),
            ("rep ret", ret, "f3 c3", ""),
            ("ud2", Action::Trap, "0f 0b", ""),
            ("syscall", Action::Syscall, "0f 05", ""),
            ("int3", Action::Trap, "cc", ""),
            ("hlt", Action::Trap, "f4", ""),
            ("prefetcht0", Action::Nop, "0f 18 /1", "m"),
        ];
        for (names, action, code, operands) in others {
            self.exact(names, action, Qword, code, operands);
        }
        self.sized("nop", Action::Nop, WIDE, "0f 1f /0", "rm");
    }

    fn floats(&mut self) {
        let operators = [
            ("add", FloatOp::Add, LaneOp::Add, "58"),
            ("mul", FloatOp::Mul, LaneOp::Mul, "59"),
            ("sub", FloatOp::Sub, LaneOp::Sub, "5c"),
            ("min", FloatOp::Min, LaneOp::Min, "5d"),
            ("div", FloatOp::Div, LaneOp::Div, "5e"),
            ("max", FloatOp::Max, LaneOp::Max, "5f"),
        ];
        let kinds = [
            ('s', Single, MemoryType::F32, "f3 0f", "0f", "m32"),
            ('d', Double, MemoryType::F64, "f2 0f", "66 0f", "m64"),
        ];
        for (letter, size, lane, scalar, packed, memory) in kinds {
            let mut add = |name: &str, action, size, start: &str, opcode: &str, operands: &str| {
                let operands = operands.replace('M', memory);
                let name = name.replace('?', &letter.to_string());
                self.exact(&name, action, size, &format!("{start} {opcode}"), &operands);
            };
            add("movs?", Action::Mov, size, scalar, "10", "x xr");
            add("movs?", Action::MoveClearing { from: size }, size, scalar, "10", "x M");
            add("movs?", Action::Mov, size, scalar, "11", "xM x");
            for (stem, one, each, opcode) in operators {
                add(&format!("{stem}s?"), Action::Float(one), size, scalar, opcode, "x xM");
                add(
                    &format!("{stem}p?"),
                    Action::Packed(each.on(lane)),
                    size,
                    packed,
                    opcode,
                    "x xm",
                );
            }
            add("sqrts?", Action::Sqrt, size, scalar, "51", "x xM");
            add("ucomis?", Action::CompareFloats, size, packed, "2e", "x xM");
            add("comis?", Action::CompareFloats, size, packed, "2f", "x xM");
            let compare = |all| Action::Sse(SseOp::Compare { lane: size, all }, 0);
            add("cmps?", compare(false), size, scalar, "c2", "x xM byte");
            add("cmpp?", compare(true), Oword, packed, "c2", "x xm byte");
            let (name, to) =
                if size == Single { ("cvtss2sd", Double) } else { ("cvtsd2ss", Single) };
            add(name, Action::Convert { from: size }, to, scalar, "5a", "x xM");
            add("cvtsi2s?", Action::Convert { from: Dword }, size, scalar, "2a", "x rm32");
            add("cvtsi2s?", Action::Convert { from: Qword }, size, scalar, "w 2a", "x rm64");
            add("cvtts?2si", Action::Convert { from: size }, Dword, scalar, "2c", "r xM");
            add("cvtts?2si", Action::Convert { from: size }, Qword, scalar, "w 2c", "r xM");
            for (name, aligned, load, store) in
                [("movap?", true, "28", "29"), ("movup?", false, "10", "11")]
            {
                add(name, Action::MoveVector { aligned }, Oword, packed, load, "x xm");
                add(name, Action::MoveVector { aligned }, Oword, packed, store, "xm x");
            }
            for (name, op, opcode) in [
                ("andp?", LaneOp::And, "54"),
                ("andnp?", LaneOp::AndNot, "55"),
                ("orp?", LaneOp::Or, "56"),
                ("xorp?", LaneOp::Xor, "57"),
            ] {
                add(name, Action::Packed(op.on(MemoryType::I64)), size, packed, opcode, "x xm");
            }
        }
        self.exact("movq", Action::MoveClearing { from: Double }, Double, "f3 0f 7e", "x xm64");
        self.exact("movq", Action::Mov, Double, "66 0f d6", "m64 x");
        for (name, size) in [("movd", Dword), ("movq", Qword)] {
            self.sized(name, Action::MoveClearing { from: size }, &[size], "66 0f 6e", "x rm");
            self.sized(name, Action::Mov, &[size], "66 0f 7e", "rm x");
        }
    }

    fn x87(&mut self) {
        let forms = [
            ("fld", X87Op::Load, "db /5", "m80"),
            ("fld", X87Op::LoadDouble, "dd /0", "m64"),
            ("fild", X87Op::LoadQword, "df /5", "m64"),
            ("fstp", X87Op::Store, "db /7", "m80"),
            ("fstp", X87Op::StoreSingle, "d9 /3", "m32"),
            ("fstp", X87Op::StoreDouble, "dd /3", "m64"),
            ("fisttp", X87Op::StoreDword, "db /1", "m32"),
            ("fisttp", X87Op::StoreQword, "dd /1", "m64"),
            ("faddp", X87Op::Add, "de =c1", "st1 st0"),
            ("fsubp", X87Op::Sub, "de =e9", "st1 st0"),
            ("fmulp", X87Op::Mul, "de =c9", "st1 st0"),
            ("fdivp", X87Op::Div, "de =f9", "st1 st0"),
            ("fchs", X87Op::Negate, "d9 =e0", ""),
            ("fabs", X87Op::Abs, "d9 =e1", ""),
            ("fucomip", X87Op::Compare, "df =e9", "st0 st1"),
            ("fstp", X87Op::Pop, "dd =d8", "st0"),
        ];
        for (name, op, code, operands) in forms {
            self.exact(name, Action::X87(op), op.size(), code, operands);
        }
    }

    fn vectors(&mut self) {
        for (name, aligned, prefix) in [("movdqa", true, "66"), ("movdqu", false, "f3")] {
            let action = Action::MoveVector { aligned };
            self.exact(name, action, Oword, &format!("{prefix} 0f 6f"), "x xm");
            self.exact(name, action, Oword, &format!("{prefix} 0f 7f"), "xm x");
        }
        for op in PackedOp::all().filter(|op| !op.lane.ty().is_float()) {
            let name = packed::mnemonic(op).concat();
            let opcode = ON_LANES.split(' ').skip_while(|&word| word != name).nth(1);
            let code = format!("66 0f {}", opcode.expect("each operator has an opcode"));
            self.exact(&name, Action::Packed(op), Oword, &code, "x xm");
        }
        let saturate = SseOp::Saturate { lane: Byte, signed: false, adds: false };
        self.exact("psubusb", Action::Sse(saturate, 0), Oword, "66 0f d8", "x xm");
        let shuffle = SseOp::Shuffle { lane: Dword, first: 0 };
        self.exact("pshufd", Action::Sse(shuffle, 0), Oword, "66 0f 70", "x xm byte");
        self.exact("pmovmskb", Action::Sse(SseOp::Signs(Byte), 0), Dword, "66 0f d7", "r xr");
    }
}
