//! How much an instruction or a call may do, beyond giving a result.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Alias, Definitions, Function, Inst, InstKind};

/// The most that some code does. At any level it may fail a check, or never end.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
pub enum Effect {
    /// Its operands alone decide its result.
    Pure,
    /// It also reads memory that may change.
    ReadOnly,
    /// It may write memory, allocate, print or read input.
    #[default]
    Any,
}

impl Effect {
    /// Whether it promises nothing.
    pub fn is_any(&self) -> bool {
        *self == Effect::Any
    }
}

impl Inst {
    /// The most that it does. For a call, that is what the call is marked with.
    pub fn effect(&self) -> Effect {
        match self.kind {
            InstKind::Assign { .. }
            | InstKind::Check { .. }
            | InstKind::CheckDivision { .. }
            | InstKind::Load { alias: Alias::Fixed {}, .. } => Effect::Pure,
            InstKind::Load { alias: Alias::Any {} | Alias::Class { .. }, .. } => Effect::ReadOnly,
            InstKind::Call { effect, .. } => effect,
            _ => Effect::Any,
        }
    }

    /// Whether it is a call that promises to change nothing.
    pub fn is_marked_call(&self) -> bool {
        matches!(self.kind, InstKind::Call { effect: Effect::Pure | Effect::ReadOnly, .. })
    }
}

impl Function {
    /// In SSA form, whether it makes two pure calls of itself in a row whose arguments differ only
    /// by constants, as `f(n - 1) + f(n - 2)` does. Those soon come to ask for the same values.
    pub fn has_overlapping_recursion(&self) -> bool {
        let is_recursion =
            |inst: &&Inst| inst.callee() == Some(self.symbol) && inst.effect() == Effect::Pure;
        if !self.insts().any(|inst| is_recursion(&inst)) {
            return false;
        }
        let definitions = Definitions::new(self);
        let bases = |call: &Inst| {
            let mut bases = Vec::new();
            call.operands(|&arg| bases.push(definitions.base_and_offset(arg).0));
            bases
        };
        self.blocks.iter().any(|block| {
            let mut seen = FxHashSet::default();
            block.insts.iter().filter(is_recursion).any(|call| !seen.insert(bases(call)))
        })
    }
}
