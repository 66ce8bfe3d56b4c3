//! Every form of instruction that `x86-final` allows, on operands that are encoded differently.

use sic::framework::{Module, Pos, Supply, Symbol};
use sic::lang::tac::{Datum, Extern, Globals, Item};
use sic::lang::x86::InstKind::{
    Bitcast, Call, Cmov, Cmp, Convert, CopyBytes, Extend, FillBytes, Float, Idiv, Jcc, Jmp,
    JumpTable, Lea, Mov, MulImm, MulWide, Packed, Pop, ProbeLoop, Push, Ret, Set, Shift,
    SpreadSign, Sqrt, TailJump, Test, Trap, Udiv, UmulWide, Unary,
};
use sic::lang::x86::Reg::{R8, R9, R12, R13, Rax, Rbp, Rcx, Rdx, Rsi, Rsp, Xmm1, Xmm2, Xmm9};
use sic::lang::x86::Size::{Byte, Double, Dword, Oword, Qword, Single, Word};
use sic::lang::x86::{
    Abi, Address, Area, BinaryOp, Block, Callee, Class, Cond, Final, FloatOp, Frame, Function,
    InstKind, Label, Operand, Place, Reach, Reg, RegSet, ShiftOp, Size, Slot, UnaryOp, X87Op,
};

const INTEGERS: [Size; 4] = [Byte, Word, Dword, Qword];
const WIDE: [Size; 2] = [Dword, Qword];
const FLOATS: [Size; 2] = [Single, Double];

fn registers(size: Size) -> Vec<Operand> {
    let regs: &[Reg] = if size.is_float() { &[Xmm1, Xmm9] } else { &[Rax, Rcx, Rsi, R9] };
    regs.iter().map(|&reg| reg.into()).collect()
}

fn memory() -> Vec<Operand> {
    let slot = Slot { area: Area::Incoming, offset: 8, var: None };
    vec![Operand::Slot(slot), Address::at(R13, 0).into(), Address::of("data".into()).plus(4).into()]
}

fn places(size: Size) -> Vec<Operand> {
    [registers(size), memory()].concat()
}

fn immediates(size: Size) -> Vec<Operand> {
    let values = [0, 1, -1, 127, 128, -128, -129, 0x7fff_ffff, -0x8000_0000];
    values.into_iter().filter(|&value| size.holds(value)).map(Operand::Imm).collect()
}

/// What may be read where memory may. A float's immediate lies there.
fn sources(size: Size) -> Vec<Operand> {
    [places(size), if size.is_float() { immediates(size) } else { Vec::new() }].concat()
}

fn pairs(lefts: Vec<Operand>, rights: Vec<Operand>) -> Vec<(Operand, Operand)> {
    let with = |left: Operand| rights.iter().map(move |right| (left.clone(), right.clone()));
    let all = lefts.into_iter().flat_map(with);
    all.filter(|(left, right)| !(left.is_in_memory() && right.is_in_memory())).collect()
}

fn addresses() -> Vec<Address> {
    let general = || Class::General.registers().iter().map(|reg| Some(Place::Reg(reg)));
    let mut addresses = vec![Address::of("outside".into()), Address::of("outside".into()).plus(8)];
    addresses.extend([Address::of("f0".into()), Address::in_frame(Area::Incoming, 200)]);
    for base in general().chain([None]) {
        for offset in [0, 1, -128, 127, 128, i32::MIN] {
            addresses.extend(base.map(|base| Address::at(base, offset)));
        }
        for index in general().filter(|&index| index != Some(Rsp.into())) {
            for (scale, offset) in INTEGERS.into_iter().flat_map(|it| [(it, 0), (it, -8)]) {
                addresses.push(Address { base, index, scale, offset, ..Address::default() });
            }
        }
    }
    addresses
}

