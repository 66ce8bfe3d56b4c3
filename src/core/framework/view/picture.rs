//! Pictures of a function. They say what is to be shown, and leave the layout to the viewer.

use serde::Serialize;

/// A picture that goes with a function's lines, which it counts from 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Picture {
    /// The control-flow graph.
    Flow {
        /// The first is the entry.
        blocks: Vec<FlowBlock>,
    },
    /// The live ranges of variables, and their interference graph.
    Variables {
        /// The nodes of the graph.
        variables: Vec<Variable>,
    },
    /// The layout of the stack frame.
    Frame {
        /// From high addresses to low.
        regions: Vec<FrameRegion>,
    },
}

/// A node of a control-flow graph.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct FlowBlock {
    /// Its first line, which is its label, and the line after its last.
    pub lines: [usize; 2],
    /// The edges to its successors.
    pub edges: Vec<Edge>,
}

/// An edge of a control-flow graph.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Edge {
    /// The position of the block that it leads to.
    pub to: usize,
    /// When it is taken. Empty if there is no choice.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub when: String,
}

/// A variable that competes for a register.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Variable {
    /// As the function's text has it.
    pub name: String,
    /// Its register or stack slot, if that has been decided.
    pub storage: Option<Storage>,
    /// Where it is live, in half lines: `2n` is the top of line `n`, and `2n + 1` its middle.
    pub live: Vec<[usize; 2]>,
    /// The lines that write it.
    pub writes: Vec<usize>,
    /// The lines that read it.
    pub reads: Vec<usize>,
    /// The positions of the earlier variables that it interferes with.
    pub neighbours: Vec<usize>,
    /// The positions of the earlier variables that a move joins it to.
    pub move_related: Vec<usize>,
    /// The registers that it cannot have, as text.
    pub avoids: String,
}

/// Where a register allocator has put a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Storage {
    /// A register. Its number picks its colour.
    Register {
        /// As assembly has it.
        name: &'static str,
        /// Different for any two registers that one variable could have.
        number: u8,
    },
    /// The stack.
    Spilled,
}

/// A part of a stack frame.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct FrameRegion {
    /// How the code refers to its lowest byte.
    pub address: String,
    /// Its size.
    pub bytes: u32,
    /// What it holds.
    pub label: String,
    /// What it is for.
    pub purpose: Purpose,
}

/// What a part of a frame is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// An argument, of this function or of one that it calls.
    Argument,
    /// The return address.
    #[serde(rename = "return")]
    ReturnAddress,
    /// A callee-saved register.
    Saved,
    /// A variable or an object.
    Local,
    /// Unused bytes that align the frame.
    Padding,
}
