//! Calling conventions, as data.
//!
//! A calling convention says where arguments and results are passed, and who saves which registers.
//! A callee-saved register has the same value after a call as before it, so a function that writes
//! one must save and restore it. Any call may overwrite (clobber) the caller-saved registers. See
//! Appel, Modern Compiler Implementation, chapter 6.

mod microsoft;
mod placer;
mod system_v;

pub use placer::{Piece, Placer, Route};
pub use system_v::va_list;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Reg::{self, R10, R11, Rsp};
use super::{Class, RegSet, Shape};
use sic_core::framework::{Os, Target};

/// The scratch register, which `patch-instructions` uses for temporary values. No earlier pass may
/// use it.
pub const SCRATCH: Reg = R11;

/// The register that `patch-instructions` builds addresses in. Earlier passes may use it in a
/// function whose addresses are made of real registers alone.
pub const SECOND_SCRATCH: Reg = R10;

/// The stack probe of Windows, under MinGW's name for it: a function that touches each page of a
/// large frame. It takes the size in rax, and needs neither shadow space nor an aligned stack.
pub const PROBE: &str = "___chkstk_ms";

/// The name of a calling convention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Abi {
    #[default]
    SystemV,
    Microsoft,
}

impl From<Target> for Abi {
    fn from(target: Target) -> Abi {
        match target.os {
            Os::Linux => Abi::SystemV,
            Os::Windows => Abi::Microsoft,
        }
    }
}

/// The register class of each 8 bytes of an aggregate (an "eightbyte" in System V's terms), or
/// `None` if they hold no data.
pub type Classes = [Option<Class>; 2];

/// Where arguments and results are passed, and which registers are callee-saved.
#[derive(Debug)]
pub struct Convention {
    /// The registers of the first integer arguments. The others go on the stack, 8 bytes each.
    pub arguments: &'static [Reg],
    /// The same for floats.
    pub float_arguments: &'static [Reg],
    /// Whether an argument's position picks its register, so that it uses up one register of each
    /// class.
    pub is_positional: bool,
    /// The register of an integer result, then the one for the rest of an aggregate.
    pub results: &'static [Reg],
    /// The same for floats.
    pub float_results: &'static [Reg],
    /// Whether an 80-bit float is returned in `st0`, the top of the [x87's stack](crate::X87Op).
    pub has_x87_result: bool,
    /// The register that tells a variadic callee how many floats are in registers, if one does.
    pub float_count: Option<Reg>,
    /// Classifies an aggregate for passing in registers. If it returns `None`, the aggregate is
    /// passed in memory.
    pub classify: fn(&Shape) -> Option<Classes>,
    /// Whether an aggregate in memory is passed by reference: the caller copies it, and passes the
    /// copy's address. If not, it is copied among the arguments on the stack.
    pub passes_copies: bool,
    /// The registers that a function must leave as it found them, apart from `rsp`.
    pub callee_saved: RegSet,
    /// The size of the shadow space: the bytes below the arguments on the stack, which the caller
    /// reserves for the callee to save its register arguments in.
    pub shadow_space: u32,
    /// Whether prologues and epilogues must have the fixed form that structured exception handling
    /// (SEH) on Windows can unwind. The prologue is then at the entry, and lowers `rsp` in one step
    /// after any stack probe. The frame is always aligned, and no epilogue ends in an indirect
    /// jump.
    pub uses_seh: bool,
    /// The size of a program's stack.
    pub stack_bytes: usize,
    /// The scratch register that `patch-instructions` uses for floats. It is caller-saved.
    pub float_scratch: Reg,
}

impl Abi {
    /// Its rules.
    pub fn convention(self) -> &'static Convention {
        match self {
            Abi::SystemV => &system_v::CONVENTION,
            Abi::Microsoft => &microsoft::CONVENTION,
        }
    }
}

impl Convention {
    /// The caller-saved registers: those that a call may clobber.
    pub fn caller_saved(&self) -> RegSet {
        RegSet::ALL - self.callee_saved - Rsp
    }

    /// The scratch register of a register class.
    pub fn scratch(&self, class: Class) -> Reg {
        match class {
            Class::General => SCRATCH,
            Class::Vector => self.float_scratch,
        }
    }

    /// Whether an argument of this shape is passed as the address of a copy.
    pub fn passes_copy(&self, shape: &Shape) -> bool {
        self.passes_copies && (self.classify)(shape).is_none()
    }

    /// Whether a result of this shape is returned in `st0`: it is an 80-bit float and nothing else.
    pub fn returns_in_x87(&self, shape: &Shape) -> bool {
        self.has_x87_result && shape.extended && shape.cells.is_empty() && shape.bytes <= 16
    }

    /// Whether the caller reserves shadow space, with a word for each argument register. If so, a
    /// `va_list` is a plain pointer. If not, it has the layout in [`va_list`].
    pub fn has_shadow_space(&self) -> bool {
        self.shadow_space > 0
    }

    /// The integer register in which a variadic call must also pass the bits of `float`, if any.
    pub fn integer_register_for(&self, float: Reg) -> Option<Reg> {
        let position = self.float_arguments.iter().position(|&reg| reg == float)?;
        self.has_shadow_space().then(|| self.arguments[position])
    }

    /// The register of a result that is not an aggregate.
    pub fn result(&self, class: Class) -> Reg {
        match class {
            Class::General => self.results[0],
            Class::Vector => self.float_results[0],
        }
    }

    /// Every register that can hold a result.
    pub fn result_registers(&self) -> RegSet {
        RegSet::of(self.results) | RegSet::of(self.float_results)
    }

    /// Every register that can hold an argument.
    pub fn argument_registers(&self) -> RegSet {
        RegSet::of(self.arguments) | RegSet::of(self.float_arguments)
    }

    /// Every register that a variadic call can pass something in.
    pub fn variadic_registers(&self) -> RegSet {
        self.argument_registers() | RegSet::from_iter(self.float_count)
    }
}
