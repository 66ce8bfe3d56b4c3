//! A run of a program on some machine, step by step, as text that is ready to be shown.

use serde::Serialize;

use super::Listing;
use crate::framework::{Ending, Host};

/// Runs a verified program of the language `L`, and keeps every step up to the host's limit.
pub type Record<L> = fn(&L, &mut Host) -> Recording;

/// A run.
pub struct Recording {
    /// The program's code.
    pub listing: Listing,
    /// The state at the start, and after each step. There are none if the program cannot start.
    pub snapshots: Vec<Snapshot>,
    /// Why there are no more.
    pub ending: Ending,
}

/// One step, and the state after it.
pub struct Snapshot {
    /// The chunk and the line of the instruction that ran. The start has none.
    pub at: Option<(usize, usize)>,
    /// What else happened, such as a store or a call of the runtime.
    pub remark: String,
    /// The registers that changed, with their values. The start has all that are shown from there.
    pub registers: Vec<(&'static str, String)>,
    /// The stack, from high addresses to low.
    pub stack: Vec<StackRow>,
    /// How many bytes the program has printed so far.
    pub printed: usize,
}

/// A row in a drawing of the stack.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct StackRow {
    /// The function whose frame starts at this row, if one does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<&'static str>,
    /// Its lowest address. Empty in a row that stands for frames that are left out.
    pub address: String,
    /// Empty where nothing has been written.
    pub value: String,
    /// What it is for.
    pub label: String,
    /// The registers that point at it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub pointers: String,
}
