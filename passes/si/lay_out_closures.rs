//! Makes a closure an object in memory, and its code an ordinary function.
//!
//!     y = raw (f)(x);    =>    let t.1 = memory(f + 0, fixed);
//!                              y = (*t.1)(f, x);
//!
//! A closure holds the address of its code, and then 8 bytes for each capture. A call passes the
//! closure itself as a first argument, from which the code loads its captures as it starts. A
//! closure that captures nothing is static data, so making it allocates nothing.
//!
//! See Appel and Jim, "Continuation-Passing, Closure-Passing Style" (1989).

use crate::framework::{Context, Error, Pass, Span, Supply, Symbol};
use crate::lang::si::low::{
    Atom, Binding, Block, Expr, ExprKind, Function, Program, Rewrite, Stmt,
};
use crate::lang::si::{Local, Prelude, Type, addressed};
use crate::symbol;

#[sic::pass(known_as("closure representation", "closure-passing style"))]
pub struct LayOutClosures;

impl Pass for LayOutClosures {
    const NAME: &'static str = "lay-out-closures";
    const BY_PIECES: bool = true;
    type Input = addressed::Program;
    type Output = Program;

    fn run(&self, mut program: addressed::Program, _: &mut Context) -> Result<Program, Error> {
        let closures = std::mem::take(&mut program.closures);
        let mut layout = Layout::default();
        let mut program = layout.rewrite_program(program);
        program.functions.extend(closures.into_iter().map(|code| layout.function_of(code)));
        Ok(program)
    }
}

const SLOT_BYTES: usize = 8;

#[derive(Default)]
struct Layout {
    prelude: Prelude<Stmt>,
}

impl Layout {
    fn function_of(&mut self, addressed::Code { captures, function }: addressed::Code) -> Function {
        let mut function = self.rewrite_function(function);
        let ty = Type::function(function.params.iter().map(|param| param.ty), function.result);
        let (name, span) = (function.locals.fresh(symbol!("closure")), function.span);
        function.params.insert(0, Binding { name, ty, span });
        let load = |(index, capture): (usize, Binding)| {
            Stmt::declare(capture.name, slot(Atom::var(name, ty, span), 1 + index, capture.ty))
        };
        function.body.splice(0..0, captures.into_iter().enumerate().map(load));
        function
    }
}

impl Rewrite for Layout {
    fn rewrite_expr_closure(
        &mut self,
        function: Symbol,
        values: Vec<Atom>,
        span: Span,
        ty: Type,
    ) -> ExprKind {
        if values.is_empty() {
            return ExprKind::StaticClosure { function };
        }
        let bytes = Box::new(Atom::int((SLOT_BYTES * (1 + values.len())) as i64, Type::Long, span));
        let scanned = values.iter().any(|value| value.ty.is_reference());
        let name =
            self.prelude.declare(Expr { kind: ExprKind::Reserve { bytes, scanned }, span, ty });
        let code =
            self.prelude.bind(Expr { kind: ExprKind::Address { function }, span, ty: Type::Long });
        for (index, value) in [code].into_iter().chain(values).enumerate() {
            self.prelude
                .block
                .push(Stmt::store(slot(Atom::var(name, ty, span), index, value.ty), value));
        }
        ExprKind::Var { name }
    }

    fn rewrite_expr_raw_apply(
        &mut self,
        callee: Box<Atom>,
        mut args: Vec<Atom>,
        _: Span,
        _: Type,
    ) -> ExprKind {
        let code = Box::new(self.prelude.bind(slot((*callee).clone(), 0, Type::Long)));
        args.insert(0, *callee);
        ExprKind::CallAddress { code, args }
    }

    fn lent_locals(&mut self) -> Option<&mut Supply<Local>> {
        Some(&mut self.prelude.locals)
    }

    fn spliced_block(&mut self) -> Option<&mut Block> {
        Some(&mut self.prelude.block)
    }
}

fn slot(closure: Atom, index: usize, ty: Type) -> Expr {
    let (span, offset) = (closure.span, (SLOT_BYTES * index) as u32);
    Expr {
        kind: ExprKind::Memory { base: Box::new(closure), offset, index: None, class: None },
        span,
        ty,
    }
}
