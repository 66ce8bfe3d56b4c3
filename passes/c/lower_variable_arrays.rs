//! Replaces each variable-length array by a pointer to memory that is allocated on the stack.
//!
//!     int a[n][m];                  int *a;
//!     introduce a;                  mark = save_stack();
//!     a[i][j] = 1;         =>       defer restore_stack(mark);
//!                                   a := allocate_stack(n * m * 4);
//!                                   *(a + i * m + j) = 1;
//!
//! An array of arrays is one row of elements, so every type of variable size becomes a pointer to
//! the first of its elements whose size is fixed. A pointer to such a type becomes that same pointer,
//! and arithmetic on it counts whole rows of those elements.
//!
//! `check-types` has already put each length in a local. `run-cleanups` must come later: it frees the
//! memory on every way out of the array's scope. See the C17 standard, 6.2.4 and 6.7.6.2.

use rustc_hash::FxHashMap;

use crate::framework::Span;
use crate::lang::c::supported::{
    self, BinaryOp, Binding, Block, Expr, ExprKind, Function, Init, Program, Stmt, StmtKind,
    VisitMut,
};
use crate::lang::c::{Additions, Ident, Layouts, Type};
use crate::lang::tac::StackOp;
use crate::symbol;

/// What the stack aligns an allocation to.
const STACK_ALIGN: u32 = 16;

#[sic::pass(known_as("VLA lowering"))]
pub fn lower_variable_arrays(mut program: Program) -> Program {
    if !program.functions.iter().any(Function::has_variable_lengths) {
        return program;
    }
    let (layouts, additions) = (Layouts::new(&program.records), Additions::new("__stack"));
    let allocas = program.globals.iter().filter(|it| it.is_alloca()).map(|it| it.name).collect();
    let mut lowering =
        Lowering { layouts, additions, arrays: FxHashMap::default(), allocas, alloca_calls: 0 };
    for function in program.functions.iter_mut().filter(|it| it.has_variable_lengths()) {
        lowering.function(function);
    }
    // A static local may point to a variable-length array.
    for global in &mut program.globals {
        global.ty = flattened(global.ty);
        lowering.visit_global_mut(global);
    }
    lowering.additions.declare_imports(&mut program.globals);
    program
}

/// The type that stands for `ty`, and has no variable length.
fn flattened(ty: Type) -> Type {
    if !ty.is_variably_modified() {
        ty
    } else if ty.has_variable_size() {
        flattened(ty.fixed_element()).pointer()
    } else if ty.is_pointer() {
        ty.with_inner(|target| flattened(target.fixed_element()))
    } else {
        ty.with_inner(flattened)
    }
}

struct Lowering {
    layouts: Layouts,
    additions: Additions,
    /// The variable-length arrays of the current function, as they were declared.
    arrays: FxHashMap<Ident, Binding>,
    /// The names that `alloca` has, and how often they have been met.
    allocas: Vec<Ident>,
    alloca_calls: usize,
}

impl Lowering {
    fn function(&mut self, function: &mut Function) {
        self.arrays.clear();
        for variable in function.params.iter_mut().chain(&mut function.locals) {
            if variable.ty.has_variable_size() {
                self.arrays.insert(variable.name, variable.clone());
                variable.align = None;
            }
            variable.ty = flattened(variable.ty);
        }
        self.visit_function_mut(function);
        self.additions.declare_locals(function);
    }

    /// The statement that gives an array its memory.
    fn allocate(&mut self, name: Ident, span: Span) -> Stmt {
        let Binding { ty, align, .. } = self.arrays[&name];
        let align = align.unwrap_or(1).max(self.layouts.align(ty));
        let long = |value: i64| Expr::int(value, Type::LONG, span);
        let mut call =
            |op: StackOp, args, result| self.additions.call(op.symbol(), args, result, span);
        let size = self.layouts.variable_size(ty, span).expect("the array's size is variable");
        let address = match align.checked_sub(STACK_ALIGN).map(i64::from) {
            None | Some(0) => call(StackOp::Allocate, vec![size], Type::VOID.pointer()),
            Some(slack) => {
                let padded = size.combined(BinaryOp::Add, long(slack));
                call(StackOp::Allocate, vec![padded], Type::LONG)
                    .combined(BinaryOp::Add, long(slack))
                    .combined(BinaryOp::And, long(-i64::from(align)))
            }
        };
        let init = Init::Whole { value: address.converted(flattened(ty)).into() };
        Stmt { kind: StmtKind::Initialise { name, init }, span }
    }