fn on_integers(size: Size, kinds: &mut Vec<InstKind>) {
    for (dest, src) in pairs(places(size), [places(size), immediates(size)].concat()) {
        for op in [BinaryOp::Add, BinaryOp::Sub, BinaryOp::And, BinaryOp::Or, BinaryOp::Xor] {
            kinds.push(InstKind::binary(op, size, dest.clone(), src.clone()));
        }
        kinds.push(Cmp { size, left: dest.clone(), right: src.clone() });
        kinds.push(Test { size, left: dest.clone(), right: src.clone() });
        kinds.push(Mov { size, dest, src });
    }
    for (dest, count) in pairs(places(size), vec![Operand::Imm(1), Operand::Imm(7), Rcx.into()]) {
        for op in [ShiftOp::Shl, ShiftOp::Shr, ShiftOp::Sar, ShiftOp::Rol] {
            kinds.push(Shift { op, size, dest: dest.clone(), count: count.clone() });
        }
    }
    for op in [UnaryOp::Neg, UnaryOp::Not, UnaryOp::Inc, UnaryOp::Dec] {
        kinds.extend(places(size).into_iter().map(|dest| Unary { op, size, dest }));
    }
    for from in INTEGERS.into_iter().filter(|&from| from < size) {
        for (dest, src) in pairs(registers(size), places(from)) {
            let extend =
                |signed| Extend { signed, from, size, dest: dest.clone(), src: src.clone() };
            kinds.extend([true, false].map(extend));
        }
    }
    kinds.extend(Class::General.registers().iter().map(|reg| InstKind::mov(size, reg, Rdx)));
}

fn on_wide_integers(size: Size, kinds: &mut Vec<InstKind>) {
    for (dest, src) in pairs(registers(size), [places(size), immediates(size)].concat()) {
        kinds.push(InstKind::binary(BinaryOp::Imul, size, dest, src));
    }
    for (dest, src) in pairs(registers(size), places(size)) {
        for flag in [false, true] {
            let (dest, src) = (dest.clone(), src.clone());
            kinds.push(InstKind::ScanBits { highest: flag, size, dest, src });
        }
        let times = |factor| MulImm { size, dest: dest.clone(), src: src.clone(), factor };
        kinds.extend([-128, 127, 128].map(times));
        kinds.extend(Cond::ALL.map(|cond| Cmov {
            cond,
            size,
            dest: dest.clone(),
            src: src.clone(),
        }));
    }
    for src in places(size) {
        kinds.extend([MulWide { size, src: src.clone() }, UmulWide { size, src: src.clone() }]);
        kinds.extend([Idiv { size, src: src.clone() }, Udiv { size, src }]);
    }
    kinds.extend(addresses().into_iter().map(|it| Lea { size, dest: R8.into(), src: it.into() }));
    for (dest, src) in pairs(places(size), [places(size), immediates(size)].concat()) {
        let with = |adds| InstKind::WithCarry { adds, size, dest: dest.clone(), src: src.clone() };
        kinds.extend([true, false].map(with));
    }
    for (bits, position) in pairs(registers(size), registers(size)) {
        kinds.push(InstKind::TestBit { size, bits, position });
    }
    kinds.extend(registers(size).into_iter().map(|dest| InstKind::SwapBytes { size, dest }));
    kinds.push(SpreadSign { size });
}

fn on_floats(size: Size, kinds: &mut Vec<InstKind>) {
    use FloatOp::*;
    for (dest, src) in pairs(registers(size), sources(size)) {
        let is_for_bits = src.is_imm() || src == dest;
        let on_bits = [And, Xor].into_iter().filter(|_| is_for_bits);
        for op in [Add, Sub, Mul, Div, Min, Max].into_iter().chain(on_bits) {
            kinds.push(Float { op, size, dest: dest.clone(), src: src.clone() });
        }
        kinds.push(Sqrt { size, dest: dest.clone(), src: src.clone() });
        kinds.push(Cmp { size, left: dest.clone(), right: src.clone() });
        kinds.push(Mov { size, dest, src });
    }
    let stores = pairs(memory(), registers(size));
    kinds.extend(stores.into_iter().map(|(dest, src)| Mov { size, dest, src }));
    for other in [Dword, Qword, Single, Double].into_iter().filter(|&other| other != size) {
        for (from, size) in [(size, other), (other, size)] {
            for (dest, src) in pairs(registers(size), sources(from)) {
                if from.integer() == size.integer() && matches!(src, Operand::Reg(_)) {
                    kinds.push(Bitcast { from, size, dest: dest.clone(), src: src.clone() });
                }
                kinds.push(Convert { from, size, dest, src });
            }
        }
    }
    kinds.extend(Class::Vector.registers().iter().map(|reg| InstKind::mov(size, reg, Xmm2)));
}

