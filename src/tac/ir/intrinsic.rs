//! Intrinsics: operations that look like calls, but for which a back end writes instructions.
//!
//!     old = call @fetch-add.i32(counter, 1)      =>      lock xadd [counter], old
//!
//! The optimiser treats one as it does a call of a function that it cannot see, which may read and
//! write any memory. So a new intrinsic needs no change to any optimisation. It needs a name and a
//! signature here, a meaning in the interpreter, and instructions in `select-instructions`.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AtomicOp, ExtendedOp, MemoryType, StackOp, Ty};
use sic_core::framework::Symbol;

/// An operation that is written as a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub enum Intrinsic {
    /// `(address)`: does nothing, but the optimiser moves no load or store across it, and forgets
    /// what the address leads to.
    Barrier {},
    /// An operation on the stack, or on the frame of the function that has it.
    Stack {
        op: StackOp,
    },
    /// An operation on 80-bit floats, which lie in memory.
    Extended {
        op: ExtendedOp,
    },
    /// `(code, address)`: calls the machine code that lies in the data at `code`, and passes it
    /// the address. No interpreter can run it.
    MachineCode {},
    Atomic {
        op: AtomicOp,
        cell: MemoryType,
    },
}

/// What the [symbol](Intrinsic::symbol) of an intrinsic starts with.
const PREFIX: &str = "__intrinsic.";

impl Intrinsic {
    /// Every one.
    pub fn all() -> Vec<Intrinsic> {
        let mut all = vec![Intrinsic::Barrier {}, Intrinsic::MachineCode {}];
        for op in AtomicOp::ALL {
            all.extend(AtomicOp::TYPES.map(|cell| Intrinsic::Atomic { op, cell }));
        }
        all.extend(StackOp::ALL.map(|op| Intrinsic::Stack { op }));
        all.extend(ExtendedOp::ALL.map(|op| Intrinsic::Extended { op }));
        all
    }

    /// The types of its parameters, and of its result.
    pub fn types(self) -> (Vec<Ty>, Option<Ty>) {
        match self {
            Intrinsic::Barrier {} => (vec![Ty::I64], None),
            Intrinsic::MachineCode {} => (vec![Ty::I64, Ty::I64], None),
            Intrinsic::Atomic { op, cell } => op.types(cell),
            Intrinsic::Stack { op } => op.types(),
            Intrinsic::Extended { op } => op.types(),
        }
    }

    /// The one that is written with this name.
    pub fn from_text(text: &str) -> Option<Intrinsic> {
        static BY_TEXT: LazyLock<BTreeMap<String, Intrinsic>> =
            LazyLock::new(|| Intrinsic::all().into_iter().map(|it| (it.to_string(), it)).collect());
        BY_TEXT.get(text).copied()
    }

    /// A name under which a front end may treat it as an outside function until it writes `tac`.
    /// No name in a program can be the same.
    pub fn symbol(self) -> Symbol {
        Symbol::new(&format!("{PREFIX}{self}").replace('-', "_"))
    }

    /// The one that has this [symbol](Intrinsic::symbol).
    pub fn from_symbol(symbol: Symbol) -> Option<Intrinsic> {
        Intrinsic::from_text(&symbol.as_str().strip_prefix(PREFIX)?.replace('_', "-"))
    }
}

impl Display for Intrinsic {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Intrinsic::Barrier {} => write!(f, "barrier"),
            Intrinsic::Stack { op } => f.write_str(op.name()),
            Intrinsic::Extended { op } => write!(f, "{}.f80", op.name()),
            Intrinsic::MachineCode {} => write!(f, "machine-code"),
            Intrinsic::Atomic { op, cell } => write!(f, "{op}.{cell}"),
        }
    }
}