    /// The statements that have what is allocated after them freed as their block ends.
    fn free_later(&mut self, span: Span) -> [Stmt; 2] {
        let top = self.additions.call(StackOp::Save.symbol(), Vec::new(), Type::LONG, span);
        let (save, mark) = self.additions.save(top);
        let action = self.additions.call(StackOp::Restore.symbol(), vec![mark], Type::VOID, span);
        [Stmt::eval(save), Stmt { kind: StmtKind::Defer { action }, span }]
    }

    /// The statement for the initialiser `{}`, which is the only one that such an array may have.
    fn clear(&mut self, name: Ident, span: Span) -> Stmt {
        let (ty, memory) = (self.arrays[&name].ty, Type::VOID.pointer());
        let start =
            Expr { kind: ExprKind::Var { name }, ty: flattened(ty), span }.converted(memory);
        let size = self.layouts.variable_size(ty, span).expect("the array's size is variable");
        let args = vec![start, Expr::int(0, Type::INT, span), size];
        Stmt::eval(self.additions.call(symbol!("memset"), args, memory, span))
    }
}

/// How many fixed elements `pointer` moves by in one step, if `op` moves it and that is variable.
fn stride(op: BinaryOp, pointer: &Expr) -> Option<Expr> {
    pointer.ty.target().filter(|_| !op.is_comparison())?.element_count(pointer.span)
}

impl VisitMut for Lowering {
    fn visit_block_mut(&mut self, block: &mut Block) {
        // The position of each allocation, and the count of `alloca`s before it.
        let mut allocations = Vec::new();
        for mut stmt in std::mem::take(block) {
            match stmt.kind {
                StmtKind::Introduce { name } if self.arrays.contains_key(&name) => {
                    allocations.push((block.len(), self.alloca_calls));
                    block.push(self.allocate(name, stmt.span));
                }
                StmtKind::Introduce { .. } => {}
                StmtKind::Initialise { name, .. } if self.arrays.contains_key(&name) => {
                    block.push(self.clear(name, stmt.span));
                }
                _ => {
                    self.visit_stmt_mut(&mut stmt);
                    block.push(stmt);
                }
            }
        }
        // What `alloca` gives must last until the function returns, and so must what lies above it.
        allocations.retain(|&(_, alloca_calls)| alloca_calls == self.alloca_calls);
        for (position, _) in allocations.into_iter().rev() {
            let statements = self.free_later(block[position].span);
            block.splice(position..position, statements);
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if matches!(&expr.kind, ExprKind::Var { name } if self.allocas.contains(name)) {
            self.alloca_calls += 1;
        }
        let (stride, is_array_address) = match &expr.kind {
            ExprKind::Binary { op, left: pointer, .. }
            | ExprKind::Update { op, target: pointer, .. } => (stride(*op, pointer), false),
            ExprKind::Deref { .. } => (None, expr.ty.has_variable_size()),
            ExprKind::AddressOf { place } => (None, place.ty.has_variable_size()),
            _ => (None, false),
        };
        supported::walk_expr_mut(self, expr);
        expr.ty = flattened(expr.ty);
        match (&mut expr.kind, stride) {
            (ExprKind::Binary { right, .. }, Some(stride)) if right.ty.is_pointer() => {
                *expr = expr.take().combined(BinaryOp::Div, stride);
            }
            (
                ExprKind::Binary { right: steps, .. } | ExprKind::Update { value: steps, .. },
                Some(stride),
            ) => {
                **steps = steps.take().combined(BinaryOp::Mul, stride);
            }
            // The array and its address are now the same pointer.
            (ExprKind::Deref { pointer: inner } | ExprKind::AddressOf { place: inner }, _)
                if is_array_address =>
            {
                *expr = inner.take();
            }
            _ => {}
        }
    }
}
