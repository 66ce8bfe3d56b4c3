//! Decodes the functions of any x86 language for the machine.
//!
//! What an early stage leaves implied is spelt out here in the plainest way: an abstract call moves
//! its arguments into place, and a function with no prologue gets one. So the machine has one kind of
//! call and one kind of frame, and counts what a stage will come to cost.

mod calls;

use super::IntegerOp;
use super::{Action, Location, Op, Pointer, Program, Register, Rules, Text, address_of};
use crate::Reg::{Rbp, Rsp};
use crate::Size::{Byte, Double, Oword, Qword};
use crate::{
    Address, Area, BinaryOp, Callee, Frame, Function, InstKind, Label, Operand, Place, Reg, RegSet,
    Size, Var,
};
use sic_core::framework::{Ending, Span, Table, Violation};
use sic_tac::Globals;
use sic_tac::runtime::{self, Memory};

/// The program that verified functions make, and its memory, which may take `memory_limit` bytes.
pub fn decode<'a>(
    globals: &Globals,
    functions: &[&'a Function],
    memory_limit: usize,
) -> Result<(Program<'a>, Memory), Ending> {
    let defined = functions.iter().map(|function| function.symbol);
    let imported = globals.externs.iter().map(|function| function.symbol);
    let entry = runtime::entry(globals, defined.clone())?;
    let lists = [sic_tac::CONSTRUCTORS, sic_tac::DESTRUCTORS];
    if let Some(symbol) = lists.iter().flat_map(|list| globals.listed_in(list)).next() {
        return Err(Ending::Unsupported(format!("the constructor or destructor `{symbol}`")));
    }
    let memory = Memory::new(defined.chain(imported.clone()), globals, memory_limit)?;

    let is_framed = functions.iter().any(|function| builds_frame(function));
    let rules = if is_framed { Rules::Language } else { Rules::ImpliedFrames };
    let is_abstract = !functions.iter().flat_map(|function| function.insts()).any(|inst| {
        matches!(
            inst.kind,
            InstKind::Call { .. } | InstKind::TailJump { .. } | InstKind::Ret { .. }
        )
    });
    let mut program = Program::new(rules, functions[entry].convention());
    program.is_c = globals.on_c_library;
    program.zero_extends = functions.iter().any(|function| function.frame.zero_extends);
    let aligns = program.is_c || functions.iter().any(|function| function.frame.aligns_locals);
    for function in functions {
        Decoder::new(&mut program, &memory, function, aligns).function(is_abstract)?;
    }
    program.import_all(imported);
    program.entry = program.procedures[entry].entry;
    Ok((program, memory))
}

/// Whether a function does something that only a prologue or an epilogue may. If no function does,
/// the machine supplies whatever frames are needed.
fn builds_frame(function: &Function) -> bool {
    let is_reserved = |place| {
        place == Place::Reg(Rsp) || (place == Place::Reg(Rbp) && function.frame.frame_pointer)
    };
    function.insts().any(|inst| {
        let mut builds = matches!(inst.kind, InstKind::Push { .. } | InstKind::Pop { .. });
        inst.kind.places(|place| builds |= is_reserved(place));
        builds && !function.frame.is_resized_by(&inst.kind)
    })
}

struct Decoder<'d, 'a> {
    program: &'d mut Program<'a>,
    memory: &'d Memory,
    function: &'a Function,
    frame: Frame,
    /// Whether an implied frame is aligned. A C program can see that, and a vector's slot needs it.
    aligns: bool,
    /// Numbers for the virtual registers that are still in use.
    virtuals: Table<Var, Option<u32>>,
    virtual_count: u32,
    /// The position and target of each jump.
    jumps: Vec<(usize, Label)>,
    /// The number and targets of each table.
    tables: Vec<(usize, Vec<Label>)>,
    /// What an abstract function keeps for its `Return` and its `VaStart`.
    result_address: Option<Location>,
    saved_registers: Address,
    text: Text<'a>,
    span: Span,
}

