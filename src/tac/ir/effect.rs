//! How much an instruction or a call may do, beyond giving a result.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Alias, Inst, InstKind};

/// The side effects that some code may have. At any level it may fail a check, never end, or
/// use stack objects of its own.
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
