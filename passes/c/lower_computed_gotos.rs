//! Turns gcc's computed `goto` into a `switch` on the number of a label.
//!
//!     goto *table[op];      =>    target = (unsigned long)table[op];
//!     …                           goto dispatch;
//!     goto *next;                 …
//!                                 target = (unsigned long)next;
//!                                 goto dispatch;
//!                                 …
//!                                 dispatch: switch (target) [1: add, 2: sub, default: halt]
//!
//! `check-types` has made the address of each label a small number, so the `switch` is dense and
//! becomes a jump table. An interpreter may have hundreds of such jumps and hundreds of labels. The
//! jumps share one `switch`, as otherwise the edges of the control-flow graph would be their product.
//! gcc does the same, and calls it factoring the computed gotos.
//!
//! The `switch` stands at the end of the innermost block that holds all the labels. To leave a block
//! ends the lifetimes of its locals, so a block further in that holds a label is dissolved, and its
//! locals live as long as the call. No jump may enter a statement expression, so one that has labels
//! gets a `switch` of its own, which passes other targets on to the next one further out.

mod blocks;

use blocks::Blocks;

use crate::framework::Span;
use crate::lang::c::supported::{
    self, Arm, Block, Expr, Function, Program, Stmt, StmtKind, VisitMut,
};
use crate::lang::c::{Additions, Integer, Type};

const NUMBER: Type = Type::integer(Integer::ULong);

#[sic::pass(known_as("computed goto", "labels as values", "threaded code"))]
pub fn lower_computed_gotos(mut program: Program) -> Program {
    let mut additions = Additions::new("__dispatch");
    for function in &mut program.functions {
        // `check-types` leaves no computed `goto` in a function that has no label for it to reach.
        if !function.addressed_labels.is_empty() {
            lower_function(function, &mut additions);
        }
    }
    program
}

fn lower_function(function: &mut Function, additions: &mut Additions) {
    let blocks = Blocks::new(function, additions);
    let target = additions.local(NUMBER, Span::NONE);
    function.addressed_labels.clear();
    Lowering { blocks, target, additions, open: Vec::new(), seen: 0 }
        .visit_block_mut(&mut function.body);
    additions.declare_locals(function);
}

struct Lowering<'a> {
    blocks: Blocks,
    /// The variable that holds the number of the label to go to.
    target: Expr,
    additions: &'a mut Additions,
    /// The positions in `blocks` of those that enclose the statement, and how many have started.
    open: Vec<usize>,
    seen: usize,
}

impl Lowering<'_> {
    /// The `switch` of a block, with a jump around it for the code that runs to the block's end.
    fn dispatch(&mut self, dispatch: blocks::Dispatch) -> Block {
        let (span, end) = (Span::NONE, self.additions.name());
        let arm =
            |(number, label)| Arm { value: Some(Expr::int(number, NUMBER, span)), label, span };
        let mut arms: Vec<Arm> = dispatch.targets.into_iter().map(arm).collect();
        match (dispatch.outer, arms.last_mut()) {
            (Some(label), _) => arms.push(Arm { value: None, label, span }),
            // To jump to what is no label is undefined, so the last one needs no test.
            (None, Some(last)) => last.value = None,
            (None, None) => {}
        }
        let kinds = [
            StmtKind::Goto { label: end },
            StmtKind::Label { label: dispatch.label },
            StmtKind::Dispatch { value: self.target.clone(), body: Vec::new(), arms },
            StmtKind::Label { label: end },
        ];
        kinds.map(|kind| Stmt { kind, span }).into()
    }
}

impl VisitMut for Lowering<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let position = self.seen;
        self.seen += 1;
        self.open.push(position);
        for mut stmt in std::mem::take(block) {
            let is_dissolved =
                matches!(stmt.kind, StmtKind::Scope { .. }) && self.blocks.is_reentered(self.seen);
            self.visit_stmt_mut(&mut stmt);
            match stmt.kind {
                StmtKind::Scope { body, .. } if is_dissolved => block.extend(body),
                _ => block.push(stmt),
            }
        }
        self.open.pop();
        if let Some(dispatch) = self.blocks.take_dispatch(position) {
            block.extend(self.dispatch(dispatch));
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        supported::walk_stmt_mut(self, stmt);
        let StmtKind::ComputedGoto { address } = &mut stmt.kind else { return };
        let value = self.target.clone().assigned(address.take().converted(NUMBER));
        let label = self.blocks.entry(*self.open.last().expect("a statement is in a block"));
        let kinds = [StmtKind::Eval { value }, StmtKind::Goto { label }];
        let body = kinds.map(|kind| Stmt { kind, span: stmt.span }).into();
        stmt.kind = StmtKind::Scope { body, locals: Vec::new() };
    }
}
