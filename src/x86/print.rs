//! The readable form of x86: Intel syntax, with names for virtual registers and slots.

use std::fmt::{Display, Formatter, Result};

use super::{
    Address, Area, Arg, BinaryOp, Callee, FloatOp, Frame, Function, Inst, InstKind, LockedOp,
    Operand, Param, Place, Reach, Reg, RegSet, Shape, ShiftOp, Size, Slot, UnaryOp, packed,
};
use sic_core::framework::{Printer, commas};

impl Function {
    /// Writes its text, and returns the line of each block's label. Each instruction takes a line.
    pub(super) fn list(&self, out: &mut Printer) -> Vec<usize> {
        let export = if self.exported { "export " } else { "" };
        let result = self.result.map(|size| format!(": {}", Carried(size, &self.result_shape)));
        let (params, more) = (commas(&self.params), ellipsis(self.variadic));
        let result = result.unwrap_or_default();
        out.line_from(
            self.pos,
            format_args!("{export}fn {}({params}{more}){result} {{", self.symbol),
        );
        if self.frame != Frame::default() {
            out.indented(|out| out.line(format_args!("frame: {}", self.frame)));
        }
        let mut labels = Vec::new();
        for block in &self.blocks {
            labels.push(out.next_line());
            match block.align {
                Some(align) => out.line(format_args!("{}: align {align}", block.label)),
                None => out.line(format_args!("{}:", block.label)),
            }
            out.indented(|out| block.insts.iter().for_each(|inst| out.line_from(inst.pos, inst)));
        }
        out.line("}");
        labels
    }
}

impl InstKind {
    /// Its name in assembly, in two parts: the stem, and a condition, a kind of float or nothing.
    pub fn mnemonic(&self) -> [&'static str; 2] {
        use InstKind::*;
        let stem = match self {
            Set { cond, .. } => return ["set", cond.suffix()],
            Cmov { cond, .. } => return ["cmov", cond.suffix()],
            Jcc { cond, .. } => return ["j", cond.suffix()],
            // Moving the whole register avoids a false dependency on its old contents.
            Mov { size, dest: Operand::Reg(_), src: Operand::Reg(_) } if size.is_float() => {
                "movaps"
            }
            Mov { size: Size::Oword, .. } => "movups",
            Packed { op, .. } => return packed::mnemonic(*op),
            Mov { size, .. } => return ["mov", scalar(*size)],
            Float { op: FloatOp::And, .. } => "andps",
            Float { op: FloatOp::Xor, .. } => "xorps",
            Float { op: FloatOp::Add, size, .. } => return ["add", scalar(*size)],
            Float { op: FloatOp::Sub, size, .. } => return ["sub", scalar(*size)],
            Float { op: FloatOp::Mul, size, .. } => return ["mul", scalar(*size)],
            Float { op: FloatOp::Div, size, .. } => return ["div", scalar(*size)],
            Float { op: FloatOp::Min, size, .. } => return ["min", scalar(*size)],
            Float { op: FloatOp::Max, size, .. } => return ["max", scalar(*size)],
            Sqrt { size, .. } => return ["sqrt", scalar(*size)],
            Cmp { size, .. } if size.is_float() => return ["ucomi", scalar(*size)],
            Convert { from: Size::Single, size: Size::Double, .. } => "cvtss2sd",
            Convert { from: Size::Double, size: Size::Single, .. } => "cvtsd2ss",
            Convert { from: Size::Single, .. } => "cvttss2si",
            Convert { from: Size::Double, .. } => "cvttsd2si",
            Convert { size, .. } => return ["cvtsi2", scalar(*size)],
            Bitcast { size: Size::Dword | Size::Single, .. } => "movd",
            Bitcast { .. } => "movq",
            X87 { op, .. } => op.spelling(),
            CopyBytes {} => "rep movsb",
            FillBytes {} => "rep stosb",
            Locked { op: LockedOp::Exchange, .. } => "xchg",
            Locked { op: LockedOp::ExchangeAdd, .. } => "lock xadd",
            Locked { op: LockedOp::CompareExchange, .. } => "lock cmpxchg",
            UmulWide { .. } => "mul",
            Udiv { .. } => "div",
            WithCarry { adds: true, .. } => "adc",
            WithCarry { adds: false, .. } => "sbb",
            ScanBits { highest: true, .. } => "bsr",
            ScanBits { highest: false, .. } => "tzcnt",
            SwapBytes { .. } => "bswap",
            TestBit { .. } => "bt",
            JumpTable { .. } => "jump-table",
            VaStart { .. } => "va-start",
            VaArg { .. } => "va-arg",
            Extend { signed: true, from: Size::Dword, .. } => "movsxd",
            Extend { signed: true, .. } => "movsx",
            Extend { signed: false, .. } => "movzx",
            Lea { .. } => "lea",
            Unary { op: UnaryOp::Neg, .. } => "neg",
            Unary { op: UnaryOp::Not, .. } => "not",
            Unary { op: UnaryOp::Inc, .. } => "inc",
            Unary { op: UnaryOp::Dec, .. } => "dec",
            Binary { op: BinaryOp::Add, .. } => "add",
            Binary { op: BinaryOp::Sub, .. } => "sub",
            Binary { op: BinaryOp::And, .. } => "and",
            Binary { op: BinaryOp::Or, .. } => "or",
            Binary { op: BinaryOp::Xor, .. } => "xor",
            Binary { op: BinaryOp::Imul, .. } | MulImm { .. } | MulWide { .. } => "imul",
            Shift { op: ShiftOp::Shl, .. } => "shl",
            Shift { op: ShiftOp::Shr, .. } => "shr",
            Shift { op: ShiftOp::Sar, .. } => "sar",
            Shift { op: ShiftOp::Rol, .. } => "rol",
            SpreadSign { size: Size::Qword } => "cqo",
            SpreadSign { .. } => "cdq",
            Idiv { .. } => "idiv",
            Cmp { .. } => "cmp",
            Test { .. } => "test",
            Push { .. } => "push",
            Pop { .. } => "pop",
            Probe { .. } => "probe",
            ProbeLoop { .. } => "probe-loop",
            Jmp { .. } | TailJump { .. } => "jmp",
            Trap {} => "ud2",
            Invoke(_) => "invoke",
            TailInvoke(_) => "tail-invoke",
            Return { .. } => "return",
            Call { .. } => "call",
            Ret { .. } => "ret",
        };
        [stem, ""]
    }
}