impl<'d, 'a> Decoder<'d, 'a> {
    fn new(
        program: &'d mut Program<'a>,
        memory: &'d Memory,
        function: &'a Function,
        aligns: bool,
    ) -> Self {
        Decoder {
            program,
            memory,
            function,
            frame: function.frame.clone(),
            aligns,
            virtuals: function.vars.table(None),
            virtual_count: 0,
            jumps: Vec::new(),
            tables: Vec::new(),
            result_address: None,
            saved_registers: Address::default(),
            text: Text::Written("the function's start"),
            span: function.pos.into(),
        }
    }

    fn function(mut self, is_abstract: bool) -> Result<(), Violation> {
        let (function, index) = (self.function, self.program.procedures.len());
        self.program.open(function.name, Some(function.into()));
        self.number_vectors();
        if is_abstract {
            self.abstract_entry()?
        } else {
            self.implied_prologue()
        }
        let mut starts = function.labels.table(0);
        for block in &function.blocks {
            starts[block.label] = self.program.end();
            for inst in &block.insts {
                (self.text, self.span) = (Text::Inst(inst), inst.pos.into());
                self.inst(&inst.kind)?;
            }
        }
        self.emit(Op::bare(Action::End));
        for (position, label) in self.jumps {
            self.program.ops[position].first = Location::Constant(address_of(starts[label]) as i64);
        }
        for (id, labels) in self.tables {
            self.program.tables[id] = labels.into_iter().map(|label| starts[label]).collect();
        }
        self.program.procedures[index].virtuals = self.virtual_count as usize;
        Ok(())
    }

    /// Gives two numbers in a row to each virtual register that holds a vector.
    fn number_vectors(&mut self) {
        let function = self.function;
        for inst in function.insts() {
            inst.kind.operands(|operand, _, size| {
                if let (&Operand::Var(var), Oword) = (operand, size)
                    && self.virtuals[var].is_none()
                {
                    self.virtuals[var] = Some(self.virtual_count);
                    self.virtual_count += 2;
                }
            });
        }
    }

    fn implied_prologue(&mut self) {
        if self.program.rules != Rules::ImpliedFrames {
            return;
        }
        let (above, align) = (self.frame.above_locals(), if self.aligns { 16 } else { 1 });
        self.frame.locals += above.next_multiple_of(align) - above;
        let used = 8 + self.frame.depth();
        self.frame.padding += used.next_multiple_of(align.max(8)) - used;
        for (position, reg) in self.frame.pushed().enumerate() {
            self.emit(Op::on(Action::Push, Qword, reg.into()));
            if position == 0 && self.frame.frame_pointer {
                self.emit(Op::new(Action::Mov, Qword, Rbp.into(), Rsp.into()));
            }
        }
        self.move_rsp(BinaryOp::Sub);
        for (reg, place) in self.frame.stored() {
            self.move_vector(Location::Memory(Pointer::slot(Rsp, place.offset.into())), reg.into());
        }
    }

    fn implied_epilogue(&mut self) {
        if self.program.rules == Rules::ImpliedFrames {
            if self.frame.is_dynamic {
                let bottom = Pointer::slot(Rbp, 8 - i64::from(self.frame.depth()));
                self.emit(Op::new(Action::Lea, Qword, Rsp.into(), Location::Memory(bottom)));
            }
            for (reg, place) in self.frame.stored() {
                self.move_vector(
                    reg.into(),
                    Location::Memory(Pointer::slot(Rsp, place.offset.into())),
                );
            }
            self.move_rsp(BinaryOp::Add);
            self.frame
                .pushed()
                .rev()
                .for_each(|reg| self.emit(Op::on(Action::Pop, Qword, reg.into())));
        }
    }

    fn move_vector(&mut self, dest: Location, src: Location) {
        self.emit(Op::new(Action::MoveVector { aligned: false }, Double, dest, src));
    }

    fn move_rsp(&mut self, op: BinaryOp) {
        if self.frame.reserved() > 0 {
            let bytes = Location::Constant(self.frame.reserved().into());
            self.emit(Op::new(Action::Binary(op), Qword, Rsp.into(), bytes));
        }
    }

