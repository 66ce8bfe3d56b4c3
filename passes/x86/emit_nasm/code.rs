//! Writes functions and their instructions.

use std::fmt::{Result, Write};

use super::Writer;
use crate::framework::{Os, Pos, Symbol};
use crate::lang::tac::THREAD_POINTER;
use crate::lang::toolchain::encoding::Placed;
use crate::lang::x86::assembly::HEADING;
use crate::lang::x86::{
    Address, Callee, Final, Frame, Function, InstKind, NO_OPS, Operand, PROBE, REX_W, Reach, Role,
    SCRATCH, Size, float_text,
};

const INDENT: &str = "    ";

/// Where comments start, counted from the mnemonic.
const COMMENT_COLUMN: usize = 32;

impl Writer<'_> {
    /// Writes the functions of one section, which come next among the `unwritten`, and returns the
    /// bytes that they must become.
    pub(super) fn functions(
        &mut self,
        section: &[Placed],
        unwritten: &mut std::slice::Iter<Final>,
    ) -> std::result::Result<Vec<u8>, std::fmt::Error> {
        section.iter().zip(unwritten).try_for_each(|(placed, code)| self.function(code, placed))?;
        Ok(Placed::code(section))
    }

    fn function(&mut self, function: &Function, placed: &Placed) -> Result {
        self.origins.mark(&self.out, function.pos);
        self.comment(HEADING, function.name.as_str())?;
        self.quoted = None;

        let symbol = function.symbol;
        let size = &format!("(${symbol}.@ - ${symbol})");
        self.declare(symbol, function.exported, "function", size)?;
        for (position, block) in function.blocks.iter().enumerate() {
            if let Some(align) = block.align {
                self.pad(placed.paddings[position], align)?;
            }
            // No jump leads to the first block, so it needs no label but the function's.
            match position {
                0 => self.define(symbol, "function", size)?,
                _ => writeln!(self.out, ".@{}:", block.label.0.well_formed())?,
            }
            for inst in &block.insts {
                self.origins.mark(&self.out, inst.pos);
                if self.quotes_source {
                    self.quote(inst.pos)?;
                }
                self.inst(&inst.kind, function)?;
            }
            self.origins.mark(&self.out, Pos::NONE);
        }
        writeln!(self.out, ".@:\n")
    }

    /// Writes long no-ops. nasm's own macro for that would take a third of its time.
    fn pad(&mut self, bytes: u8, align: u8) -> Result {
        let longest = NO_OPS.len();
        let (whole, rest) = (usize::from(bytes) / longest, usize::from(bytes) % longest);
        for (times, length) in [(whole, longest), (1, rest)] {
            if times * length > 0 {
                self.out += "    ";
                let start = self.out.len();
                if times > 1 {
                    write!(self.out, "times {times} ")?;
                }
                self.out += "db ";
                self.binary(NO_OPS[length - 1]);
                let spaces = COMMENT_COLUMN.saturating_sub(self.out.len() - start);
                writeln!(self.out, "{:spaces$} ; no-op, to align to {align}", "")?;
            }
        }
        Ok(())
    }

    fn inst(&mut self, kind: &InstKind, function: &Function) -> Result {
        let frame = &function.frame;
        if function.marks_as_epilogue(kind) {
            let prefix = format!("db `\\x{REX_W:02x}`");
            writeln!(
                self.out,
                "{INDENT}{prefix:COMMENT_COLUMN$} ; REX.W, which marks an epilogue"
            )?;
        }
        self.out += INDENT;
        let start = self.out.len();
        match kind {
            InstKind::Jmp { target, reach } | InstKind::Jcc { target, reach, .. } => {
                self.out.extend(kind.mnemonic());
                let target = target.0.well_formed();
                match reach.expect("`x86-final` states every reach") {
                    Reach::Short => write!(self.out, " short .@{target}")?,
                    // Without `strict`, nasm 3.00 and 3.01 make it short if they can.
                    Reach::Near => write!(self.out, " strict near .@{target}")?,
                }
            }
            InstKind::Call { callee: Callee::Direct { symbol }, .. }
            | InstKind::TailJump { callee: Callee::Direct { symbol }, .. } => {
                self.out += if kind.ends_block() { "jmp strict near " } else { "call " };
                self.reference(*symbol)?;
                if self.target.os == Os::Linux && self.bindings.get(*symbol).is_indirect() {
                    self.out += " wrt ..plt";
                }
            }
            InstKind::JumpTable { index, targets } => {
                let table = self.literals.table(function.symbol, targets);
                writeln!(self.out, "lea {SCRATCH}, [{table}]")?;
                let entry = format!("qword [{SCRATCH}+{index}*8]");
                match self.target.os {
                    Os::Linux => write!(self.out, "    jmp {entry}")?,
                    // The unwinder may take a jump through memory for the end of an epilogue.
                    Os::Windows => {
                        write!(self.out, "    mov {SCRATCH}, {entry}\n    jmp {SCRATCH}")?;
                    }
                }
            }
            InstKind::Probe { bytes } => {
                write!(self.out, "mov eax, {bytes}\n    call ")?;
                self.symbol(Symbol::new(PROBE))?;
            }
            InstKind::ProbeLoop { .. } => {
                self.probe_loops += 1;
                let top = format!(".@@probe.{}", self.probe_loops);
                self.out.truncate(start - INDENT.len());
                writeln!(self.out, "{top}:")?;
                for kind in InstKind::probe_loop_body() {
                    self.inst(&kind, function)?;
                }
                return writeln!(self.out, "{INDENT}jne short {top}");
            }
            // The first word of the segment `fs` holds the thread pointer.
            InstKind::Lea { dest: Operand::Reg(dest), src: Operand::Mem(address), .. }
                if address.symbol.is_some_and(|it| it.as_str() == THREAD_POINTER) =>
            {
                write!(self.out, "mov {dest}, [abs fs:0]")?;
            }
            // A symbol of a shared library is at no fixed distance, so its address is loaded from
            // the global offset table (GOT).
            InstKind::Lea { size, dest: Operand::Reg(dest), src: Operand::Mem(address) }
                if address.offset == 0 && self.is_indirect(address) =>
            {
                write!(self.out, "mov {}, [", dest.name(*size))?;
                address.symbol.into_iter().try_for_each(|symbol| self.got_entry(symbol))?;
                self.out += "]";
            }
            // There is no such `movzx`: any write of 4 bytes to a register clears the rest.
            InstKind::Extend { signed: false, from: Size::Dword, dest, src, .. } => {
                self.plain(&InstKind::mov(Size::Dword, dest.clone(), src.clone()), frame)?;
            }
            // Some versions of nasm 3 would choose these short forms by themselves, and others not.
            InstKind::Extend { .. } => match kind.widens_rax_to() {
                Some(Size::Word) => self.out += "cbw",
                Some(Size::Dword) => self.out += "cwde",
                Some(_) => self.out += "cdqe",
                None => self.plain(kind, frame)?,
            },
            // The order makes no difference, and nasm 3.00 knows only this one.
            InstKind::Test { size, left, right } if right.is_in_memory() => {
                let (left, right) = (right.clone(), left.clone());
                self.plain(&InstKind::Test { size: *size, left, right }, frame)?;
            }
            // The mnemonic has the size of the operand in it.
            InstKind::X87 { op, memory: Some(memory) } => {
                self.out.extend([op.spelling(), " "]);
                self.operand(memory, op.size(), frame)?;
            }
            InstKind::MulImm { factor, .. } => {
                self.plain(kind, frame)?;
                write!(self.out, ", {factor}")?;
            }
            _ => self.plain(kind, frame)?,
        }

        // An instruction has at most one slot or float.
        let mut comment = None;
        kind.operands(|operand, _, size| match *operand {
            Operand::Slot(slot) => comment = slot.var.map(|var| var.0.well_formed().to_string()),
            Operand::Imm(bits) if size.is_float() => comment = Some(float_text(bits, size)),
            _ => {}
        });
        if let Some(comment) = comment {
            let spaces = COMMENT_COLUMN.saturating_sub(self.out.len() - start);
            write!(self.out, "{:spaces$} ; {comment}", "")?;
        }
        self.out.write_char('\n')
    }

    /// The mnemonic, then the operands.
    fn plain(&mut self, kind: &InstKind, frame: &Frame) -> Result {
        self.out.extend(kind.mnemonic());
        let (mut separator, mut result) = (" ", Ok(()));
        kind.operands(|operand, role, size| {
            self.out += std::mem::replace(&mut separator, ", ");
            if operand.is_in_memory() && role != Role::Locate {
                self.out.extend([size.integer().keyword(), " "]);
            }
            result = result.and(self.operand(operand, size, frame));
        });
        result
    }

    fn operand(&mut self, operand: &Operand, size: Size, frame: &Frame) -> Result {
        match operand {
            Operand::Reg(reg) => self.out.write_str(reg.name(size)),
            Operand::Imm(bits) if size.is_float() => {
                write!(self.out, "[{}]", self.literals.float(*bits, size))
            }
            Operand::Imm(value) => write!(self.out, "{value}"),
            Operand::Mem(address) => self.address(&frame.resolve(**address)),
            Operand::Slot(slot) => {
                let (base, offset) = frame.locate(*slot);
                self.address(&Address::at(base, offset))
            }
            Operand::Var(_) => unreachable!("`x86-final` has no virtual registers"),
        }
    }

    fn address(&mut self, address: &Address) -> Result {
        self.out += "[";
        if let Some(symbol) = address.symbol {
            self.symbol(symbol)?;
        }
        if let Some(base) = address.base {
            write!(self.out, "{base}")?;
        }
        if let Some(index) = address.index {
            write!(self.out, "{}{index}", if address.base.is_some() { "+" } else { "" })?;
            if address.scale != Size::Byte {
                write!(self.out, "*{}", address.scale.bytes())?;
            }
        }
        if address.offset != 0 {
            write!(self.out, "{:+}", address.offset)?;
        }
        self.out.write_char(']')
    }

    /// Where the loader puts the address of another file's symbol. Only ELF has a table for that.
    fn got_entry(&mut self, symbol: Symbol) -> Result {
        if self.target.os == Os::Windows {
            self.mentioned.insert(symbol);
            return self.out.write_str(&self.literals.address(symbol));
        }
        self.reference(symbol)?;
        // The entry of a thread-local holds its offset from the thread pointer ("initial-exec").
        let is_thread_local = self.bindings.get(symbol).is_thread_local;
        self.out.write_str(if is_thread_local { " wrt ..gottpoff" } else { " wrt ..got" })
    }

    fn is_indirect(&self, address: &Address) -> bool {
        address.symbol.is_some_and(|symbol| self.bindings.get(symbol).is_indirect())
    }
}
