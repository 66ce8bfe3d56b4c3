//! Turns three-address code into x86 instructions over virtual registers.
//!
//! It reads `tac::InstKind`, `tac::Expr` and `tac::Terminator`, and writes these:
//!
//! ```text
//! InstKind  Mov { size, dest, src }          Unary { op, size, dest }
//!           Binary { op, size, dest, src }   SpreadSign { size }    Idiv { size, src }
//!           Cmp { size, left, right }        Set { cond, dest }     Lea { size, dest, src }
//!           Extend { signed, from, size, dest, src }
//!           Invoke(Box<Invocation { callee, args, result, .. }>)    Return { result }
//!           Jcc { cond, target, reach }      Jmp { target, reach }  Trap {}
//! Arg::new(size, value)
//! Operand   Var(var)    Imm(value)    Reg(Reg::Rax)    Mem(address)
//! ```
//!
//! `ty.into()` is the `Size` of a type, and `cond.into()` the x86 `Cond` of a comparison. A `reach`
//! is `None` until a later pass. No call of Si's is `variadic`.

use sic::framework::{Context, FunctionPass, Supply};
use sic::lang::tac::{self, Bare};
// The starter does not use all of these yet, but your pass probably will.
#[allow(unused_imports)]
use sic::lang::x86::{
    Abi, Address, Arg, BinaryOp, Block, Callee, Cond, Frame, Function, Inst, InstKind, Invocation,
    Operand, Param, Reg, Selected, Size, UnaryOp, Var,
};

#[sic::pass]
pub struct SelectInstructions {
    /// Whether to look for patterns of several instructions. `naive.ron` says not to.
    #[allow(dead_code)]
    pub fold: bool,
}

impl FunctionPass for SelectInstructions {
    const NAME: &str = "select-instructions";
    type Input = Bare;
    type Output = Selected;

    fn run(&self, Bare(function): Bare, _: &Context) -> Selected {
        let mut vars = function.vars;
        let block = |block: &tac::Block| {
            let insts = select_block(block, function.result.map(Size::from), &mut vars);
            Block { label: block.label, align: None, insts }
        };
        let param = |param: &tac::Param| Param::new(param.var, param.ty.into());
        Selected(Function {
            symbol: function.symbol,
            name: function.name,
            exported: function.exported,
            abi: Abi::default(),
            params: function.params.iter().map(param).collect(),
            result: function.result.map(Size::from),
            result_shape: None,
            variadic: false,
            frame: Frame::default(),
            blocks: function.blocks.iter().map(block).collect(),
            vars,
            labels: function.labels,
            pos: function.pos,
        })
    }
}

/// The x86 instructions for one block. `vars.temporary()` gives a new virtual register.
fn select_block(block: &tac::Block, _result: Option<Size>, _vars: &mut Supply<Var>) -> Vec<Inst> {
    // TODO: translate each of `block.insts`, then `block.end`.
    vec![InstKind::Trap {}.at(block.end_pos)]
}
