//! The definitions of functions.

use super::declarations::Declaration;
use super::types::Role;
use super::{Checked, Checker, Entity, Failed, Frame, written};
use crate::framework::{Name, Span, Symbol};
use crate::lang::c::jumping::{Step, TypeName};
use crate::lang::c::typed::{Binding, Block, Expr, ExprKind, Function, Init, Stmt, StmtKind};
use crate::lang::c::{Arity, Ident, Signature, Type, rules};

impl Checker<'_> {
    pub(super) fn definition(
        &mut self,
        head: TypeName,
        body: written::Block,
        end_span: Span,
    ) -> Checked<()> {
        let TypeName { specifiers, mut declarator } = head;
        let (Some(name), Some(Step::Function { params, .. }), None) =
            (declarator.name, declarator.steps.first(), &self.frame)
        else {
            return Err(Failed);
        };
        let names: Vec<_> =
            params.iter().map(|it| (it.declarator.name, it.declarator.span)).collect();
        let (storage, inline, span) = (specifiers.storage, specifiers.inline, declarator.span);
        let base = self.specifiers(specifiers)?;
        let described = self.derive(base, &mut declarator, Role::Definition)?;
        let signature = described.ty.as_function().ok_or(Failed)?;
        let is_main = name.text().as_str() == "main";
        if inline && is_main {
            self.warner.violation(span, "`main` cannot be `inline`");
        }
        let inline = inline && !is_main;
        let index = self.declare_global(Declaration { name, described, storage, inline, span })?;
        self.define_global(index, span)?;
        self.globals[index].inline_rule.define(inline);
        if !signature.result.is_void() {
            self.size(signature.result, span)?;
        }

        let takes_none = signature.arity == Arity::Fixed && signature.params.is_empty();
        let names = names.into_iter().filter(|_| !takes_none);
        let params = names.enumerate().map(|(position, (name, span))| match name {
            Some(name) => self.parameter(name, span),
            None => self.unnamed_parameter(*signature.params.get(position).ok_or(Failed)?, span),
        });
        let mut params = params.collect::<Checked<Vec<_>>>()?;
        let (result, variadic) = (signature.result, signature.arity == Arity::Variadic);
        let mut frame = Frame { result, variadic, locals: Vec::new(), open: Vec::new() };
        let mut statements = Vec::new();
        if signature.arity == Arity::Unknown {
            let known = self.globals[index].global.ty.as_function().ok_or(Failed)?;
            statements = self.receive_promoted(&mut params, known, &mut frame, span)?;
        }
        self.evaluate_lengths(0, &mut statements);
        self.frame = Some(frame);
        statements.extend(self.block(body));
        let locals = self.frame.take().map(|frame| frame.locals).unwrap_or_default();
        let mut function = Function {
            name,
            params,
            variadic,
            result,
            locals,
            addressed_labels: self.take_addressed_labels(),
            body: statements,
            span,
            end_span,
        };
        self.finish_lengths(&mut function);
        self.additions.declare_locals(&mut function);
        self.functions.push(function);
        Ok(())
    }

    fn unnamed_parameter(&mut self, ty: Type, span: Span) -> Checked<Binding> {
        self.warner.since_c23(span, "before C23, a parameter of a definition needs a name");
        self.size(ty, span).map(|_| Binding::new(self.additions.name(), ty))
    }

    fn parameter(&mut self, name: Ident, span: Span) -> Checked<Binding> {
        let Some(&Entity::Local { ty, .. }) = self.names.get(&name) else {
            return Err(self.unknown(name, span));
        };
        self.size(ty, span)?;
        Ok(Binding { name, ty, align: None })
    }

    /// With no prototype, callers pass a `double` where an old-style definition declares a `float`.
    /// That parameter becomes a local, and the result is what initialises such locals.
    fn receive_promoted(
        &mut self,
        params: &mut [Binding],
        known: &Signature,
        frame: &mut Frame,
        span: Span,
    ) -> Checked<Block> {
        let agrees = |(param, &wanted): (&Binding, &Type)| {
            [param.ty.unqualified(), param.ty.promoted_argument()]
                .iter()
                .any(|&ty| rules::are_compatible(ty, wanted))
        };
        let fits =
            params.len() == known.params.len() && params.iter().zip(&known.params).all(agrees);
        self.require(
            fits || known.arity == Arity::Unknown,
            span,
            "these parameters do not match the prototype",
        )?;
        let mut statements = Vec::new();
        for (index, param) in params.iter_mut().enumerate() {
            if param.ty.bare() != Type::FLOAT || known.argument(index, param.ty) == Type::FLOAT {
                continue;
            }
            let name = Ident(Name { text: Symbol::new("__promoted"), ..param.name.0 });
            let local = std::mem::replace(param, Binding { name, ty: Type::DOUBLE, align: None });
            let value = Box::new(Expr { kind: ExprKind::Var { name }, ty: Type::DOUBLE, span });
            statements.push(Stmt {
                kind: StmtKind::Initialise { name: local.name, init: Init::Whole { value } },
                span,
            });
            frame.locals.push(local);
        }
        Ok(statements)
    }
}
