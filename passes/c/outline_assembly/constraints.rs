//! Chooses a register, memory or a constant for each operand, as its constraint allows.
//!
//! A constraint is a string of letters, each of which allows one kind of place: `"r"` any register,
//! `"a"` rax, `"{r10}"` r10, `"m"` memory, `"i"` a constant. A digit asks for the place of an earlier operand.
//! Operands share a register only where they ask to, so an early clobber (`&`) needs no care.

use crate::framework::{Diagnostic, Span, Symbol};
use crate::lang::c::supported::AsmOperand;
use crate::lang::c::{Constant, Evaluator, Layouts};

/// The names of each general register's low 8, 4, 2 and 1 bytes. They are handed out in this order.
pub const GENERAL: [[&str; 4]; 15] = [
    ["rax", "eax", "ax", "al"],
    ["rcx", "ecx", "cx", "cl"],
    ["rdx", "edx", "dx", "dl"],
    ["rsi", "esi", "si", "sil"],
    ["rdi", "edi", "di", "dil"],
    ["r8", "r8d", "r8w", "r8b"],
    ["r9", "r9d", "r9w", "r9b"],
    ["r10", "r10d", "r10w", "r10b"],
    ["r11", "r11d", "r11w", "r11b"],
    ["rbx", "ebx", "bx", "bl"],
    ["r12", "r12d", "r12w", "r12b"],
    ["r13", "r13d", "r13w", "r13b"],
    ["r14", "r14d", "r14w", "r14b"],
    ["r15", "r15d", "r15w", "r15b"],
    ["rbp", "ebp", "bp", "bpl"],
];

/// The position of the first callee-saved register in [`GENERAL`].
const FIRST_CALLEE_SAVED: usize = 9;

/// The letters that ask for one register.
const FIXED: [(char, usize); 6] = [('a', 0), ('c', 1), ('d', 2), ('S', 3), ('D', 4), ('b', 9)];

/// The letters that allow a constant, each with the range that it must lie in.
const CONSTANTS: [(&str, i64, i64); 9] = [
    ("ingX", i64::MIN, i64::MAX),
    ("I", 0, 31),
    ("J", 0, 63),
    ("K", -128, 127),
    ("M", 0, 3),
    ("N", 0, 255),
    ("O", 0, 127),
    ("e", i32::MIN as i64, i32::MAX as i64),
    ("Z", 0, u32::MAX as i64),
];

/// A register, by its position in [`GENERAL`], or the number after `xmm`.
#[derive(Clone, Copy, PartialEq)]
pub enum Register {
    General(usize),
    Vector(usize),
}

#[derive(Clone, Copy)]
pub enum Location {
    Register(Register),
    /// The register holds the operand's address.
    Memory(Register),
    Constant(i64),
}

/// An operand with its place.
#[derive(Clone, Copy)]
pub struct Placed {
    pub name: Option<Symbol>,
    pub location: Location,
    pub bytes: u64,
    pub is_read: bool,
    pub is_written: bool,
    /// The number of the slot that it is passed in. Operands that share a place share that too.
    pub slot: usize,
}

pub struct Allocation {
    pub operands: Vec<Placed>,
    /// The register that holds the address of the slots.
    pub base: Register,
    taken: Vec<Register>,
}

fn fixed(constraint: &str) -> Option<Register> {
    let constraint = constraint.split(',').next()?;
    if let Some((_, named)) = constraint.split_once('{') {
        return clobbered(named.split_once('}')?.0).filter(|it| matches!(it, Register::General(_)));
    }
    let allows_any = constraint.contains(['r', 'g', 'q', '@', '[']);
    let found = FIXED.iter().find(|(letter, _)| !allows_any && constraint.contains(*letter));
    found.map(|&(_, position)| Register::General(position))
}

/// The register that a clobber names. The others, such as `memory` and `cc`, hold for any call.
fn clobbered(name: &str) -> Option<Register> {
    let name = name.trim_start_matches('%');
    let vector = name.strip_prefix("xmm").and_then(|number| number.parse().ok());
    let general = GENERAL.iter().position(|names| names.contains(&name));
    general.map(Register::General).or(vector.map(Register::Vector))
}

