//! Switch conversion: replaces a dense switch that only chooses a constant by a lookup in a table.
//!
//!     switch (x)                  const table = 31, 28, 31, 30
//!         case 0: n = 31          if (x <u 4)
//!         case 1: n = 28    =>        n = table[x]
//!         case 2: n = 31
//!         case 3: n = 30
//!
//! A jump through a table is hard to predict, and a load from one needs no prediction. The cases
//! must all jump to one block, as they do once `merge-blocks` has bypassed the empty blocks
//! between.

use rustc_hash::FxHashSet;

use crate::framework::{Context, Module, Symbol};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{
    Alias, BinaryOp, Block, Builder, Cond, Datum, Expr, Function, Item, MemoryType, Operand, Ssa,
    Target, Terminator, Test, Ty, UnaryOp, is_dense,
};

pub fn make(module: &mut Module<Ssa>, cx: &Context) {
    let functions = module.functions.iter().map(|function| function.symbol);
    let taken: FxHashSet<Symbol> = functions.chain(module.globals.symbols()).collect();
    let mut names = (1..)
        .map(|number| Symbol::new(&format!("sic_table_{number}")))
        .filter(|it| !taken.contains(it));
    for Ssa(function) in &mut module.functions {
        let ids = function.block_ids();
        for position in 0..function.blocks.len() {
            let Some(choice) = Choice::of(&function.blocks[position].end) else { continue };
            let cell = function.blocks[ids[choice.target.label]].params[choice.position].ty.cell();
            if cell == MemoryType::V128 {
                continue;
            }
            let symbol = names.next().expect("there is no end of numbers");
            let items = choice.constants.iter().map(|&value| Item::Int { cell, value });
            module.globals.data.push(Datum::private(symbol, false, items.collect()));
            look_up(function, position, choice, symbol, cell);
            cx.count("switches tabulated", 1);
        }
    }
}

/// A switch whose cases differ in one constant argument.
struct Choice {
    value: Operand,
    ty: Ty,
    first: i64,
    /// The argument for each value from `first` up.
    constants: Vec<i64>,
    target: Target,
    position: usize,
    default: Target,
}

impl Choice {
    fn of(end: &Terminator) -> Option<Choice> {
        let Terminator::Switch { value, ty, ref cases, ref default } = *end else { return None };
        if !is_dense(cases) {
            return None;
        }
        let ((first, target), (last, _)) = (cases.first()?, cases.last()?);
        let differs =
            |other: &Target| other.args.iter().zip(&target.args).position(|(a, b)| a != b);
        let position = cases.iter().find_map(|(_, other)| differs(other))?;
        let constant = |value| {
            let other =
                end.certain_target(|_| Some(value)).filter(|it| it.label == target.label)?;
            let mut pairs = other.args.iter().zip(&target.args).enumerate();
            let others_agree = pairs.all(|(at, (a, b))| at == position || a == b);
            if others_agree { other.args.get(position)?.constant() } else { None }
        };
        let constants = (*first..=*last).map(constant).collect::<Option<_>>()?;
        Some(Choice {
            value,
            ty,
            first: *first,
            constants,
            target: target.clone(),
            position,
            default: default.clone(),
        })
    }
}

/// Ends the block at `position` with a test of the bounds, which leads to a load from `table`.
fn look_up(
    function: &mut Function,
    position: usize,
    choice: Choice,
    table: Symbol,
    cell: MemoryType,
) {
    let (ty, label) = (choice.ty, function.labels.fresh(crate::symbol!("look_up")));
    let (block, mut out) = (&mut function.blocks[position], Builder::new(&mut function.vars));
    out.pos = block.end_pos;
    let mut index = out.binary(BinaryOp::Sub, ty, choice.value, Const(choice.first));
    let test =
        Test { cond: Cond::Below, ty, left: index, right: Const(choice.constants.len() as i64) };
    block.insts.append(&mut out.insts);
    block.end = Terminator::Branch { test, then: label.into(), otherwise: choice.default };

    if ty == Ty::I32 {
        index = out.unary(UnaryOp::ZeroExtend, Ty::I64, index);
    }
    let start = out.value(Ty::I64, Expr::Address { symbol: table });
    let offset = out.binary(BinaryOp::Mul, Ty::I64, index, Const(cell.bytes() as i64));
    let address = out.binary(BinaryOp::Add, Ty::I64, start, offset);
    let mut target = choice.target;
    target.args[choice.position] = out.load(cell, address, Alias::Fixed {});
    let empty = Block::empty(label, Terminator::Jump { target }, out.pos);
    function.blocks.push(Block { insts: out.insts, ..empty });
}