fn on_vectors(kinds: &mut Vec<InstKind>) {
    for (dest, src) in pairs(registers(Oword), sources(Oword)) {
        let ops = sic::lang::tac::PackedOp::all()
            .filter(|_| !matches!(src, Operand::Mem(_) | Operand::Imm(2..)));
        kinds.extend(ops.map(|op| Packed { op, dest: dest.clone(), src: src.clone() }));
        kinds.push(Mov { size: Oword, dest, src });
    }
    let stores = pairs(memory(), registers(Oword));
    kinds.extend(stores.into_iter().map(|(dest, src)| Mov { size: Oword, dest, src }));
    for (from, size) in [(Qword, Oword), (Oword, Qword)] {
        let moves = pairs(registers(size), registers(from));
        kinds.extend(moves.into_iter().map(|(dest, src)| Bitcast { from, size, dest, src }));
    }
}

fn on_x87(kinds: &mut Vec<InstKind>) {
    let addresses = [Address::at(Rsp, 200), Address::at(R13, 0), Address::of("data".into())];
    for op in X87Op::ALL {
        match op.has_memory() {
            true => kinds.extend(addresses.map(|address| op.at(address))),
            false => kinds.push(op.alone()),
        }
    }
}

fn on_control(kinds: &mut Vec<InstKind>) {
    let (target, reads) = (labels().0[1], RegSet::EMPTY);
    for reach in [Some(Reach::Short), Some(Reach::Near)] {
        kinds.push(Jmp { target, reach });
        kinds.extend(Cond::ALL.map(|cond| Jcc { cond, target, reach }));
    }
    let direct = ["f0", "outside"].map(|name| Callee::Direct { symbol: name.into() });
    let indirect = places(Qword).into_iter().map(|address| Callee::Indirect { address });
    for callee in indirect.chain(direct) {
        kinds.extend([Call { callee: callee.clone(), reads }, TailJump { callee, reads }]);
    }
    let targets = vec![target; 3];
    kinds
        .extend([Rax, Rbp, R12].map(|it| JumpTable { index: it.into(), targets: targets.clone() }));
    kinds.extend([Ret { reads }, Trap {}]);
}

pub fn all() -> Vec<InstKind> {
    let mut kinds = vec![CopyBytes {}, FillBytes {}, ProbeLoop { bytes: 1 << 20 }];
    INTEGERS.into_iter().for_each(|size| on_integers(size, &mut kinds));
    WIDE.into_iter().for_each(|size| on_wide_integers(size, &mut kinds));
    FLOATS.into_iter().for_each(|size| on_floats(size, &mut kinds));
    on_vectors(&mut kinds);
    on_control(&mut kinds);
    on_x87(&mut kinds);

    let wide = [0x8000_0000, 0xffff_ffff, 1 << 32, -0x8000_0001, i64::MIN].map(Operand::Imm);
    let moves = pairs(registers(Qword), wide.into());
    kinds.extend(moves.into_iter().map(|(dest, src)| InstKind::mov(Qword, dest, src)));
    for dest in places(Qword) {
        kinds.extend(Cond::ALL.map(|cond| Set { cond, dest: dest.clone() }));
        kinds.extend([Push { src: dest.clone() }, Pop { dest }]);
    }
    kinds.extend(immediates(Qword).into_iter().map(|src| Push { src }));
    kinds
}

fn labels() -> ([Label; 2], Supply<Label>) {
    let mut supply = Supply::default();
    (["first", "last"].map(|text| supply.fresh(text.into())), supply)
}

/// A function for each instruction, with an empty block after it. Some of those are aligned.
pub fn module(kinds: &[InstKind]) -> Module<Final> {
    let function = |(number, kind): (usize, &InstKind)| {
        let (symbol, ([first, last], labels)) = (Symbol::new(&format!("f{number}")), labels());
        let align = (number % 50 == 0).then_some(64);
        let last = Block { label: last, align, insts: Vec::new() };
        Final(Function {
            symbol,
            name: symbol,
            exported: number % 2 == 0,
            abi: Abi::default(),
            params: Vec::new(),
            result: None,
            result_shape: None,
            variadic: false,
            frame: Frame::default(),
            blocks: vec![Block::of(first, [kind.clone()], Pos::NONE), last],
            vars: Supply::default(),
            labels,
            pos: Pos::NONE,
        })
    };
    let items = ["outside", "f1", "data"].map(|it| Item::Address { symbol: it.into(), offset: -3 });
    let globals = Globals {
        externs: vec![Extern::unchecked("outside".into())],
        data: vec![Datum::private("data".into(), true, items.into())],
        ..Globals::default()
    };
    Module { globals, functions: kinds.iter().enumerate().map(function).collect() }
}
