//! With `-Wall`, warns of a local number or pointer that is read before it can have a value.
//!
//!     int sum;
//!     for (int i = 0; i < n; i++)    =>    a warning, as `sum` never had a first value
//!         sum += i;
//!
//! The pass warns only if no assignment can come before the read, on any path. Control moves
//! forwards through the text except in loops, so it is enough to know which variables have been
//! set so far, and to judge a read inside a loop when that loop ends. An update such as `sum += i`
//! gives no first value. Taking a variable's address may, as in `scanf("%d", &n)`.
//!
//! A compiler that also wants to say "may be uninitialised" needs reaching definitions. See Appel,
//! Modern Compiler Implementation, 17.2.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::framework::{Context, Diagnostic, Span};
use crate::lang::c::supported::{self, Expr, ExprKind, Function, Program, Stmt, StmtKind, Visit};
use crate::lang::c::{Evaluator, Ident, Layouts, Warner, Warning};

#[sic::pass(known_as("uninitialised variables", "definite assignment"))]
pub fn warn_uninitialised(program: Program, cx: &mut Context) -> Program {
    let warner = Warner::new(cx);
    if !warner.wants(Warning::UNINITIALIZED) {
        return program;
    }
    let layouts = Layouts::new(&program.records);
    for function in &program.functions {
        for (name, span) in early_reads(function, Evaluator { layouts: &layouts, known: None }) {
            let name = name.text();
            let warning = Diagnostic::warning(format!("`{name}` is read before it has a value"))
                .label(span, "")
                .note("a local variable does not start as zero: it holds whatever was in its place")
                .help(format!("give `{name}` a value where it is declared"));
            warner.report(Warning::UNINITIALIZED, warning);
        }
    }
    program
}

/// The first such read of each variable.
fn early_reads(function: &Function, evaluator: Evaluator) -> Vec<(Ident, Span)> {
    let watched = function
        .locals
        .iter()
        .filter(|it| it.ty.is_scalar() && !it.ty.qualifiers().volatile && !it.name.is_length());
    let mut reads = Reads {
        evaluator,
        unset: watched.map(|local| local.name).collect(),
        early: Vec::new(),
        doubtful: Vec::new(),
        outer_loop: None,
        loop_count: 0,
        is_first_iteration: false,
        first_jumps: FxHashMap::default(),
        passed_labels: FxHashSet::default(),
        is_tangled: false,
        follows_jump: false,
    };
    reads.visit_block(&function.body);
    let Reads { mut early, unset, is_tangled, .. } = reads;
    let mut seen = FxHashSet::default();
    early.retain(|(name, _)| (!is_tangled || unset.contains(name)) && seen.insert(*name));
    early
}

struct Reads<'a> {
    evaluator: Evaluator<'a>,
    /// The variables that nothing in the text so far has set.
    unset: FxHashSet<Ident>,
    early: Vec<(Ident, Span)>,
    /// Reads that a later part of their loop may come before.
    doubtful: Vec<(Ident, Span)>,
    /// The number of the outermost loop that is open.
    outer_loop: Option<usize>,
    loop_count: usize,
    /// Whether nothing has branched since that loop began, so that its first iteration comes here.
    is_first_iteration: bool,
    /// For each label, the outermost loop around the first jump to it.
    first_jumps: FxHashMap<Ident, Option<usize>>,
    passed_labels: FxHashSet<Ident>,
    /// Whether a jump leads backwards or into a loop, so that the order of the text says nothing.
    is_tangled: bool,
    /// Whether control has just left by a `goto` or a `return`, so that it cannot come here.
    follows_jump: bool,
}

