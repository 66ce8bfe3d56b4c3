//! Si's rules for what a name means, and the messages for a program that breaks them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::unique::{self, Binding, Expr, ExprKind, Stmt, StmtKind};
use super::{BUILT_IN_NAMES, Local, Speller, Type, span_of_leading, surface};
use sic_core::framework::{Context, Diagnostic, Scopes, Span, Supply, Symbol};

/// What has opened a scope.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// A function, for its parameters.
    Function,
    /// A closure, for its parameters.
    Closure,
    /// A block, or a `for` loop for its variable.
    Block,
}

/// The names that are in scope at one point of a program: local variables, globals and functions.
pub struct Environment<'a> {
    /// The statement or expression that is being visited, at which a message will point.
    pub span: Span,
    top_level: &'a TopLevel,
    locals: Scopes<Declaration>,
    /// The scopes that are open, from the outermost to the innermost.
    open: Vec<Scope>,
    /// The last declaration of each name whose scope has closed, in the current function.
    ended: FxHashMap<Symbol, Span>,
    /// The names that have been reported as undeclared, in the current function.
    undeclared: FxHashMap<Symbol, Local>,
    speller: Speller,
    cx: &'a mut Context,
}

/// The names that are declared outside all functions.
struct TopLevel {
    globals: FxHashMap<Symbol, Type>,
    functions: FxHashSet<Symbol>,
}

#[derive(Clone, Copy)]
struct Declaration {
    local: Local,
    ty: Type,
    span: Span,
    /// The depth of the innermost scope that may not declare the name again.
    depth: usize,
}

impl TopLevel {
    fn of(program: &surface::Program) -> TopLevel {
        let globals = program.constants.iter().chain(&program.globals);
        let defined = program.functions.iter().map(|function| function.name);
        let external = program.externs.iter().map(|function| function.name);
        TopLevel {
            globals: globals.map(|global| (global.name, global.ty)).collect(),
            functions: defined.chain(external).chain(BUILT_IN_NAMES.map(Symbol::new)).collect(),
        }
    }
}

impl<'a> Environment<'a> {
    /// Lets `rename` translate a program, starting from the environment of its top level.
    ///
    /// No function can see another's variables, so `rename` is given a few at a time, in parallel.
    pub fn translate(
        mut program: surface::Program,
        cx: &mut Context,
        rename: impl Fn(surface::Program, Environment) -> unique::Program + Sync,
    ) -> unique::Program {
        let top_level = TopLevel::of(&program);
        let functions = std::mem::take(&mut program.functions);
        let declarations = rename(program, Environment::new(&top_level, cx));
        let functions = cx.in_batches(functions, |functions, cx| {
            let part = surface::Program {
                structs: Vec::new(),
                externs: Vec::new(),
                constants: Vec::new(),
                globals: Vec::new(),
                functions,
            };
            rename(part, Environment::new(&top_level, cx)).functions
        });
        unique::Program { functions, ..declarations }
    }

    fn new(top_level: &'a TopLevel, cx: &'a mut Context) -> Self {
        Environment {
            span: Span::default(),
            top_level,
            locals: Scopes::default(),
            open: Vec::new(),
            ended: FxHashMap::default(),
            undeclared: FxHashMap::default(),
            speller: Speller::default(),
            cx,
        }
    }

    /// Opens a scope inside the current one.
    pub fn open(&mut self, scope: Scope) {
        if scope == Scope::Function {
            self.ended = FxHashMap::default();
            self.undeclared = FxHashMap::default();
        }
        self.open.push(scope);
        self.locals.open();
    }

    /// Closes the innermost scope, so that the variables which it shadowed are visible again.
    pub fn close(&mut self) {
        self.open.pop();
        self.locals.close_with(|name, declaration| {
            self.ended.insert(name, declaration.span);
        });
    }

