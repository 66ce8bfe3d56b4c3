//! Pads each frame so that `rsp` is a multiple of 16 at every call.
//!
//! ```text
//! Frame { frame_pointer: bool, saved: RegSet, locals: u32, padding: u32, outgoing: u32 }
//! ```
//!
//! `function.makes_calls()` says whether there is a `Call`.

use sic::framework::{Context, FunctionPass};
use sic::lang::x86::{Aligned, Function, Slotted};

#[sic::pass]
pub struct AlignFrames;

impl FunctionPass for AlignFrames {
    const NAME: &str = "align-frames";
    type Input = Slotted;
    type Output = Aligned;

    fn run(&self, Slotted(mut function): Slotted, _: &Context) -> Aligned {
        align(&mut function);
        Aligned(function)
    }
}

fn align(_function: &mut Function) {
    // TODO: set `function.frame.padding`.
}