impl Reads<'_> {
    /// Goes through an expression whose value is needed.
    fn read(&mut self, expr: &Expr) {
        let ExprKind::Var { name } = expr.kind else { return self.visit_expr(expr) };
        if self.unset.contains(&name) && !self.follows_jump {
            let is_certain = self.outer_loop.is_none() || self.is_first_iteration;
            if is_certain { &mut self.early } else { &mut self.doubtful }.push((name, expr.span));
        }
    }

    /// Goes through a condition, and tells whether its two branches can be taken.
    fn test(&mut self, cond: &Expr) -> (bool, bool) {
        self.read(cond);
        self.is_first_iteration = false;
        let truth = self.evaluator.truth(cond);
        (truth != Some(false), truth != Some(true))
    }

    /// Goes through a branch. If it is never taken, its reads do not count.
    fn branch(&mut self, is_taken: bool, visit: impl FnOnce(&mut Self)) {
        let (early, doubtful) = (self.early.len(), self.doubtful.len());
        let was_after_jump = self.follows_jump;
        visit(self);
        self.follows_jump = was_after_jump;
        if !is_taken {
            self.early.truncate(early);
            self.doubtful.truncate(doubtful);
        }
    }

    fn repeat(
        &mut self,
        tests_first: bool,
        cond: Option<&Expr>,
        step: Option<&Expr>,
        body: &[Stmt],
    ) {
        let is_outermost = self.outer_loop.is_none();
        if is_outermost {
            self.loop_count += 1;
            (self.outer_loop, self.is_first_iteration) = (Some(self.loop_count), true);
        }
        cond.filter(|_| tests_first).into_iter().for_each(|cond| self.read(cond));
        self.is_first_iteration &= is_outermost;
        body.iter().for_each(|stmt| self.visit_stmt(stmt));
        step.into_iter().for_each(|step| self.visit_expr(step));
        cond.filter(|_| !tests_first).into_iter().for_each(|cond| self.read(cond));
        if is_outermost {
            self.outer_loop = None;
            self.early.extend(self.doubtful.drain(..).filter(|it| self.unset.contains(&it.0)));
        }
    }

    fn jump(&mut self, label: Ident) {
        self.first_jumps.entry(label).or_insert(self.outer_loop);
        self.is_tangled |= self.passed_labels.contains(&label);
        self.is_first_iteration = false;
    }

    fn statement(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            // `int n = n;` is an old way to silence this very warning.
            StmtKind::Initialise { name, init } => {
                self.unset.remove(name);
                match init {
                    supported::Init::Whole { value } => self.read(value),
                    parts => self.visit_init(parts),
                }
            }
            StmtKind::Return { value: Some(value) } => self.read(value),
            StmtKind::If { cond, then, otherwise } => {
                let (yes, no) = self.test(cond);
                self.branch(yes, |it| it.visit_block(then));
                self.branch(no, |it| it.visit_block(otherwise));
            }
            StmtKind::Loop { tests_first, cond, step, body } => {
                self.repeat(*tests_first, cond.as_deref(), step.as_deref(), body);
            }
            StmtKind::Dispatch { value, body, arms } => {
                self.read(value);
                arms.iter().for_each(|arm| self.jump(arm.label));
                self.visit_block(body);
            }
            StmtKind::Goto { label } => self.jump(*label),
            StmtKind::Label { label } => {
                let from = self.first_jumps.get(label).copied().flatten();
                self.is_tangled |= self.outer_loop.is_some() && from != self.outer_loop;
                self.passed_labels.insert(*label);
            }
            StmtKind::Eval { .. }
            | StmtKind::Return { .. }
            | StmtKind::Scope { .. }
            | StmtKind::Introduce { .. } => {
                supported::walk_stmt(self, stmt);
            }
            // What is left, such as assembly, may jump anywhere.
            _ => {
                self.is_tangled = true;
                supported::walk_stmt(self, stmt);
            }
        }
    }
}

impl Visit<'_> for Reads<'_> {
    fn visit_stmt(&mut self, stmt: &Stmt) {
        let was_after_jump = self.follows_jump;
        self.statement(stmt);
        self.follows_jump = match stmt.kind {
            StmtKind::Goto { .. } | StmtKind::Return { .. } => true,
            StmtKind::Label { .. } => false,
            StmtKind::Scope { .. } => self.follows_jump,
            _ => was_after_jump,
        };
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match &expr.kind {
            // Any mention that is not known to be a read may set the variable.
            ExprKind::Var { name } => _ = self.unset.remove(name),
            ExprKind::Convert { .. } if expr.ty.is_void() => supported::walk_expr(self, expr),
            ExprKind::Convert { operand }
            | ExprKind::Unary { operand, .. }
            | ExprKind::Deref { pointer: operand } => self.read(operand),
            // `&p->member` only computes an address, which some macros do just to get an offset.
            ExprKind::AddressOf { .. } => self.branch(false, |it| supported::walk_expr(it, expr)),
            ExprKind::Binary { left, right, .. }
            | ExprKind::Update { target: left, value: right, .. } => {
                self.read(left);
                self.read(right);
            }
            ExprKind::Assign { target, value } => {
                // After `previous = current`, the first iteration may well leave the copy unused.
                self.is_first_iteration &= !matches!(value.kind, ExprKind::Var { .. });
                self.read(value);
                self.visit_expr(target);
            }
            ExprKind::Logical { left, right, .. } => {
                let is_constant = self.test(left) != (true, true);
                self.branch(!is_constant, |it| it.read(right));
            }
            ExprKind::Conditional { cond, then, otherwise } => {
                let (yes, no) = self.test(cond);
                self.branch(yes, |it| it.read(then));
                self.branch(no, |it| it.read(otherwise));
            }
            ExprKind::Call { callee, args } => {
                std::iter::once(&**callee).chain(args).for_each(|operand| self.read(operand));
            }
            _ => supported::walk_expr(self, expr),
        }
    }
}
