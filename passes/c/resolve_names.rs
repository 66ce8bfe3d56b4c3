//! Name resolution: finds what each name refers to, and numbers every one that has no linkage.
//!
//!     int f(int n) {              int f(int n.1) {
//!         { int n = 2; }    =>        { int n.2 = 2; }
//!         return n;                   return n.1;
//!     }                           }
//!
//! A function or a variable with linkage keeps its bare name wherever it is declared, so all its
//! declarations name the same thing. Members belong to their structs and unions, and are left to
//! `check-types`.
//!
//! See Sandler, Writing a C Compiler, chapters 5 and 7, and the C17 standard, 6.2.1 and 6.2.2.

mod declarations;
mod implicit;
mod library;
mod tags;

use rustc_hash::FxHashMap;
use tags::TagKind;

use crate::framework::{Context, Diagnostic, Scopes, Span, Supply, Symbol};
use crate::lang::c::resolved::{
    self, Base, Block, Expr, ExprKind, Program, Rewrite, Specifiers, Step, Stmt, StmtKind, Storage,
};
use crate::lang::c::{Arity, Ident, Warner, surface};

/// Looking for a likely name takes time, so it is done only for the mistakes that will be shown.
const MOST_SUGGESTIONS: usize = 20;

#[sic::pass(known_as("name resolution", "identifier resolution", "alpha-renaming"))]
pub fn resolve_names(mut program: surface::Program, cx: &mut Context) -> Program {
    library::yield_names(&mut program);
    let mut resolver = Resolver {
        names: Scopes::default(),
        tags: Scopes::default(),
        supply: Supply::default(),
        span: Span::NONE,
        is_in_parameters: false,
        own_functions: implicit::own_functions(&program),
        implicit: Vec::new(),
        suggestions: 0,
        warner: Warner::new(cx),
        cx,
    };
    let mut items = Vec::with_capacity(program.items.len());
    for item in program.items {
        let item = resolver.rewrite_stmt(item);
        items.append(&mut resolver.implicit);
        items.push(item);
    }
    Program { items }
}

struct Resolver<'a> {
    names: Scopes<Meaning>,
    tags: Scopes<(Ident, TagKind)>,
    supply: Supply<Ident>,
    /// The span of the expression or the specifiers that are being resolved.
    span: Span,
    is_in_parameters: bool,
    own_functions: FxHashMap<Symbol, bool>,
    /// The declarations that must go before the current item, of functions that it calls.
    implicit: Block,
    /// How often a likely name has been looked for.
    suggestions: usize,
    warner: Warner,
    cx: &'a mut Context,
}

#[derive(Clone, Copy)]
struct Meaning {
    name: Ident,
    is_typedef: bool,
    /// Whether it is a function, or the type of one, which decides its linkage inside a block.
    is_function: bool,
    span: Span,
}

impl Resolver<'_> {
    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.names.open();
        self.tags.open();
        let result = inside(self);
        self.tags.close();
        self.names.close();
        result
    }

    /// Resolves statements in the scope that is open.
    fn statements(&mut self, block: surface::Block) -> Block {
        block.into_iter().map(|stmt| self.rewrite_stmt(stmt)).collect()
    }

    fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.cx.report(Diagnostic::error(message).label(span, ""));
    }

    /// Adds the declared name that `misspelt` most likely stands for.
    fn suggested(&mut self, mistake: Diagnostic, misspelt: &str) -> Diagnostic {
        self.suggestions += 1;
        if self.suggestions > MOST_SUGGESTIONS || misspelt.starts_with("__") {
            return mistake;
        }
        mistake.suggest(misspelt, self.names.names().map(Symbol::as_str))
    }

    fn undeclared(&mut self, name: Symbol) -> Ident {
        let text = name.as_str();
        let mistake = Diagnostic::error(match text {
            _ if text.starts_with("__builtin_") => format!("`{text}` is not supported"),
            _ => format!("`{text}` is not declared"),
        });
        let mistake = self.suggested(mistake, text);
        self.cx.report(mistake.label(self.span, ""));
        // An undeclared name is reported only once in a scope.
        let meaning =
            Meaning { name: name.into(), is_typedef: false, is_function: false, span: self.span };
        self.names.declare(name, meaning);
        meaning.name
    }
}