    fn inst(&mut self, kind: &InstKind) -> Result<(), Violation> {
        use InstKind::*;
        let none = &Operand::Imm(0);
        let (action, size, first, second) = match *kind {
            Mov { size: Oword, ref dest, ref src } => {
                (Action::MoveVector { aligned: false }, Double, dest, src)
            }
            Bitcast { from, size: Oword, ref dest, ref src } => {
                (Action::MoveClearing { from }, Double, dest, src)
            }
            Packed { op, ref dest, ref src } => (Action::Packed(op), Double, dest, src),
            Mov { size, ref dest, ref src } => (Action::Mov, size, dest, src),
            Extend { signed, from, size, ref dest, ref src } => {
                (Action::Extend { signed, from }, size, dest, src)
            }
            Lea { size, ref dest, ref src } => (Action::Lea, size, dest, src),
            Unary { op, size, ref dest } => (Action::Unary(op), size, dest, none),
            Binary { op, size, ref dest, ref src } => (Action::Binary(op), size, dest, src),
            Shift { op, size, ref dest, ref count } => (Action::Shift(op), size, dest, count),
            WithCarry { adds, size, ref dest, ref src } => {
                (Action::Integer(IntegerOp::WithCarry { adds }), size, dest, src)
            }
            ScanBits { highest, size, ref dest, ref src } => {
                let op = if highest { IntegerOp::HighestBit } else { IntegerOp::TrailingZeros };
                (Action::Integer(op), size, dest, src)
            }
            SwapBytes { size, ref dest } => {
                (Action::Integer(IntegerOp::SwapBytes), size, dest, none)
            }
            TestBit { size, ref bits, ref position } => {
                (Action::Integer(IntegerOp::TestBit(None)), size, bits, position)
            }
            MulImm { size, ref dest, ref src, factor } => (Action::MulImm(factor), size, dest, src),
            MulWide { size, ref src } => (Action::MulWide { signed: true }, size, src, none),
            SpreadSign { size } => (Action::SpreadSign, size, none, none),
            Idiv { size, ref src } => (Action::Divide { signed: true }, size, src, none),
            UmulWide { size, ref src } => (Action::MulWide { signed: false }, size, src, none),
            Udiv { size, ref src } => (Action::Divide { signed: false }, size, src, none),
            Float { op, size, ref dest, ref src } => (Action::Float(op), size, dest, src),
            Sqrt { size, ref dest, ref src } => (Action::Sqrt, size, dest, src),
            Convert { from, size, ref dest, ref src } => {
                (Action::Convert { from }, size, dest, src)
            }
            Bitcast { size, ref dest, ref src, .. } => (Action::Mov, size, dest, src),
            X87 { op, ref memory } => {
                (Action::X87(op), op.size(), memory.as_ref().unwrap_or(none), none)
            }
            Locked { op, size, ref dest, ref src } => {
                let action = match op {
                    crate::LockedOp::Exchange => Action::Exchange,
                    crate::LockedOp::ExchangeAdd => Action::Integer(IntegerOp::ExchangeAdd),
                    crate::LockedOp::CompareExchange => Action::Integer(IntegerOp::CompareExchange),
                };
                (action, size, dest, src)
            }
            CopyBytes {} => (Action::CopyBytes, Qword, none, none),
            FillBytes {} => (Action::FillBytes, Qword, none, none),
            JumpTable { ref index, ref targets } => {
                let id = self.program.tables.len();
                self.program.tables.push(Vec::new());
                self.tables.push((id, targets.clone()));
                (Action::JumpTable(id as u32), Qword, index, none)
            }
            Cmp { size, ref left, ref right } if size.is_float() => {
                (Action::CompareFloats, size, left, right)
            }
            Cmp { size, ref left, ref right } => (Action::Cmp, size, left, right),
            Test { size, ref left, ref right } => (Action::Test, size, left, right),
            Set { cond, ref dest } => (Action::Set(cond.into()), Byte, dest, none),
            Cmov { cond, size, ref dest, ref src } => (Action::Cmov(cond.into()), size, dest, src),
            Push { ref src } => (Action::Push, Qword, src, none),
            Pop { ref dest } => (Action::Pop, Qword, dest, none),
            // The machine's stack has no guard page to miss, so one subtraction replaces the loop
            // of probes.
            ProbeLoop { bytes } => {
                let bytes = Operand::Imm(bytes.into());
                self.inst(&InstKind::binary(BinaryOp::Sub, Qword, Reg::Rsp, bytes))?;
                let [_, touch] = InstKind::probe_page();
                return self.inst(&touch);
            }
            Probe { bytes } => {
                self.inst(&InstKind::mov(Qword, Reg::Rax, Operand::Imm(bytes.into())))?;
                (Action::Probe, Qword, none, none)
            }
            Jmp { .. } => (Action::Jump, Qword, none, none),
            Jcc { cond, .. } => (Action::JumpIf(cond.into()), Qword, none, none),
            Trap {} => (Action::Trap, Qword, none, none),
            Call { ref callee, reads } => return self.transfer(Action::Call(reads), callee),
            TailJump { ref callee, reads } => {
                return self.transfer(Action::TailJump(reads), callee);
            }
            Invoke(ref invocation) => return self.invoke(invocation),
            TailInvoke(ref invocation) => {
                let reads = self.pass(invocation, Area::Incoming)?;
                return self.transfer(Action::TailJump(reads), &invocation.callee);
            }
            VaStart { ref list } => return self.start_list(list),
            VaArg { ref list, ref result } => return self.next_argument(list, result),
            Return { result: Some(ref result) } => return self.return_result(result),
            Return { result: None } => return self.inst(&Ret { reads: RegSet::EMPTY }),
            Ret { reads } => {
                self.implied_epilogue();
                (Action::Ret(reads), Qword, none, none)
            }
        };
        self.jumps.extend(kind.target().map(|label| (self.program.ops.len(), label)));
        self.two(action, size, first, second)
    }

