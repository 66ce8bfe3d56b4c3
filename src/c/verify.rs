//! The rules of every tree language of C. Each part says from which stage on it holds.

mod declarations;
mod expressions;
mod initialisers;
mod shape;
mod statements;
mod written;

use super::any::Program;
use super::stages::Stage;
use sic_core::framework::Verdict;

pub(super) fn program(program: &Program, stage: Stage) -> Verdict {
    shape::program(program, stage)?;
    if stage < Stage::Typed {
        written::program(program, stage)
    } else {
        declarations::program(program, stage)
    }
}
