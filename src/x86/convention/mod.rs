//! Calling conventions, as data.

mod microsoft;
mod placer;
mod system_v;

pub use placer::{Piece, Placer, Route};
pub use system_v::va_list;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Reg::{self, *};
use super::{Class, RegSet, Shape};
use sic_core::framework::{Os, Target};

/// The register that `patch-instructions` carries values in. No earlier pass may use it.
pub const SCRATCH: Reg = R11;

/// The register that `patch-instructions` builds addresses in. Earlier passes may use it in a
/// function whose addresses are made of real registers alone.
pub const SECOND_SCRATCH: Reg = R10;

/// The function that touches each page of a large frame on Windows, under MinGW's name for it. It
/// takes the size in rax, and needs neither shadow space nor an aligned stack.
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

/// The kind of register that each 8 bytes of an aggregate need, if they need one.
pub type Classes = [Option<Class>; 2];

/// Where arguments and results travel, and which registers outlive a call.
#[derive(Debug)]
pub struct Convention {
    /// The registers of the first integer arguments. The others go on the stack, 8 bytes each.
    pub arguments: &'static [Reg],
    /// The same for floats.
    pub float_arguments: &'static [Reg],
    /// Whether an argument's position picks its register, so that it uses up one of each kind.
    pub is_positional: bool,
    /// The register of an integer result, then the one for the rest of an aggregate.
    pub results: &'static [Reg],
    /// The same for floats.
    pub float_results: &'static [Reg],
    /// The register that tells a variadic callee how many floats are in registers, if one does.
    pub float_count: Option<Reg>,
    /// How an aggregate is cut up for registers. With no answer, it travels in memory.
    pub classify: fn(&Shape) -> Option<Classes>,
    /// Whether an argument that travels in memory is copied by the caller, who passes the copy's
    /// address. If not, it lies among the arguments on the stack.
    pub passes_copies: bool,
    /// The registers that a function must leave as it found them, apart from `rsp`.
    pub callee_saved: RegSet,
    /// The bytes that a caller leaves free for the callee, below the arguments on the stack.
    pub shadow_space: u32,
    /// Whether the system's unwinder dictates the form of a frame. It is then built at the entry,
    /// with a probe and one step of `rsp`, is always aligned, and is left by no indirect jump.
    pub has_rigid_frames: bool,
    /// The size of a program's stack.
    pub stack_bytes: usize,
    /// The register that `patch-instructions` carries floats in. It is caller-saved.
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
    /// The registers that a call destroys.
    pub fn caller_saved(&self) -> RegSet {
        RegSet::ALL - self.callee_saved - Rsp
    }

    /// The register that `patch-instructions` carries values of this kind in.
    pub fn scratch(&self, class: Class) -> Reg {
        match class {
            Class::General => SCRATCH,
            Class::Vector => self.float_scratch,
        }
    }

    /// Whether an argument of this shape travels as the address of a copy.
    pub fn passes_copy(&self, shape: &Shape) -> bool {
        self.passes_copies && (self.classify)(shape).is_none()
    }

    /// Whether the shadow space gives each argument register a home. If so, a `va_list` is a plain
    /// pointer. If not, it is a [`va_list`].
    pub fn has_homes(&self) -> bool {
        self.shadow_space > 0
    }

    /// The integer register that a variadic call must fill with the same bits as `float`, if any.
    pub fn twin(&self, float: Reg) -> Option<Reg> {
        let position = self.float_arguments.iter().position(|&reg| reg == float)?;
        self.has_homes().then(|| self.arguments[position])
    }

    /// The register of a result that is no aggregate.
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

    /// Every register that a variadic call can fill.
    pub fn variadic_registers(&self) -> RegSet {
        self.argument_registers() | RegSet::from_iter(self.float_count)
    }
}
