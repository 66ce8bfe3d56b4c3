//! What a calling convention needs to know beyond the types of scalars.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arg, MemoryType, Operand};

/// The layout of an aggregate that is passed or returned by value.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    pub bytes: u32,
    /// A power of two, up to 16.
    pub align: u32,
    /// Its scalars, each with its offset. They may overlap. A shape of more than 16 bytes may list
    /// none, since no convention looks at them.
    pub cells: Vec<(u32, MemoryType)>,
    /// Whether it starts with an 80-bit float, which no cell can describe. Any cells overlap that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub extended: bool,
}

/// How a function takes aggregates and further arguments, or how a call gives them.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Passing {
    /// The shapes of the arguments, by position. Those past the end have none.
    ///
    /// An argument with a shape is the address of the bytes to pass. A parameter with a shape is
    /// the address of the callee's own copy.
    pub shapes: Vec<Option<Shape>>,
    /// The shape of the result.
    ///
    /// The function returns the `I64` address of the bytes. A call has no result variable, but one
    /// more argument at the end: the address to put them at, which the callee cannot otherwise
    /// reach.
    pub result: Option<Shape>,
    /// If the callee is variadic, or may be, how many of the arguments are fixed.
    pub fixed: Option<usize>,
}

static PLAIN: Passing = Passing { shapes: Vec::new(), result: None, fixed: None };

impl Passing {
    /// What a call's `passing` field stands for.
    pub fn of(field: &Option<Box<Passing>>) -> &Passing {
        field.as_deref().unwrap_or(&PLAIN)
    }

    /// The value for a call's `passing` field.
    pub fn boxed(self) -> Option<Box<Passing>> {
        (!self.is_plain()).then(|| Box::new(self))
    }

    /// Whether there are only scalars, and a fixed number of them.
    pub fn is_plain(&self) -> bool {
        self.shapes.iter().all(Option::is_none) && self.result.is_none() && self.fixed.is_none()
    }

    /// The shape of the argument or parameter at `position`.
    pub fn shape(&self, position: usize) -> Option<&Shape> {
        self.shapes.get(position)?.as_ref()
    }

    /// The arguments that a call passes, and the address for its result if that has a shape.
    pub fn split<'a>(&self, args: &'a [Arg]) -> (&'a [Arg], Option<Operand>) {
        match args.split_last() {
            Some((last, passed)) if self.result.is_some() => (passed, Some(last.value)),
            _ => (args, None),
        }
    }
}
