//! A run of a program on some machine, step by step, as text that is ready to be shown.

use serde::Serialize;

use super::Listing;
use crate::framework::{Ending, Host, Pos, Symbol};

/// Runs a verified program of the language `L`, and keeps as many steps as the host's limit allows:
/// the first ones, or if it can, those of the host's [`Window`].
pub type Record<L> = fn(&L, &mut Host) -> Recording;

/// Which part of a run a recorder is to keep. By default that is the start.
#[derive(Default)]
pub struct Window<'a> {
    /// Where the recording starts.
    pub cue: Cue<'a>,
    /// How many steps may go unrecorded: those before the cue, and those that follow the recording
    /// on the way to the program's end.
    pub most_unrecorded: u64,
    /// How many steps came before the recording. The recorder fills this in.
    pub skipped: u64,
}

/// Where a recording starts.
#[derive(Clone, Copy, Default)]
pub enum Cue<'a> {
    /// With the program.
    #[default]
    Start,
    /// After this many steps.
    Step(u64),
    /// At the first instruction to run whose function and place in the source pass this test.
    Code(&'a dyn Fn(Symbol, Pos) -> bool),
}

/// A run.
pub struct Recording {
    /// The program's code.
    pub listing: Listing,
    /// The state at the start, and after each step. There are none if the program cannot start,
    /// or if it does not reach the [`Cue`].
    pub snapshots: Vec<Snapshot>,
    /// How the run ended.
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
