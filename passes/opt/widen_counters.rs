//! Induction variable widening: counts in 64 bits where a 32-bit counter is extended to index with.
//!
//!     loop(i: i32):                  loop(w: i64):
//!         w = sign-extend i    =>        x = a[w]
//!         x = a[w]                       goto loop(w + 1)
//!         goto loop(i +! 1)
//!
//! If `a + b` cannot wrap, extending it is the same as adding the extended `a` and `b`. So the
//! extension moves up through such arithmetic to where the counter starts, before the loop. The
//! loop's test then compares the wide counter, and any other use truncates it.
//!
//! Either the operator promises not to wrap, as `+!` does, or scalar evolution finds that the
//! loop's test stops the counter in time. In that way an unsigned counter is widened too.
//!
//! An extension moves only where that does not make two extensions in the same loop.
//!
//! This pass is the last to profit from a promise not to wrap (LLVM's `nsw`), so it turns every `+!`
//! into `+`. Later passes then need look for only one form of each operator.

use std::mem::take;

use crate::analysis::BlockId;
use crate::framework::{Context, Pos, Table};
use crate::lang::tac::{
    Block, Cond, Definitions, Expr, ExternAttributes, Facts, Function, Inst, InstKind, LoopForest,
    Operand, Param, ScalarEvolution, Ssa, Terminator, Test, Ty, UnaryOp, Var,
};

#[sic::pass(by_functions, known_as("induction variable widening"))]
pub fn widen_counters(Ssa(mut function): Ssa, cx: &Context) -> Ssa {
    for extension in [UnaryOp::SignExtend, UnaryOp::ZeroExtend] {
        if function.insts().any(|inst| extended(inst, extension).is_some()) {
            let Some(forest) = LoopForest::with_preheaders(&mut function) else { break };
            let widening = Widening::new(&function, forest, extension, cx);
            widen(&mut function, widening, cx);
        }
    }
    let insts = function.blocks.iter_mut().flat_map(|block| &mut block.insts);
    insts.for_each(Inst::allow_wrapping);
    Ssa(function)
}

fn widen(function: &mut Function, mut widening: Widening, cx: &Context) {
    let wanted = function.insts().filter_map(|inst| extended(inst, widening.extension));
    let wanted: Vec<Var> = wanted.filter(|&var| widening.methods[var] == Method::Replace).collect();
    if wanted.is_empty() {
        return;
    }
    widening.demand(wanted, function);
    widening.widen_tests(function);

    let ids = function.block_ids();
    let params: Vec<Vec<Param>> =
        function.blocks.iter().map(|block| block.params.clone()).collect();
    for (id, block) in widening.forest.cfg.blocks().zip(&mut function.blocks) {
        for target in block.end.targets_mut() {
            for (arg, param) in target.args.iter_mut().zip(&params[ids[target.label]]) {
                if widening.is_widened(param.var.into()) {
                    *arg = widening.twin(*arg);
                }
            }
        }
        let own = if id == BlockId::ENTRY { &function.params } else { &params[id] };
        cx.count(
            "counters widened",
            own.iter().filter(|it| widening.is_widened(it.var.into())).count(),
        );
        widening.rewrite(block, own);
    }
}

/// The variable that `inst` extends in this way.
fn extended(inst: &Inst, extension: UnaryOp) -> Option<Var> {
    match inst.kind {
        InstKind::Assign { value: Expr::Unary { op, operand }, .. } if op == extension => {
            operand.var()
        }
        _ => None,
    }
}

/// How a variable's twin, its copy in 64 bits, would be computed.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    /// By extending the variable.
    Extend,
    /// From counters and what is the same in every iteration. The twin takes the variable's place.
    Replace,
}

struct Widening {
    forest: LoopForest,
    /// `SignExtend` or `ZeroExtend`.
    extension: UnaryOp,
    methods: Table<Var, Method>,
    /// The operands whose twins each twin is made from.
    sources: Table<Var, [Option<Var>; 2]>,
    twins: Table<Var, Option<Var>>,
}

impl Widening {
    fn new(function: &Function, forest: LoopForest, extension: UnaryOp, cx: &Context) -> Widening {
        let is_signed = extension == UnaryOp::SignExtend;
        let definitions = Definitions::new(function);
        let facts = Facts::new(function, &forest.cfg, &forest.dominators, ExternAttributes::of(cx));
        let (mut methods, mut sources) =
            (function.vars.table(Method::Extend), function.vars.table([None; 2]));
        for &id in forest.cfg.reverse_postorder() {
            let Some(header) =
                forest.enclosing_loops(id).next().map(|each| forest.loops[each].header)
            else {
                continue;
            };
            if id == header {
                let evolution = ScalarEvolution::new(function, &forest, &definitions, &[header]);
                for counter in evolution.counters().iter().filter(|it| it.param.ty == Ty::I32) {
                    if evolution.never_wraps(function, &facts, counter, is_signed) {
                        let (var, next) = (counter.param.var, counter.next);
                        let start = forest.entry_args(function, header)[counter.position];
                        (methods[var], sources[var]) = (Method::Replace, [start.var(), Some(next)]);
                        (methods[next], sources[next]) =
                            (Method::Replace, [Some(var), counter.step.var()]);
                    }
                }
            }
            for inst in &function.blocks[id].insts {
                if let InstKind::Assign {
                    dest,
                    ty: Ty::I32,
                    value: Expr::Binary { op, left, right },
                } = inst.kind
                    && is_signed
                    && op != op.wrapping()
                {
                    let is_free = |it: Operand| {
                        forest.is_invariant(it, header)
                            || it.var().is_some_and(|var| methods[var] == Method::Replace)
                    };
                    if is_free(left) && is_free(right) {
                        (methods[dest], sources[dest]) =
                            (Method::Replace, [left.var(), right.var()]);
                    }
                }
            }
        }
        Widening { forest, extension, methods, sources, twins: function.vars.table(None) }
    }

