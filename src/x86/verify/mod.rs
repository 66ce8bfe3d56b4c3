//! The rules of the seven languages, as their doc comments state them.

mod calls;
mod control;
mod operands;
mod places;
mod stack;
mod values;

use super::{Function, Inst, InstKind, Operand, Role, Size};
use sic_core::framework::Verdict;
use sic_core::require;
use sic_tac::Globals;

/// One of the languages. Most rules hold from some stage on, or up to one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Stage {
    Selected,
    Lowered,
    Slotted,
    Aligned,
    Patched,
    Framed,
    Final,
}

/// The verifier of a stage.
pub(super) fn at(stage: Stage) -> impl Fn(&Globals, &[&Function]) -> Verdict {
    move |globals, functions| {
        let symbols = globals.verify(functions.iter().map(|function| function.symbol))?;
        functions.iter().try_for_each(|function| {
            calls::signature(function).map_err(|violation| violation.in_function(function.name))
        })?;
        require!(
            functions.windows(2).all(|pair| pair[0].abi == pair[1].abi),
            "the functions follow different conventions"
        );
        let signatures = calls::Signatures::new(globals, functions);
        // Each check relies on those before it.
        let verify = |function: &Function| {
            calls::forms(function, stage)?;
            control::blocks(function, stage)?;
            stack::frame(function, stage)?;
            operands::verify(function, &symbols, stage)?;
            places::verify(function, stage)?;
            calls::verify(function, &signatures)?;
            values::verify(function, stage)?;
            if stage >= Stage::Framed {
                stack::depths(function)?;
            }
            if stage == Stage::Final {
                control::reaches(function)?;
            }
            Verdict::Ok(())
        };
        functions.iter().try_for_each(|function| {
            verify(function).map_err(|violation| violation.in_function(function.name))
        })
    }
}

/// Checks some instructions, and points at the first that fails.
fn each_inst<'a>(
    insts: impl IntoIterator<Item = &'a Inst>,
    mut check: impl FnMut(&InstKind) -> Verdict,
) -> Verdict {
    let mut insts = insts.into_iter();
    insts.try_for_each(|inst| check(&inst.kind).map_err(|violation| violation.at(inst, inst.pos)))
}

/// Checks the operands of an instruction.
fn each_operand(
    kind: &InstKind,
    mut check: impl FnMut(&Operand, Role, Size) -> Verdict,
) -> Verdict {
    let mut verdict = Ok(());
    kind.operands(|operand, role, size| {
        if verdict.is_ok() {
            verdict = check(operand, role, size);
        }
    });
    verdict
}