/// The suffix of an instruction that works on one float.
fn scalar(size: Size) -> &'static str {
    match size {
        Size::Single => "ss",
        Size::Double => "sd",
        _ => "",
    }
}

fn ellipsis(variadic: bool) -> &'static str {
    if variadic { ", ..." } else { "" }
}

/// What an argument or result is: an aggregate, or else a value of its size.
struct Carried<'a>(Size, &'a Option<Shape>);

impl Display for Carried<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self.1 {
            Some(shape) => shape.fmt(f),
            None => self.0.fmt(f),
        }
    }
}

impl Reach {
    /// What assembly calls it.
    pub fn keyword(self) -> &'static str {
        match self {
            Reach::Short => "short",
            Reach::Near => "near",
        }
    }
}

impl Display for Inst {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let [stem, suffix] = self.kind.mnemonic();
        write!(f, "{stem}{suffix}")?;
        match &self.kind {
            InstKind::Jmp { target, reach } | InstKind::Jcc { target, reach, .. } => match reach {
                Some(reach) => write!(f, " {} {target}", reach.keyword()),
                None => write!(f, " {target}"),
            },
            InstKind::Invoke(invocation) | InstKind::TailInvoke(invocation) => {
                let (args, more) = (commas(&invocation.args), ellipsis(invocation.variadic));
                write!(f, " {}({args}{more})", invocation.callee)?;
                invocation.result.iter().try_for_each(|result| write!(f, " -> {result}"))
            }
            InstKind::Call { callee, reads } | InstKind::TailJump { callee, reads } => {
                write!(f, " {callee} {reads}")
            }
            InstKind::Return { result: Some(result) } => write!(f, " {result}"),
            InstKind::VaArg { list, result } => write!(f, " {list} -> {result}"),
            InstKind::JumpTable { index, targets } => write!(f, " {index} [{}]", commas(targets)),
            InstKind::Probe { bytes } | InstKind::ProbeLoop { bytes } => write!(f, " {bytes}"),
            InstKind::X87 { memory: Some(memory), .. } => write!(f, " {memory}"),
            InstKind::Ret { reads } => write!(f, " {reads}"),
            InstKind::MulImm { factor, .. } => write!(f, "{}, {factor}", operands(&self.kind)),
            _ => f.write_str(&operands(&self.kind)),
        }
    }
}