impl Rewrite for Resolver<'_> {
    fn rewrite_var(&mut self, name: Symbol) -> Ident {
        self.names.get(name).map_or_else(|| self.undeclared(name), |meaning| meaning.name)
    }

    fn rewrite_block(&mut self, block: surface::Block) -> Block {
        self.scoped(|this| this.statements(block))
    }

    fn rewrite_stmt(&mut self, stmt: surface::Stmt) -> Stmt {
        use surface::StmtKind::{DoWhile, For, If, Switch, While};
        match stmt.kind {
            If { .. } | While { .. } | DoWhile { .. } | For { .. } | Switch { .. } => {
                self.scoped(|this| resolved::rebuild_stmt(this, stmt))
            }
            _ => resolved::rebuild_stmt(self, stmt),
        }
    }

    fn rewrite_stmt_for(
        &mut self,
        init: surface::Block,
        cond: Option<Box<surface::Expr>>,
        step: Option<Box<surface::Expr>>,
        body: surface::Block,
    ) -> StmtKind {
        let init = self.statements(init);
        for stmt in &init {
            if let StmtKind::Declare { specifiers, .. } = &stmt.kind
                && !matches!(specifiers.storage, None | Some(Storage::Auto | Storage::Register))
            {
                self.warner
                    .extension(specifiers.span, "a `for` can declare only automatic variables");
            }
        }
        let [cond, step] = [cond, step].map(|part| part.map(|it| Box::new(self.rewrite_expr(*it))));
        StmtKind::For { init, cond, step, body: self.rewrite_block(body) }
    }

    fn rewrite_stmt_declare(
        &mut self,
        specifiers: Box<surface::Specifiers>,
        declarators: Vec<surface::Declarator>,
    ) -> StmtKind {
        self.declaration(*specifiers, declarators)
    }

    fn rewrite_stmt_define(
        &mut self,
        head: Box<surface::TypeName>,
        body: surface::Block,
        end_span: Span,
    ) -> StmtKind {
        self.definition(*head, body, end_span)
    }

    fn rewrite_specifiers(&mut self, specifiers: surface::Specifiers) -> Specifiers {
        self.span = specifiers.span;
        resolved::rebuild_specifiers(self, specifiers)
    }

    fn rewrite_base_record(
        &mut self,
        is_union: bool,
        tag: Symbol,
        members: Option<surface::Block>,
        attributes: Vec<surface::Attribute>,
    ) -> Base {
        let tag = self.tag(tag, TagKind::of_record(is_union), members.is_some());
        let members =
            members.map(|all| all.into_iter().map(|member| self.member(member)).collect());
        let attributes = attributes.into_iter().map(|each| self.rewrite_attribute(each)).collect();
        Base::Record { is_union, tag, members, attributes }
    }

    fn rewrite_base_enum(
        &mut self,
        tag: Symbol,
        enumerators: Option<Vec<surface::Enumerator>>,
        underlying: Option<Box<surface::TypeName>>,
        attributes: Vec<surface::Attribute>,
    ) -> Base {
        let tag = self.tag(tag, TagKind::Enum, enumerators.is_some() || underlying.is_some());
        let underlying = underlying.map(|of| Box::new(self.rewrite_type_name(*of)));
        let resolve = |all: Vec<_>| all.into_iter().map(|each| self.enumerator(each)).collect();
        let enumerators = enumerators.map(resolve);
        let attributes = attributes.into_iter().map(|each| self.rewrite_attribute(each)).collect();
        Base::Enum { tag, enumerators, underlying, attributes }
    }

    fn rewrite_step_function(&mut self, params: Vec<surface::TypeName>, arity: Arity) -> Step {
        self.scoped(|this| this.parameters(params, arity))
    }

    fn rewrite_expr(&mut self, expr: surface::Expr) -> Expr {
        if let surface::ExprKind::Call { callee, .. } = &expr.kind {
            self.declare_implicitly(callee);
        }
        self.span = expr.span;
        resolved::rebuild_expr(self, expr)
    }

    fn rewrite_expr_statements(
        &mut self,
        body: surface::Block,
        value: Option<Box<surface::Expr>>,
        locals: Vec<Ident>,
    ) -> ExprKind {
        self.scoped(|this| ExprKind::Statements {
            locals,
            body: this.statements(body),
            value: value.map(|value| Box::new(this.rewrite_expr(*value))),
        })
    }
}
