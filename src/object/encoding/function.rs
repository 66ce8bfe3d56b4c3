//! Encodes one function, knowing nothing of where it or anything else will lie.

use std::ops::Range;

use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand, Register};
use rustc_hash::FxHashMap;

use super::common;
use super::opcodes::{canonical_form, opcode};
use crate::RelocationKind;
use sic_core::analysis::BlockId;
use sic_core::framework::{Symbol, Table};
use sic_tac::{Bindings, THREAD_POINTER};
use sic_x86::{
    Abi, Address, Callee, Class, Frame, Function, InstKind, Label, Operand, PROBE, Place, REX_W,
    Reach, Reg, SCRATCH, Size, UnwindChange, predicate,
};

const ENCODABLE: &str = "the processor can encode each instruction of `x86-final`";

/// The bytes of a function, with no padding between its blocks.
pub struct Fragment {
    pub symbol: Symbol,
    pub exported: bool,
    /// The section that it lies in, unless that is the usual one.
    pub section: Option<Symbol>,
    pub bytes: Vec<u8>,
    pub blocks: Vec<EncodedBlock>,
    pub fixups: Vec<Fixup>,
    /// The blocks that each jump table leads to, by position.
    pub tables: Vec<Vec<usize>>,
    /// Where each instruction ends, counted from the start of its block.
    pub(super) ends: Vec<u32>,
    pub unwind_changes: Vec<UnwindChange>,
}

/// A block of a fragment.
pub struct EncodedBlock {
    pub align: Option<u8>,
    pub bytes: Range<usize>,
    /// How many instructions the blocks before it have.
    pub(super) first_inst: usize,
}

/// A field of an instruction whose value is not known yet: the distance from the field to `target`,
/// plus `addend`. It becomes a relocation if only the linker can tell that distance.
pub struct Fixup {
    pub block: usize,
    pub offset: u64,
    pub bytes: usize,
    pub target: FixupTarget,
    pub addend: i64,
}

/// What a fixup refers to.
#[derive(Clone, Copy)]
pub enum FixupTarget {
    Block(usize),
    Table(usize),
    /// The constant with these bits.
    Float(i64, Size),
    /// A symbol, and how it is reached. Only a `Relative` one may be resolved within the file.
    Symbol(Symbol, RelocationKind),
}

/// An operand as the processor has it.
#[derive(Clone, Copy)]
enum Field {
    Reg(Register),
    Imm(i64),
    Mem(MemoryOperand),
}

impl Fragment {
    /// Encodes a function of `x86-final`, in a file whose symbols have these `bindings`.
    pub fn of(function: &Function, bindings: &Bindings) -> Fragment {
        let count: usize = function.blocks.iter().map(|block| block.insts.len()).sum();
        let mut writer = Writer {
            abi: function.abi,
            frame: &function.frame,
            ids: function.block_ids(),
            bindings,
            bytes: Vec::with_capacity(5 * count),
            encoder: Encoder::new(64),
            block: 0,
            length: 0,
            pending_fixup: None,
            fixups: Vec::new(),
            tables: Vec::new(),
            table_numbers: FxHashMap::default(),
        };
        let (mut blocks, mut start) = (Vec::with_capacity(function.blocks.len()), 0);
        let mut ends = Vec::with_capacity(count);
        for (position, block) in function.blocks.iter().enumerate() {
            (writer.block, writer.length) = (position, 0);
            let first_inst = ends.len();
            for inst in &block.insts {
                if function.marks_as_epilogue(&inst.kind) {
                    writer.bytes.push(REX_W);
                }
                let is_common = common::encode(&inst.kind, &function.frame, &mut writer.bytes);
                writer.length = writer.bytes.len() - start;
                if is_common.is_none() {
                    writer.inst(&inst.kind);
                }
                ends.push(writer.length as u32);
            }
            blocks.push(EncodedBlock {
                align: block.align,
                bytes: start..start + writer.length,
                first_inst,
            });
            start += writer.length;
        }
        let Writer { bytes, fixups, tables, .. } = writer;
        let Function { symbol, exported, .. } = *function;
        let unwind_changes = function.unwind_changes();
        let section = bindings.get(symbol).section;
        Fragment { symbol, exported, section, bytes, blocks, fixups, tables, ends, unwind_changes }
    }
}