/// The operands, with a size wherever a register's name or the operand before does not tell it.
fn operands(kind: &InstKind) -> String {
    let mut text = String::new();
    let mut known = None;
    kind.operands(|operand, _, size| {
        text += if known.is_none() { " " } else { ", " };
        text += &match operand {
            Operand::Reg(reg) => reg.name(size).to_owned(),
            Operand::Imm(bits) if size.is_float() => float_text(*bits, size),
            _ if known == Some(size) || (known.is_some() && operand.is_imm()) => {
                operand.to_string()
            }
            _ => format!("{size} {operand}"),
        };
        known = Some(size);
    });
    text
}

/// The float with these bits as a number, or the vector that has them in each half.
pub fn float_text(bits: i64, size: Size) -> String {
    match size {
        Size::Single => format!("{:?}", f32::from_bits(bits as u32)),
        Size::Oword => format!("twice {bits:#x}"),
        _ => format!("{:?}", f64::from_bits(bits as u64)),
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Operand::Reg(reg) => reg.fmt(f),
            Operand::Var(var) => var.fmt(f),
            Operand::Slot(slot) => slot.fmt(f),
            Operand::Imm(value) => value.fmt(f),
            Operand::Mem(address) => address.fmt(f),
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter) -> Result {
        Operand::from(*self).fmt(f)
    }
}

impl Display for Slot {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}[{}]", self.area, self.offset)
    }
}

impl Display for Area {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(match self {
            Area::Local => "local",
            Area::Incoming => "incoming",
            Area::Outgoing => "outgoing",
            Area::Dynamic => "dynamic",
        })
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let index = self.index.map(|index| match self.scale {
            Size::Byte => index.to_string(),
            scale => format!("{index}*{}", scale.bytes()),
        });
        let symbol = self.symbol.map(|symbol| format!("rel {symbol}"));
        let area = self.area.map(|area| area.to_string());
        let terms = [symbol, area, self.base.map(|base| base.to_string()), index];
        write!(f, "[{}", terms.into_iter().flatten().collect::<Vec<_>>().join("+"))?;
        if self.offset != 0 {
            write!(f, "{:+}", self.offset)?;
        }
        f.write_str("]")
    }
}

impl Display for Frame {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Frame {
            frame_pointer,
            is_dynamic,
            saved,
            locals,
            aligns_locals,
            padding,
            outgoing,
            ..
        } = self;
        let pointer = if *frame_pointer { "frame pointer, " } else { "" };
        let dynamic = if *is_dynamic { "dynamic, " } else { "" };
        let aligned = if *aligns_locals { " aligned" } else { "" };
        write!(f, "{pointer}{dynamic}saved {saved}, locals {locals}{aligned}, ")?;
        write!(f, "padding {padding}, outgoing {outgoing}")
    }
}

impl Display for Callee {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Callee::Direct { symbol } => symbol.fmt(f),
            Callee::Indirect { address } => write!(f, "*{address}"),
        }
    }
}

impl Display for Arg {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{} ", Carried(self.size, &self.shape))?;
        match self.value {
            Operand::Imm(bits) if self.size.is_float() => f.write_str(&float_text(bits, self.size)),
            Operand::Reg(reg) => f.write_str(reg.name(self.size)),
            ref value => value.fmt(f),
        }
    }
}

impl Display for Param {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{} {}", Carried(self.size, &self.shape), self.var)
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(self.keyword())
    }
}

impl Display for Reg {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(self.name(Size::Qword))
    }
}

impl Display for RegSet {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{{{}}}", commas(self.iter()))
    }
}
