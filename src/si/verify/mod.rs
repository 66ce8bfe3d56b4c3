//! The rules of the tree languages, as their doc comments state them. Each adds to the last.

mod declarations;
mod expressions;
mod names;
mod paths;
mod shape;
mod types;

use std::fmt::Display;

use super::any::{Binding, Function, Program};
use super::print::excerpt;
use super::stages::Stage;
use sic_core::framework::{Span, Verdict, Violation};

pub(super) fn program(program: &Program, stage: Stage) -> Verdict {
    let each_function = |rules: &dyn Fn(&Function, &[Binding]) -> Verdict| {
        program.bodies().try_for_each(|(function, captures)| {
            rules(function, captures).map_err(|violation| violation.in_function(function.name))
        })
    };
    shape::verify(program, stage)?;
    if stage >= Stage::Unique {
        each_function(&|function, captures| names::verify(function, captures, stage))?;
    }
    if stage >= Stage::Typed {
        let declared = declarations::collect(program, stage)?;
        types::verify_globals(program, &declared)?;
        each_function(&|function, captures| types::verify(function, captures, &declared))?;
    }
    if stage >= Stage::Returning {
        each_function(&|function, _| paths::verify(function))?;
    }
    Ok(())
}

/// Points a violation at a node.
fn at(node: &impl Display, span: Span) -> impl FnOnce(Violation) -> Violation {
    move |violation| violation.at(excerpt(node), span)
}