    /// Lets each test of a widened value against an invariant or another compare their twins.
    fn widen_tests(&mut self, function: &mut Function) {
        for id in self.forest.cfg.blocks() {
            if let Some(Test { ty: Ty::I32, cond, left, right }) = function.blocks[id].end.test()
                && self.keeps_order(cond)
                && let Some(header) =
                    self.forest.loops.innermost(id).map(|it| self.forest.loops[it].header)
                && [left, right].iter().any(|&it| self.is_widened(it))
                && [left, right]
                    .iter()
                    .all(|&it| self.is_widened(it) || self.forest.is_invariant(it, header))
            {
                self.demand([left, right].into_iter().filter_map(Operand::var).collect(), function);
                if let Terminator::Branch { test, .. } = &mut function.blocks[id].end {
                    *test = Test {
                        ty: Ty::I64,
                        left: self.twin(left),
                        right: self.twin(right),
                        ..*test
                    };
                }
            }
        }
    }

    /// Sign extension keeps both the signed and the unsigned order, but zero extension only the
    /// unsigned.
    fn keeps_order(&self, cond: Cond) -> bool {
        self.extension == UnaryOp::SignExtend
            || !matches!(cond, Cond::Lt | Cond::Le | Cond::Gt | Cond::Ge)
    }

    /// Names the twins of these variables, and of all that they are made from.
    fn demand(&mut self, mut pending: Vec<Var>, function: &mut Function) {
        while let Some(var) = pending.pop() {
            if self.twins[var].is_none() {
                self.twins[var] = Some(function.vars.fresh_like(var));
                pending.extend(self.sources[var].into_iter().flatten());
            }
        }
    }

    fn twin(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Var(var) => self.twins[var].map_or(operand, Operand::Var),
            Operand::Const(value) => {
                self.extension.apply(Ty::I64, value).map_or(operand, Operand::Const)
            }
        }
    }

    fn is_widened(&self, operand: Operand) -> bool {
        operand
            .var()
            .is_some_and(|var| self.twins[var].is_some() && self.methods[var] == Method::Replace)
    }

    /// Defines each twin beside its variable, and reads twins for extensions.
    fn rewrite(&self, block: &mut Block, params: &[Param]) {
        let insts = take(&mut block.insts);
        for (position, param) in params.iter().enumerate() {
            block.insts.extend(self.conversion(param.var, block.end_pos));
            if let Some(var) = self.twins[param.var].filter(|_| self.is_widened(param.var.into())) {
                block.params[position] = Param { var, ty: Ty::I64 };
            }
        }
        for mut inst in insts {
            let (dest, pos) = (inst.result().map(|(dest, _)| dest), inst.pos);
            let twin = extended(&inst, self.extension).and_then(|var| self.twins[var]);
            if let InstKind::Assign { dest, value, .. } = &mut inst.kind {
                if let Some(twin) = twin {
                    *value = Expr::Copy { operand: twin.into() };
                } else if let (Some(twin), Expr::Binary { op, left, right }) =
                    (self.twins[*dest], *value)
                    && self.methods[*dest] != Method::Extend
                {
                    // A constant step keeps its sign, since adding -1 counts down.
                    let [left, right] =
                        [left, right].map(|it| it.var().map_or(it, |_| self.twin(it)));
                    let wide = Expr::Binary { op: op.wrapping(), left, right };
                    block.insts.push(Inst::assign(twin, Ty::I64, wide, pos));
                }
            }
            if !dest.is_some_and(|dest| self.is_widened(dest.into())) {
                block.insts.push(inst);
            }
            block.insts.extend(dest.and_then(|dest| self.conversion(dest, pos)));
        }
    }

    /// The instruction that makes `var` from its twin, or the twin from it.
    fn conversion(&self, var: Var, pos: Pos) -> Option<Inst> {
        let (dest, ty, op, from) = match (self.methods[var], self.twins[var]?) {
            (Method::Extend, twin) => (twin, Ty::I64, self.extension, var),
            (Method::Replace, twin) => (var, Ty::I32, UnaryOp::Truncate, twin),
        };
        Some(Inst::assign(dest, ty, Expr::Unary { op, operand: from.into() }, pos))
    }
}