    fn transfer(&mut self, action: Action, callee: &Callee) -> Result<(), Violation> {
        let target = match callee {
            Callee::Direct { symbol } => Location::Constant(self.memory.address(*symbol)? as i64),
            Callee::Indirect { address } => self.operand(address, Qword)?,
        };
        if matches!(action, Action::TailJump(_)) {
            self.implied_epilogue();
        }
        self.emit(Op::on(action, Qword, target));
        Ok(())
    }

    fn two(
        &mut self,
        action: Action,
        size: Size,
        first: &Operand,
        second: &Operand,
    ) -> Result<(), Violation> {
        let first = self.operand(first, Qword)?;
        let second = self.operand(second, if action == Action::Lea { size } else { Qword })?;
        self.emit(Op::new(action, size, first, second));
        Ok(())
    }

    /// `address_size` is how much of a base or index matters.
    fn operand(&mut self, operand: &Operand, address_size: Size) -> Result<Location, Violation> {
        Ok(match *operand {
            Operand::Reg(reg) => reg.into(),
            Operand::Imm(value) => Location::Constant(value),
            Operand::Var(var) => {
                let number = self.virtuals[var].unwrap_or_else(|| self.new_virtual());
                let variables =
                    &mut self.program.procedures.last_mut().expect("it is open").variables;
                variables.resize(self.virtual_count as usize, None);
                variables[number as usize] = Some(var);
                Location::Virtual(*self.virtuals[var].insert(number))
            }
            Operand::Slot(slot) => {
                let (base, offset) = self.frame.locate(slot);
                Location::Memory(Pointer::slot(base, offset.into()))
            }
            Operand::Mem(ref address) => {
                let address = self.frame.resolve(**address);
                let start = address.symbol.map_or(Ok(0), |symbol| self.memory.address(symbol))?;
                Location::Memory(Pointer {
                    base: self.in_register(address.base, Register::TEMPORARIES[0], address_size)?,
                    index: self.in_register(
                        address.index,
                        Register::TEMPORARIES[1],
                        address_size,
                    )?,
                    scale: address.scale.into(),
                    is_slot: false,
                    offset: start as i64 + i64::from(address.offset),
                })
            }
        })
    }

    fn new_virtual(&mut self) -> u32 {
        self.virtual_count += 1;
        self.virtual_count - 1
    }

    fn in_register(
        &mut self,
        place: Option<Place>,
        temporary: Register,
        size: Size,
    ) -> Result<Register, Violation> {
        match place {
            None => Ok(Register::ZERO),
            Some(Place::Reg(reg)) => Ok(reg.into()),
            Some(place) => {
                let source = self.operand(&place.into(), size)?;
                self.emit(Op::new(Action::Mov, size, Location::Register(temporary), source));
                Ok(temporary)
            }
        }
    }

    fn emit(&mut self, op: Op) {
        self.program.push(op, self.text, self.span);
    }
}
