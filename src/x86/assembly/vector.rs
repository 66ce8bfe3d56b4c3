//! The instructions of SSE2 that both syntaxes have: the scalar ones, and those that sic uses on vectors.

use super::assembler::Assembler;
use super::forms::{Argument, Form, limit, require};
use super::mnemonic::Mnemonic;
use super::{Problem, Reading};
use crate::Size::{self, Double, Dword, Oword, Qword, Single};
use crate::machine::{Action, Op};
use crate::{Class, FloatOp, LaneOp, PackedOp, packed};
use sic_tac::MemoryType;

/// Each name, with what it does and the size of its result, where the name tells that.
pub(super) fn mnemonics() -> Vec<(String, Action, Option<Size>)> {
    let mut all = Vec::new();
    for (suffix, size, other) in [("ss", Single, Double), ("sd", Double, Single)] {
        let stems = [
            ("mov", Action::Mov),
            ("add", Action::Float(FloatOp::Add)),
            ("sub", Action::Float(FloatOp::Sub)),
            ("mul", Action::Float(FloatOp::Mul)),
            ("div", Action::Float(FloatOp::Div)),
            ("min", Action::Float(FloatOp::Min)),
            ("max", Action::Float(FloatOp::Max)),
            ("sqrt", Action::Sqrt),
            ("ucomi", Action::CompareFloats),
            ("comi", Action::CompareFloats),
            ("cvtsi2", Action::Convert { from: Dword }),
            (if size == Single { "cvtsd2" } else { "cvtss2" }, Action::Convert { from: other }),
        ];
        all.extend(stems.map(|(stem, action)| (format!("{stem}{suffix}"), action, Some(size))));
        all.push((format!("cvtt{suffix}2si"), Action::Convert { from: size }, None));
    }
    all.extend(PackedOp::all().map(|op| (packed::mnemonic(op).concat(), Action::Packed(op), None)));
    let on_bits = |op: LaneOp| Action::Packed(op.on(MemoryType::I64));
    let others = [
        ("movd", Action::Mov, Some(Dword)),
        ("movq", Action::Mov, Some(Qword)),
        ("movaps movapd movdqa", Action::MoveVector { aligned: true }, None),
        ("movups movupd movdqu", Action::MoveVector { aligned: false }, None),
        ("andps andpd", on_bits(LaneOp::And), None),
        ("xorps xorpd", on_bits(LaneOp::Xor), None),
    ];
    for (names, action, size) in others {
        all.extend(names.split(' ').map(|name| (name.to_owned(), action, size)));
    }
    all
}

impl Argument {
    pub fn is_vector(&self) -> bool {
        matches!(self.form, Form::Register(reg) if reg.class() == Class::Vector)
    }

    /// Checks that it can hold a value of `size`: it is memory, or a register of the right kind.
    fn holds(&self, size: Size) -> Reading {
        match self.form {
            Form::Constant(_) => Err(Problem::wrong("this takes no constant")),
            Form::Memory(_) => {
                limit(self.size.is_none_or(|it| it == size.integer()), "the sizes do not match")
            }
            _ if size.is_float() => require(self.is_vector(), "this takes a vector register"),
            _ => limit(self.size == Some(size), "this register does not fit"),
        }
    }
}

impl Assembler<'_> {
    pub(super) fn vector_form(&self, mnemonic: Mnemonic, arguments: &[Argument]) -> Reading<Op> {
        let [dest, source] = arguments else {
            return Err(Problem::doubtful("the machine has this only with two operands"));
        };
        let moves = matches!(mnemonic.action, Action::Mov | Action::MoveVector { .. });
        let is_store = moves && dest.is_memory() && source.is_vector();
        require(dest.is_register() || is_store, "this can only write to a register")?;
        let integer = |argument: &Argument| {
            let size = argument.size.filter(|size| matches!(size, Dword | Qword));
            size.ok_or_else(|| Problem::doubtful("this takes an integer of 4 or 8 bytes"))
        };
        let (mut action, mut size, from) = match (mnemonic.action, mnemonic.size) {
            (Action::Convert { from: Dword }, Some(size)) => {
                let from = integer(source)?;
                (Action::Convert { from }, size, from)
            }
            (action @ Action::Convert { from }, size) => {
                (action, size.map_or_else(|| integer(dest), Ok)?, from)
            }
            (Action::Mov, Some(size)) if !size.is_float() => {
                limit(dest.is_vector() != source.is_vector(), "this needs one vector register")?;
                let float = if size == Dword { Single } else { Double };
                let (size, from) = if dest.is_vector() { (float, size) } else { (size, float) };
                (Action::Mov, size, from)
            }
            (action, Some(size)) => (action, size, size),
            (action, None) => (action, Oword, Oword),
        };
        dest.holds(size)?;
        source.holds(from)?;
        // Only a move from another vector register keeps what lies above the float.
        if action == Action::Mov && dest.is_vector() && !source.is_vector() {
            (action, size) = (Action::MoveClearing { from }, Double);
        }
        let size = size.min(Double);
        Ok(Op::new(action, size, self.location(dest, size)?, self.location(source, from)?))
    }
}
