//! If-conversion: computes both arms of a small `if`, and selects the result without a branch.
//!
//!     if (a < b)             c = a < b
//!         x = a + 1    =>    t = a + 1
//!     else                   x = c ? t : b
//!         x = b
//!
//! A mispredicted branch costs as much as dozens of instructions, and a select becomes a
//! conditional move, which needs no prediction. Both arms now always run, so an arm that has a side
//! effect, reads memory or divides stays behind its branch.
//!
//! Three more kinds of branch stay. One has an arm that is marked unlikely, and so is easy to
//! predict. Another leads into a switch, as in an interpreter, where it helps the
//! processor to predict the next case. The third is the test of a search through memory, which
//! seldom holds, and whose next load would have to wait for the select. See Allen, Kennedy,
//! Porterfield and Warren, "Conversion of Control Dependence to Data Dependence", 1983.

mod searches;

use searches::Searches;

use crate::analysis::{BlockId, Cfg};
use crate::framework::{Context, Table};
use crate::lang::tac::{
    Block, Builder, Cond, Expr, Function, Inst, Label, Param, Ssa, Target, Terminator, Test, Ty,
};

#[sic::pass(by_functions, known_as("if-conversion"))]
pub fn convert_ifs(
    Ssa(mut function): Ssa,
    cx: &Context,
    /// The most instructions in the two arms, with one more for each value that is selected.
    #[default(6)]
    size: usize,
) -> Ssa {
    let (cfg, ids) = (function.cfg(), function.block_ids());
    let searches = Searches::new(&function, &cfg);
    let mut converted = 0;
    // Later blocks go first, so that an inner `if` can become the arm of an outer one.
    for &id in cfg.reverse_postorder().iter().rev() {
        let Terminator::Branch { test, then, otherwise } = &function.blocks[id].end else {
            continue;
        };
        if then.label.is_unlikely() || otherwise.label.is_unlikely() {
            continue;
        }
        let arms = [then, otherwise].map(|target| Arm::at(target, &function, &cfg, &ids));
        let [then, otherwise] = arms.map(|arm| arm.exit);
        let selected = then.args.iter().zip(&otherwise.args).filter(|(a, b)| a != b).count();
        let work: usize = arms.iter().map(|arm| arm.insts.len()).sum();
        let join = &function.blocks[ids[then.label]];
        if then.label == otherwise.label
            && work + selected <= size
            && can_select(*test, [then, otherwise], &join.params)
            && !matches!(join.end, Terminator::Switch { .. })
            && !searches.is_step(&function.blocks[id], [then, otherwise])
        {
            let insts = arms.iter().flat_map(|arm| arm.insts).cloned().collect();
            let (test, exits) = (*test, [then.clone(), otherwise.clone()]);
            convert(&mut function, id, test, insts, exits, &ids);
            converted += 1;
        }
    }
    if converted > 0 {
        function.remove_unreachable_blocks();
    }
    cx.count("ifs converted", converted);
    Ssa(function)
}

/// One side of a branch: instructions that can be speculated, and the jump after them.
#[derive(Clone, Copy)]
struct Arm<'a> {
    insts: &'a [Inst],
    exit: &'a Target,
}

impl<'a> Arm<'a> {
    fn at(
        target: &'a Target,
        function: &'a Function,
        cfg: &Cfg,
        ids: &Table<Label, BlockId>,
    ) -> Self {
        let id = ids[target.label];
        match &function.blocks[id] {
            Block { params, insts, end: Terminator::Jump { target: exit }, .. }
                if cfg.predecessors(id).len() == 1
                    && params.is_empty()
                    && insts.iter().all(Inst::is_cheap) =>
            {
                Arm { insts, exit }
            }
            _ => Arm { insts: &[], exit: target },
        }
    }
}

/// Whether only integers are selected, or the lesser or the greater of two floats that are
/// compared. Processors have instructions for only those.
fn can_select(test: Test, [then, otherwise]: [&Target; 2], params: &[Param]) -> bool {
    let is_strict = matches!(test.cond, Cond::FLt | Cond::FGt | Cond::FNotLt | Cond::FNotGt);
    let compared = [(test.left, test.right), (test.right, test.left)];
    let mut pairs = then.args.iter().zip(&otherwise.args).zip(params);
    pairs.all(|((&a, &b), param)| {
        a == b
            || matches!(param.ty, Ty::I32 | Ty::I64)
            || (is_strict && param.ty == test.ty && compared.contains(&(a, b)))
    })
}

/// Ends the block `id` with `insts`, and a jump whose arguments `test` selects from the two
/// `exits`.
fn convert(
    function: &mut Function,
    id: BlockId,
    test: Test,
    insts: Vec<Inst>,
    [mut exit, other]: [Target; 2],
    ids: &Table<Label, BlockId>,
) {
    let mut out = Builder::new(&mut function.vars);
    (out.insts, out.pos) = (insts, function.blocks[id].end_pos);
    out.insts.iter_mut().for_each(Inst::allow_wrapping);
    let condition = out.value(Ty::I32, Expr::Compare { test });
    let params = &function.blocks[ids[exit.label]].params;
    for ((arg, otherwise), param) in exit.args.iter_mut().zip(other.args).zip(params) {
        if *arg != otherwise {
            *arg = out.value(param.ty, Expr::Select { condition, then: *arg, otherwise });
        }
    }
    let block = &mut function.blocks[id];
    block.insts.append(&mut out.insts);
    block.end = Terminator::Jump { target: exit };
}