    /// Makes `name` stand for the variable of `binding`, until the current scope closes.
    /// It reports a name that this scope has declared already.
    pub fn declare(&mut self, name: Symbol, binding: &Binding) {
        let &Binding { name: local, ty, span } = binding;
        let here = self.locals.depth();
        // The body, which is the next scope in, may not shadow a parameter.
        let is_parameter = self.open.last() != Some(&Scope::Block);
        let depth = if is_parameter { here + 1 } else { here };
        let earlier = self.locals.declare(name, Declaration { local, ty, span, depth });
        if let Some(earlier) = earlier.filter(|earlier| here <= earlier.depth) {
            self.cx.report(
                Diagnostic::error(format!("`{name}` is declared twice in one scope"))
                    .label(span, "declared again here")
                    .related(earlier.span, "first declared here"),
            );
        }
    }

    /// The variable of the innermost declaration of `name`, if it is a local one.
    pub fn look_up(&self, name: Symbol) -> Option<Local> {
        self.locals.get(name).map(|declaration| declaration.local)
    }

    /// A stand-in for a name that means no local variable.
    ///
    /// If the top level has the name, [`resolve_expr`](Self::resolve_expr) or
    /// [`resolve_stmt`](Self::resolve_stmt) will replace the stand-in. Any other name is reported,
    /// once in each function, and gets a variable that is never declared.
    pub fn non_local(&mut self, name: Symbol, supply: &mut Supply<Local>) -> Local {
        if self.is_global(name) {
            return Local::from(name);
        }
        if !self.undeclared.contains_key(&name) {
            self.report_undeclared(name);
        }
        *self.undeclared.entry(name).or_insert_with(|| supply.fresh(name))
    }

    fn report_undeclared(&mut self, name: Symbol) {
        let mistake = Diagnostic::error(format!("there is no variable `{name}` here"))
            .label(span_of_leading(name, self.span), "not declared");
        let visible = self.locals.names().chain(self.top_level.globals.keys().copied());
        self.cx.report(match self.ended.get(&name) {
            Some(&span) => mistake.related(span, "this one ended with its block"),
            None => self.speller.suggest(mistake, name, visible),
        });
    }

    /// Turns an `Assign` to a global into a `Store`.
    pub fn resolve_stmt(&self, Stmt { kind, span }: Stmt) -> Stmt {
        let kind = match kind {
            StmtKind::Assign { var, value } if self.is_global(var.text()) => {
                let name = var.text();
                let target =
                    Expr { kind: ExprKind::Global { name }, span: span_of_leading(name, span) };
                StmtKind::Store { target, value }
            }
            other => other,
        };
        Stmt { kind, span }
    }

    /// Turns a `Var` that the top level declares into a `Global`, and a call that may mean a
    /// variable into a `Contested`.
    pub fn resolve_expr(&self, expr: Expr) -> Expr {
        let span = expr.span;
        match expr.kind {
            ExprKind::Var { name } if self.is_global(name.text()) => {
                Expr { kind: ExprKind::Global { name: name.text() }, span }
            }
            ExprKind::Call { function, .. } => {
                self.resolve_call(expr, function, span_of_leading(function, span))
            }
            ExprKind::Method { function, op_span, .. } => {
                self.resolve_call(expr, function, op_span)
            }
            _ => expr,
        }
    }

    /// A variable of function type wins over the functions of that name. But its type may not be
    /// known before `type-check`, so both readings of the call are kept.
    fn resolve_call(&self, call: Expr, name: Symbol, name_span: Span) -> Expr {
        let (kind, ty) = match (self.locals.get(name), self.top_level.globals.get(&name)) {
            (Some(declaration), _) => (ExprKind::Var { name: declaration.local }, declaration.ty),
            (None, Some(&ty)) => (ExprKind::Global { name }, ty),
            (None, None) => return call,
        };
        if !matches!(ty, Type::Function { .. } | Type::Unknown) {
            return call;
        }
        let (variable, span) = (Box::new(Expr { kind, span: name_span }), call.span);
        Expr { kind: ExprKind::Contested { variable, call: Box::new(call) }, span }
    }

    /// Whether the top level declares `name`, and no local variable shadows that.
    fn is_global(&self, name: Symbol) -> bool {
        let TopLevel { globals, functions } = self.top_level;
        self.locals.get(name).is_none()
            && (globals.contains_key(&name) || functions.contains(&name))
    }
}
