//! The rules of guaranteed tail calls: nothing is left for the caller to do, or to keep.

use crate::{Block, Function, Globals, Inst, InstKind, Passing, TailCallBuffer, Terminator};
use sic_core::framework::Verdict;
use sic_core::require;

pub(super) fn verify(function: &Function) -> Verdict {
    for block in &function.blocks {
        for (position, call) in block.insts.iter().enumerate().filter(|it| it.1.is_tail_call()) {
            tail_call(call, &block.insts[position + 1..], block, function)
                .map_err(|violation| violation.at(call, call.pos))?;
        }
    }
    Ok(())
}

fn tail_call(call: &Inst, after: &[Inst], block: &Block, function: &Function) -> Verdict {
    require!(after.is_empty(), "`{}` follows a tail call, which must end its block", after[0]);
    let result = call.result().map(|(var, _)| var.into());
    require!(
        matches!(block.end, Terminator::Return { value } if value.is_none() || value == result),
        "a tail call's result must be returned at once, but its block ends with `{}`",
        block.end
    );
    require!(
        function.passing.is_plain(),
        "a function that is variadic or passes aggregates cannot make a tail call"
    );
    require!(
        matches!(&call.kind, InstKind::Call { passing, .. } if Passing::of(passing).is_plain()),
        "a tail call cannot be variadic or pass aggregates"
    );
    require!(call.intrinsic().is_none(), "a call of an intrinsic cannot be a tail call");
    Ok(())
}

/// What `tac-bare` asks: the program declares what a back end needs for many arguments.
pub(super) fn buffer(globals: &Globals, functions: &[&Function]) -> Verdict {
    let Some(bytes) = TailCallBuffer::bytes(functions.iter().copied()) else { return Ok(()) };
    let (routine, buffer) = (TailCallBuffer::ROUTINE, TailCallBuffer::SYMBOL);
    require!(
        globals.externs.iter().any(|it| it.symbol.as_str() == routine && it.unchecked),
        "a tail call with many arguments needs the extern `{routine}`, with no signature"
    );
    let datum = globals.data.iter().find(|datum| datum.symbol.as_str() == buffer);
    require!(
        datum.is_some_and(|datum| datum.writable && datum.bytes() >= bytes),
        "a tail call with many arguments needs the writable datum `{buffer}`, of {bytes} bytes"
    );
    Ok(())
}

/// Before that, the buffer's symbol must be free for `lower-checks` to define.
pub(super) fn buffer_is_free(globals: &Globals, functions: &[&Function]) -> Verdict {
    let mut symbols = functions.iter().map(|function| function.symbol).chain(globals.symbols());
    let is_taken = symbols.any(|symbol| symbol.as_str() == TailCallBuffer::SYMBOL);
    require!(
        !is_taken || TailCallBuffer::bytes(functions.iter().copied()).is_none(),
        "the name `{}` is needed for tail calls with many arguments",
        TailCallBuffer::SYMBOL
    );
    Ok(())
}