impl Allocation {
    pub fn new(
        operands: &[AsmOperand],
        clobbers: &[Symbol],
        layouts: &Layouts,
        span: Span,
    ) -> Result<Allocation, Diagnostic> {
        let asked = operands.iter().filter_map(|operand| fixed(operand.constraint.as_str()));
        let taken =
            clobbers.iter().filter_map(|name| clobbered(name.as_str())).chain(asked).collect();
        let mut allocation = Allocation { operands: Vec::new(), base: Register::General(0), taken };
        for operand in operands {
            let placed = allocation.place(operand, layouts);
            allocation
                .operands
                .push(placed.map_err(|it| Diagnostic::error(it).label(operand.value.span, ""))?);
        }
        allocation.base =
            allocation.general().map_err(|it| Diagnostic::error(it).label(span, ""))?;
        Ok(allocation)
    }

    /// The callee-saved registers that the stub changes.
    pub fn saved(&self) -> impl DoubleEndedIterator<Item = Register> {
        (FIRST_CALLEE_SAVED..GENERAL.len())
            .map(Register::General)
            .filter(|it| self.taken.contains(it))
    }

    fn take(&mut self, mut choices: impl Iterator<Item = Register>) -> Result<Register, String> {
        let free = choices.find(|register| !self.taken.contains(register));
        self.taken.extend(free);
        free.ok_or_else(|| "this assembly needs more registers than sic can give it".to_owned())
    }

    fn general(&mut self) -> Result<Register, String> {
        self.take((0..GENERAL.len()).map(Register::General))
    }

    fn place(&mut self, operand: &AsmOperand, layouts: &Layouts) -> Result<Placed, String> {
        let AsmOperand { name, constraint, value } = operand;
        let whole = constraint.as_str();
        let (is_read, is_written) = (!whole.contains('='), whole.contains(['=', '+']));
        let bytes = layouts.size(value.ty.value()).unwrap_or(u64::MAX);
        // Commas part alternatives, and the first will do.
        let letters =
            whole.split(',').next().unwrap_or_default().trim_matches(['=', '+', '&', '%']);
        let placed =
            |location, slot| Placed { name: *name, location, bytes, is_read, is_written, slot };

        let by_name =
            |other: &Placed| other.name.is_some_and(|name| letters == format!("[{name}]"));
        let tied = letters.parse().ok().or_else(|| self.operands.iter().position(by_name));
        if let Some(&Placed { location: location @ Location::Register(_), slot, .. }) =
            tied.and_then(|position: usize| self.operands.get(position))
            && bytes <= 8
        {
            return Ok(placed(location, slot));
        }
        let constant = match (Evaluator { layouts, known: None }).value(value) {
            Some(Constant::Int(number)) => Some(number as i64),
            _ => None,
        };
        let allows = |some: &str| {
            !letters.contains(['@', '[', '{']) && letters.contains(|it| some.contains(it))
        };
        let fits = |number: &i64| {
            // An instruction that could take a register instead takes at most 32 bits.
            let is_short = i32::try_from(*number).is_ok() || !allows("rgqX");
            is_short
                && CONSTANTS
                    .iter()
                    .any(|&(some, low, high)| allows(some) && (low..=high).contains(number))
        };
        let location = if let Some(number) = constant.filter(fits) {
            Location::Constant(number)
        } else if let Some(register) = fixed(whole).filter(|_| bytes <= 8) {
            Location::Register(register)
        } else if allows("rgqlpX") && bytes <= 8 && (value.ty.element().is_none() || !allows("mg"))
        {
            Location::Register(self.general()?)
        } else if allows("QR") && bytes <= 8 {
            Location::Register(
                self.take([0, 1, 2, FIRST_CALLEE_SAVED].into_iter().map(Register::General))?,
            )
        } else if allows("xv") && bytes <= 16 {
            Location::Register(self.take((0..16).map(Register::Vector))?)
        } else if allows("moVgX") {
            Location::Memory(self.general()?)
        } else {
            return Err(format!("the constraint {whole:?} is not supported for this operand"));
        };
        Ok(placed(location, self.operands.len()))
    }
}
