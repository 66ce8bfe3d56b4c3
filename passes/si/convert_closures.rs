//! Closure conversion: lifts each closure's code out of its function, and makes its free variables
//! explicit.
//!
//!     fn adder(n: int): fn(int): int { return fn(x: int): int { return x + n; }; }
//!     =>
//!     fn adder(n: int): fn(int): int { return closure adder$closure1[n]; }
//!     code adder$closure1[n: int](x: int): int { return x + n; }
//!
//! A free variable is one that the closure uses and does not declare. The closure holds a copy of
//! each, which is safe because `box-variables` has left none that changes. These are flat closures.
//! Lambda lifting, in its strict sense, moves the code out in the same way but passes the free
//! variables as extra arguments, and so must know every call.
//!
//! See Cardelli, "Compiling a Functional Language" (1984), and Siek, Essentials of Compilation,
//! "Lexically Scoped Functions".

use rustc_hash::FxHashMap;

use crate::framework::{Context, Error, Pass, Span, Supply, Symbol};
use crate::lang::runtime::CLOSURE_MARK;
use crate::lang::si::closed::{self, Binding, Code, Expr, ExprKind, Function, Program};
use crate::lang::si::closed::{Rewrite, VisitMut};
use crate::lang::si::{Local, MAIN, MAX_NAME_LENGTH, Type, boxed};

#[sic::pass(known_as("closure conversion", "lambda lifting"))]
pub struct ConvertClosures;

impl Pass for ConvertClosures {
    const NAME: &'static str = "convert-closures";
    const BY_PIECES: bool = true;
    type Input = boxed::Program;
    type Output = Program;

    fn run(&self, program: boxed::Program, cx: &mut Context) -> Result<Program, Error> {
        let taken = cx.survey(|| -> FxHashMap<Symbol, usize> {
            let externs = program.externs.iter().map(|it| it.name);
            externs.chain(program.functions.iter().map(|it| it.name)).zip(0..).collect()
        });
        let mut lifter =
            Lifter { closures: Vec::new(), taken: &taken, parent: MAIN.into(), count: 0 };
        Ok(lifter.rewrite_program(program))
    }
}

struct Lifter<'a> {
    closures: Vec<Code>,
    /// Every name that a function has, and that function's position.
    taken: &'a FxHashMap<Symbol, usize>,
    /// The name of the function being rewritten, and how many closures it has had.
    parent: Symbol,
    count: usize,
}

impl Rewrite for Lifter<'_> {
    fn rewrite_program(&mut self, program: boxed::Program) -> Program {
        let boxed::Program { structs, externs, globals, functions } = program;
        let globals = globals.into_iter().map(|global| self.rewrite_global(global)).collect();
        let functions = functions.into_iter().map(|each| self.rewrite_function(each)).collect();
        Program {
            structs,
            externs,
            globals,
            functions,
            closures: std::mem::take(&mut self.closures),
        }
    }

    fn rewrite_function(&mut self, function: boxed::Function) -> Function {
        (self.parent, self.count) = (function.name, 0);
        closed::rebuild_function(self, function)
    }

    fn rewrite_expr_lambda(
        &mut self,
        params: Vec<Binding>,
        result: Type,
        body: boxed::Block,
        end_span: Span,
        span: Span,
        _: Type,
    ) -> ExprKind {
        // The closures inside come out first, and leave uses of what they capture.
        let (name, body) = (self.fresh_name(), self.rewrite_block(body));
        let locals = Supply::default();
        let mut function =
            Function { name, params, result, body, export: None, span, end_span, locals };
        let mut variables = Variables::default();
        variables.visit_function_mut(&mut function);
        let Variables { locals, captures, values, .. } = variables;
        self.closures.push(Code { captures, function: Function { locals, ..function } });
        ExprKind::Closure { function: name, values }
    }
}

impl Lifter<'_> {
    fn fresh_name(&mut self) -> Symbol {
        let mut stem = self.parent.to_string();
        // Long names may start alike, so one that is cut needs its position to tell it apart.
        if stem.len() > MAX_NAME_LENGTH {
            stem = format!("{stem:.MAX_NAME_LENGTH$}${}", self.taken[&self.parent]);
        }
        loop {
            self.count += 1;
            let name = Symbol::new(&format!("{stem}{CLOSURE_MARK}{}", self.count));
            if !self.taken.contains_key(&name) {
                return name;
            }
        }
    }
}

/// Numbers the variables of lifted code afresh, and finds those that it uses but does not declare.
#[derive(Default)]
struct Variables {
    locals: Supply<Local>,
    renamed: FxHashMap<Local, Local>,
    /// The free variables by their names in the lifted code, and in the function that it came from.
    captures: Vec<Binding>,
    values: Vec<Expr>,
}

impl VisitMut for Variables {
    fn visit_var_mut(&mut self, var: &mut Local) {
        *var = *self.renamed.entry(*var).or_insert_with(|| self.locals.fresh_like(*var));
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let ExprKind::Var { mut name } = expr.kind
            && !self.renamed.contains_key(&name)
        {
            self.values.push(expr.clone());
            self.visit_var_mut(&mut name);
            self.captures.push(Binding { name, ty: expr.ty, span: expr.span });
        }
        closed::walk_expr_mut(self, expr);
    }
}
