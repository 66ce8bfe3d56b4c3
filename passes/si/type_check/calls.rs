//! The types of calls, and which function each one means.
//!
//! A call leaves here with arguments of exactly its function's types, so later passes can find that
//! function again by looking it up.

use super::literals::default_type;
use super::overloads::Candidate;
use super::{Checker, broken, is_broken, node};
use crate::framework::{Diagnostic, Span, Symbol, commas};
use crate::lang::si::typed::{Expr, ExprKind};
use crate::lang::si::{MAX_TYPE_DEPTH, Params, Signature, Type, span_of_leading, unique};

/// How many candidates a message lists.
const MOST_LISTED: usize = 12;

/// A call by name, for messages.
#[derive(Clone, Copy)]
struct Site {
    name: Symbol,
    name_span: Span,
    span: Span,
    is_method: bool,
}

impl Checker<'_> {
    /// A `Call` or a `Method`. A field wins over `variable`, which wins over a function.
    pub(super) fn call(
        &mut self,
        variable: Option<unique::Expr>,
        call: unique::ExprKind,
        span: Span,
    ) -> Expr {
        let (site, args) = match call {
            unique::ExprKind::Call { function: name, args } => (
                Site { name, name_span: span_of_leading(name, span), span, is_method: false },
                args,
            ),
            unique::ExprKind::Method { receiver, function: name, mut args, op_span } => {
                args.insert(0, *receiver);
                (Site { name, name_span: op_span, span, is_method: true }, args)
            }
            _ => unreachable!("only a call by name is contested"),
        };
        let mut args = self.infer_all(args);
        if site.is_method && is_broken(&args[0]) {
            return broken(span);
        }
        if site.is_method
            && let Some(field) = self.declared.field(args[0].ty, site.name)
        {
            let receiver = args.remove(0);
            let callee = node(ExprKind::Null, site.name_span, field.ty);
            let (args, ty) = self.pass_to_value(&callee, args, span);
            return site.rebuild(std::iter::once(receiver).chain(args).collect(), ty);
        }
        if let Some(variable) = variable.map(|variable| self.infer(variable))
            && (matches!(variable.ty, Type::Function { .. } | Type::Unknown)
                || !self.overloads.has(site.name))
        {
            return self.apply(variable, args, site.name_span, span);
        }
        let Some(callee) = self.resolve(site, &args) else { return broken(span) };
        let args = self.pass(&format!("`{}`", site.name), &callee, args, span);
        site.rebuild(args, callee.signature.result)
    }

    pub(super) fn apply(
        &mut self,
        callee: Expr,
        args: Vec<Expr>,
        op_span: Span,
        span: Span,
    ) -> Expr {
        let callee = Box::new(self.with_default_type(callee));
        let (args, ty) = self.pass_to_value(&callee, args, span);
        node(ExprKind::Apply { callee, args, op_span }, span, ty)
    }

    /// The arguments for a function value, and the type of its result.
    fn pass_to_value(&mut self, callee: &Expr, args: Vec<Expr>, span: Span) -> (Vec<Expr>, Type) {
        let Some(signature) = Signature::of(callee.ty) else {
            if !is_broken(callee) {
                let mistake =
                    Diagnostic::error(format!("expected a function, found `{}`", callee.ty));
                self.cx.report(mistake.label(callee.span, "this cannot be called"));
            }
            return (args, Type::Unknown);
        };
        let args =
            self.pass(&format!("`{}`", callee.ty), &Candidate::placeless(signature), args, span);
        (args, signature.result)
    }

    fn pass(
        &mut self,
        subject: &str,
        callee: &Candidate,
        args: Vec<Expr>,
        span: Span,
    ) -> Vec<Expr> {
        let (wanted, given) = (callee.signature.params.len(), args.len());
        // With too few or too many, there is no telling which argument is for which parameter.
        if given != wanted {
            let plural = if wanted == 1 { "" } else { "s" };
            let message =
                format!("{subject} takes {wanted} argument{plural}, but is given {given}");
            self.cx.report(
                Diagnostic::error(message).label(span, "").related(callee.span, "defined here"),
            );
            return args;
        }
        let numbered = args.into_iter().enumerate();
        numbered.map(|(index, arg)| self.coerce(arg, callee.parameter(index))).collect()
    }

    /// The function that matches with the literals as they are by themselves, or else the only one
    /// that they fit.
    fn resolve(&mut self, site: Site, args: &[Expr]) -> Option<Candidate> {
        if let Some(only) = self.overloads.only(site.name) {
            return Some(only);
        }
        if !self.overloads.has(site.name) {
            self.cx.report(self.no_function(site, args));
            return None;
        }
        if args.iter().any(is_broken) {
            return None;
        }
        let default_types: Vec<Option<Type>> = args
            .iter()
            .map(|arg| default_type(arg).filter(|ty| ty.depth() <= MAX_TYPE_DEPTH))
            .collect();
        let params: Option<Params> = default_types.iter().copied().collect();
        if let Some(signature) = params.and_then(|params| self.overloads.exact(site.name, params)) {
            return Some(Candidate::placeless(signature));
        }

        let first = default_types.first().copied().flatten();
        let types: Vec<Type> = args.iter().map(|arg| arg.ty).collect();
        let likely = self.overloads.likely(site.name, &types, first);
        let fits = |candidate: &&Candidate| {
            let params = candidate.signature.params;
            params.len() == args.len()
                && args.iter().zip(params.iter()).all(|(arg, &ty)| self.fits(arg, ty))
        };
        let takes_default_types = |candidate: &&Candidate| {
            let mut pairs = default_types.iter().zip(candidate.signature.params.iter());
            pairs.all(|(default_type, param)| default_type.is_none_or(|ty| ty == *param))
        };
        let fitting: Vec<&Candidate> = likely.iter().filter(fits).collect();
        let best: Vec<&Candidate> = fitting.iter().copied().filter(takes_default_types).collect();
        if let ([only], _) | (_, [only]) = (&best[..], &fitting[..]) {
            return Some((*only).clone());
        }
        let all = self.overloads.candidates(site.name, first);
        if !all.iter().any(|candidate| candidate.signature.params.contains(&Type::Unknown)) {
            self.cx.report(self.no_choice(site, args, &all, &fitting));
        }
        None
    }

    fn no_function(
        &self,
        Site { name, name_span, is_method, .. }: Site,
        args: &[Expr],
    ) -> Diagnostic {
        let fields = if is_method { self.declared.field_names(args[0].ty) } else { &[] };
        let mistake = Diagnostic::error(format!("there is no function `{name}`"));
        let known = self.overloads.names().chain(fields.iter().copied());
        self.speller.suggest(mistake.label(name_span, "not defined"), name, known)
    }

    fn no_choice(
        &self,
        site: Site,
        args: &[Expr],
        all: &[Candidate],
        fitting: &[&Candidate],
    ) -> Diagnostic {
        let (name, given) = (site.name, commas(args.iter().map(|arg| self.describe(arg))));
        let (message, listed) = match fitting {
            [] => (format!("no function `{name}` takes ({given})"), all.iter().collect()),
            _ => (format!("more than one function `{name}` can take ({given})"), fitting.to_vec()),
        };
        let mut mistake = Diagnostic::error(message).label(site.span, "");
        let mut provided = Vec::new();
        for Candidate { signature, span, .. } in listed.iter().take(MOST_LISTED) {
            let params = format!("({})", commas(signature.params.iter()));
            match *span {
                Span::NONE => provided.push(params),
                span => mistake = mistake.related(span, format!("this one takes {params}")),
            }
        }
        if !provided.is_empty() {
            let arrays =
                if name.as_str() == "len" && provided.len() == 1 { ", or any array" } else { "" };
            mistake =
                mistake.note(format!("the built-in `{name}` takes {}{arrays}", commas(provided)));
        }
        if listed.len() > MOST_LISTED {
            mistake = mistake.note(format!("{} more are not shown", listed.len() - MOST_LISTED));
        }
        mistake
    }
}

impl Site {
    /// The call in the form in which it was written. A receiver is the first of `args`.
    fn rebuild(self, mut args: Vec<Expr>, ty: Type) -> Expr {
        let Site { name: function, name_span: op_span, span, is_method } = self;
        let kind = match is_method {
            true => {
                ExprKind::Method { receiver: Box::new(args.remove(0)), function, args, op_span }
            }
            false => ExprKind::Call { function, args },
        };
        node(kind, span, ty)
    }
}