struct Writer<'a> {
    abi: Abi,
    frame: &'a Frame,
    ids: Table<Label, BlockId>,
    bindings: &'a Bindings,
    bytes: Vec<u8>,
    /// The general encoder, for all but the [common] instructions.
    encoder: Encoder,
    /// The position of the current block, and its length so far.
    block: usize,
    length: usize,
    /// What the address in the current instruction refers to, and how far displacement that.
    pending_fixup: Option<(FixupTarget, i64)>,
    fixups: Vec<Fixup>,
    tables: Vec<Vec<usize>>,
    table_numbers: FxHashMap<Vec<usize>, usize>,
}

impl Writer<'_> {
    fn inst(&mut self, kind: &InstKind) {
        match *kind {
            InstKind::Jmp { target, reach } | InstKind::Jcc { target, reach, .. } => {
                let bytes = if reach == Some(Reach::Short) { 1 } else { 4 };
                self.branch(opcode(kind), FixupTarget::Block(self.position(target)), bytes);
            }
            InstKind::Call { callee: Callee::Direct { symbol }, .. }
            | InstKind::TailJump { callee: Callee::Direct { symbol }, .. } => {
                let is_indirect = self.bindings.get(symbol).is_indirect();
                let how = if is_indirect { RelocationKind::Call } else { RelocationKind::Relative };
                self.branch(opcode(kind), FixupTarget::Symbol(symbol, how), 4);
            }
            InstKind::JumpTable { ref index, ref targets } => {
                let table = FixupTarget::Table(self.table(targets));
                let table = self.relative(table, 0);
                self.emit(Code::Lea_r64_m, &[Field::Reg(register(SCRATCH, Size::Qword)), table]);
                let base = Address::at(SCRATCH, 0);
                let entry =
                    self.address(Address { index: index.place(), scale: Size::Qword, ..base });
                if self.abi == Abi::Microsoft {
                    // As `emit-nasm` spells it for Windows.
                    let scratch = Field::Reg(register(SCRATCH, Size::Qword));
                    self.emit(Code::Mov_r64_rm64, &[scratch, entry]);
                    return self.emit(opcode(kind), &[scratch]);
                }
                self.emit(opcode(kind), &[entry]);
            }
            // The first word of the segment `fs` holds the thread pointer.
            InstKind::Lea { dest: Operand::Reg(dest), src: Operand::Mem(ref address), .. }
                if address.symbol.is_some_and(|it| it.as_str() == THREAD_POINTER) =>
            {
                let word = MemoryOperand {
                    segment_prefix: Register::FS,
                    ..MemoryOperand::with_displ(0, 8)
                };
                let dest = Field::Reg(register(dest, Size::Qword));
                self.emit(Code::Mov_r64_rm64, &[dest, Field::Mem(word)]);
            }
            // A symbol of a shared library is at no fixed distance, so its address is loaded from
            // the global offset table (GOT).
            InstKind::Lea { size, dest: Operand::Reg(dest), src: Operand::Mem(ref address) }
                if address.offset == 0 && self.is_indirect(address) =>
            {
                let symbol = address.symbol.expect("it is a symbol's address");
                let how = match self.bindings.get(symbol).is_thread_local {
                    true => RelocationKind::ThreadOffset,
                    false => RelocationKind::Indirect,
                };
                let entry = self.relative(FixupTarget::Symbol(symbol, how), 0);
                let load = opcode(&InstKind::mov(size, dest, **address));
                self.emit(load, &[Field::Reg(register(dest, size)), entry]);
            }
            InstKind::Probe { bytes } => {
                self.inst(&InstKind::mov(Size::Dword, Reg::Rax, Operand::Imm(bytes.into())));
                self.branch(
                    opcode(kind),
                    FixupTarget::Symbol(PROBE.into(), RelocationKind::Relative),
                    4,
                );
            }
            InstKind::ProbeLoop { .. } => {
                let top = self.length as u64;
                InstKind::probe_loop_body().iter().for_each(|kind| self.inst(kind));
                self.encode_at(Instruction::with_branch(opcode(kind), top), self.length as u64);
            }
            InstKind::Extend { .. } if kind.widens_rax_to().is_some() => {
                self.emit(opcode(kind), &[]);
            }
            InstKind::X87 { op, memory: None } => {
                let registers = super::x87::registers(op).iter().copied().map(Field::Reg);
                self.emit(opcode(kind), &registers.collect::<Vec<_>>());
            }
            // An exchange with memory is atomic without the prefix.
            InstKind::Locked { op, .. } if op != sic_x86::LockedOp::Exchange => {
                self.encode(Instruction::with_declare_byte(&[sic_x86::LOCK_PREFIX]));
                self.plain(kind);
            }
            InstKind::CopyBytes {} => self.encode(Instruction::with_rep_movsb(64)),
            InstKind::FillBytes {} => self.encode(Instruction::with_rep_stosb(64)),
            _ => self.plain(canonical_form(kind).as_ref().unwrap_or(kind)),
        }
    }

    /// An opcode, with the instruction's own operands.
    fn plain(&mut self, kind: &InstKind) {
        let (mut fields, mut count) = ([Field::Imm(0); 3], 0);
        kind.operands(|operand, _, size| {
            fields[count] = self.field(operand, size);
            count += 1;
        });
        if let InstKind::MulImm { factor, .. } = *kind {
            (fields[2], count) = (Field::Imm(factor.into()), 3);
        }
        if let InstKind::Packed { op, .. } = *kind
            && let Some(predicate) = predicate(op)
        {
            (fields[2], count) = (Field::Imm(predicate.into()), 3);
        }
        self.emit(opcode(kind), &fields[..count]);
    }

    fn field(&mut self, operand: &Operand, size: Size) -> Field {
        match *operand {
            Operand::Reg(reg) => Field::Reg(register(reg, size)),
            Operand::Imm(bits) if size.is_float() => {
                self.relative(FixupTarget::Float(bits, size), 0)
            }
            Operand::Imm(value) => Field::Imm(value),
            Operand::Mem(ref address) => self.address(self.frame.resolve(**address)),
            Operand::Slot(slot) => {
                let (base, offset) = self.frame.locate(slot);
                self.address(Address::at(base, offset))
            }
            Operand::Var(_) => unreachable!("`x86-final` has no virtual registers"),
        }
    }

    fn address(&mut self, address: Address) -> Field {
        let Address { symbol, base, index, scale, offset, .. } = address;
        if let Some(symbol) = symbol {
            return self.relative(FixupTarget::Symbol(symbol, RelocationKind::Relative), offset);
        }
        // An address with no base has 4 bytes of offset, even if that is 0.
        let (base, index, scale) = match (base, index, scale) {
            (_, None, _) => (base, None, 1),
            (None, _, Size::Byte) => (index, None, 1),
            (None, _, Size::Word) => (index, index, 1),
            _ => (base, index, scale.bytes()),
        };
        let [base, index] = [base, index].map(|place| match place {
            Some(Place::Reg(reg)) => register(reg, Size::Qword),
            _ => Register::None,
        });
        // The encoder takes more bytes for an offset that needs them.
        let (offset, least_bytes) = (offset.into(), u32::from(offset != 0));
        let memory = MemoryOperand::with_base_index_scale_displ_size;
        Field::Mem(memory(base, index, scale, offset, least_bytes))
    }

    /// The memory at `offset` from something that is reached relative to rip.
    fn relative(&mut self, target: FixupTarget, offset: i32) -> Field {
        self.pending_fixup = Some((target, offset.into()));
        Field::Mem(MemoryOperand::with_base_displ(Register::RIP, 0))
    }

    fn emit(&mut self, code: Code, fields: &[Field]) {
        use Field::*;
        let start = self.length;
        // Only a move to a register has an immediate of more than 32 bits.
        self.encode(match *fields {
            [] => Ok(Instruction::with(code)),
            [Reg(a)] => Instruction::with1(code, a),
            [Mem(a)] => Instruction::with1(code, a),
            [Imm(a)] => Instruction::with1(code, a as i32),
            [Reg(a), Reg(b)] => Instruction::with2(code, a, b),
            [Reg(a), Mem(b)] => Instruction::with2(code, a, b),
            [Reg(a), Imm(b)] => Instruction::with2(code, a, b),
            [Mem(a), Reg(b)] => Instruction::with2(code, a, b),
            [Mem(a), Imm(b)] => Instruction::with2(code, a, b as i32),
            [Reg(a), Reg(b), Imm(c)] => Instruction::with3(code, a, b, c as i32),
            [Reg(a), Mem(b), Imm(c)] => Instruction::with3(code, a, b, c as i32),
            _ => unreachable!("{ENCODABLE}"),
        });
        if let Some((target, displacement)) = self.pending_fixup.take() {
            let offset = start + self.encoder.get_constant_offsets().displacement_offset();
            self.add_fixup(offset, 4, target, displacement);
        }
    }

    /// A jump or call, which ends in `bytes` bytes of distance.
    fn branch(&mut self, code: Code, target: FixupTarget, bytes: usize) {
        self.encode(Instruction::with_branch(code, 0));
        self.add_fixup(self.length - bytes, bytes, target, 0);
    }

    fn encode(&mut self, instruction: Result<Instruction, IcedError>) {
        self.encode_at(instruction, 0);
    }

    /// Encodes an instruction as if it lay at `address`, which matters only to a jump.
    fn encode_at(&mut self, instruction: Result<Instruction, IcedError>, address: u64) {
        self.encoder.set_buffer(std::mem::take(&mut self.bytes));
        self.length +=
            instruction.and_then(|it| self.encoder.encode(&it, address)).expect(ENCODABLE);
        self.bytes = self.encoder.take_buffer();
    }

    fn add_fixup(&mut self, offset: usize, bytes: usize, target: FixupTarget, displacement: i64) {
        // The processor counts from the end of the instruction, and a linker from the field.
        let addend = displacement - (self.length - offset) as i64;
        self.fixups.push(Fixup { block: self.block, offset: offset as u64, bytes, target, addend });
    }

    /// The number of the table with these targets. Copies of one jump share it.
    fn table(&mut self, targets: &[Label]) -> usize {
        let blocks = targets.iter().map(|&target| self.position(target)).collect();
        *self.table_numbers.entry(blocks).or_insert_with_key(|blocks| {
            self.tables.push(blocks.clone());
            self.tables.len() - 1
        })
    }

    fn position(&self, label: Label) -> usize {
        self.ids[label].0 as usize
    }

    fn is_indirect(&self, address: &Address) -> bool {
        address.symbol.is_some_and(|symbol| self.bindings.get(symbol).is_indirect())
    }
}

fn register(reg: Reg, size: Size) -> Register {
    let number = u32::from(reg.number());
    match (reg.class(), size) {
        (Class::Vector, _) => Register::XMM0 + number,
        // The encoder lists ah, ch, dh and bh between these two groups.
        (_, Size::Byte) if number < 4 => Register::AL + number,
        (_, Size::Byte) => Register::SPL + (number - 4),
        (_, Size::Word) => Register::AX + number,
        (_, Size::Dword | Size::Single) => Register::EAX + number,
        (_, Size::Qword | Size::Double | Size::Oword) => Register::RAX + number,
    }
}
