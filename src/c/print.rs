//! Any tree of C as text that reads like C.

mod declaration;
mod expression;

use std::fmt::Display;

use super::any::{Block, Function, Global, Linkage, Program, Record, Stmt, StmtKind};
use super::{Arity, Ident, any};
use sic_core::framework::{Pos, Printer, Span};

/// Deeper lines are not indented further, or a deep tree's text would grow quadratically.
const MAX_INDENT: usize = 32;

pub(super) fn program(program: &Program, out: &mut Printer) {
    for item in program.items.iter().flatten() {
        match item.defined_name() {
            Some(name) => out.function(name, |out| print(out, |it| it.statement(item))),
            None => print(out, |it| it.statement(item)),
        }
    }
    program.records.iter().flatten().for_each(|record| print(out, |it| it.record(record)));
    program.globals.iter().flatten().for_each(|global| print(out, |it| it.global(global)));
    for function in program.functions.iter().flatten() {
        out.gap();
        out.function(function.name.text(), |out| print(out, |it| it.function(function)));
    }
}

/// Prints the lines that `write` starts.
fn print(out: &mut Printer, write: impl FnOnce(&mut Writer)) {
    let mut writer = Writer::default();
    write(&mut writer);
    let positions = writer.positions.into_iter().chain(std::iter::repeat(Pos::NONE));
    writer.text.lines().skip(1).zip(positions).for_each(|(line, pos)| out.line_from(pos, line));
}

/// The start of an expression's text, for a message.
pub(super) fn excerpt(expr: &any::Expr) -> String {
    let mut writer = Writer::default();
    writer.expr(expr);
    writer.text.chars().take_while(|&c| c != '\n').take(80).collect()
}

/// Expressions may hold statements, so lines are started here rather than handed over whole.
#[derive(Default)]
struct Writer {
    text: String,
    depth: usize,
    /// What each line stands for.
    positions: Vec<Pos>,
}

impl Writer {
    fn put(&mut self, text: impl Display) -> &mut Self {
        self.text += &text.to_string();
        self
    }

    fn line(&mut self) -> &mut Self {
        self.line_from(Span::NONE)
    }

    fn line_from(&mut self, span: Span) -> &mut Self {
        self.positions.push(span.start);
        let indent = "    ".repeat(self.depth.min(MAX_INDENT));
        self.put("\n").put(indent)
    }

    fn each<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) -> &mut Self {
        for (index, item) in items.iter().enumerate() {
            write(self.put(if index == 0 { "" } else { ", " }), item);
        }
        self
    }

    fn braces(&mut self, inside: impl FnOnce(&mut Self)) -> &mut Self {
        self.put("{");
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        self.line().put("}")
    }

    fn block(&mut self, block: &Block) -> &mut Self {
        self.braces(|this| block.iter().for_each(|stmt| this.statement(stmt)))
    }

    fn aligned(&mut self, align: Option<u32>) -> &mut Self {
        self.put(align.map(|bytes| format!("_Alignas({bytes}) ")).unwrap_or_default())
    }

    fn record(&mut self, record: &Record) {
        self.line().aligned(record.align).put(format_args!("{:#} ", record.ty));
        self.put(record.pack.map(|bytes| format!("pack({bytes}) ")).unwrap_or_default());
        self.braces(|this| {
            for member in &record.members {
                this.line().aligned(member.align).put(if member.packed { "packed " } else { "" });
                this.put(member.ty.declaration(member.name.map_or("", |name| name.as_str())));
                this.put(member.width.map(|width| format!(" : {width}")).unwrap_or_default())
                    .put(";");
            }
        });
        self.put(";");
    }

    fn global(&mut self, global: &Global) {
        self.line_from(global.span).aligned(global.align).put(match global.linkage {
            Linkage::Imported => "extern ",
            Linkage::Exported => "",
            Linkage::Private => "static ",
        });
        self.put(global.ty.declaration(global.name));
        if global.symbol != global.name.into() {
            self.put(format_args!(" __asm__({:?})", global.symbol));
        }
        global.flags.iter().for_each(|flag| _ = self.put(format_args!(" [[{flag}]]")));
        if global.linking != crate::Linking::default() {
            self.put(format_args!(" [[{}]]", global.linking));
        }
        if let Some(init) = &global.init {
            self.put(" = ").init(init);
        }
        self.put(";");
    }

    fn function(&mut self, function: &Function) {
        let arity = if function.variadic { Arity::Variadic } else { Arity::Fixed };
        let params = function.params.iter().map(|param| param.ty.declaration(param.name));
        let head = format!("{}({})", function.name, arity.list(params.collect()));
        self.line_from(function.span).put(function.result.declaration(head)).put(" ").braces(
            |this| {
                for local in &function.locals {
                    this.line().aligned(local.align).put(local.ty.declaration(local.name)).put(";");
                }
                for (address, label) in (1..).zip(&function.addressed_labels) {
                    this.line().put(format_args!("&&{label} = {address};"));
                }
                function.body.iter().for_each(|stmt| this.statement(stmt));
            },
        );
    }

    /// The inside of a block.
    fn scope(&mut self, locals: &[Ident], body: &[Stmt]) {
        if !locals.is_empty() {
            self.line().put("local ").each(locals, |this, name| _ = this.put(name)).put(";");
        }
        body.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        self.line_from(stmt.span).rest_of_line(stmt);
    }

    /// A statement, on the line that is under way.
    fn rest_of_line(&mut self, stmt: &Stmt) -> &mut Self {
        match &stmt.kind {
            StmtKind::Declare { specifiers, declarators } => {
                self.specifiers(specifiers).put(if declarators.is_empty() { "" } else { " " });
                self.each(declarators, Writer::declarator).put(";")
            }
            StmtKind::Define { head, body, .. } => self.type_name(head).put(" ").block(body),
            StmtKind::Assert { cond, message } => {
                self.put("_Static_assert(").expr(cond).put(format_args!(", {message});"))
            }
            StmtKind::Initialise { name, init } => self.put(name).put(" := ").init(init).put(";"),
            StmtKind::Introduce { name } => self.put(format_args!("introduce {name};")),
            StmtKind::Defer { action } => self.put("defer ").expr(action).put(";"),
            StmtKind::Eval { value } => self.expr(value).put(";"),
            StmtKind::Return { value: None } => self.put("return;"),
            StmtKind::Return { value: Some(value) } => self.put("return ").expr(value).put(";"),
            StmtKind::If { cond, then, otherwise } => {
                self.put("if (").expr(cond).put(") ").block(then);
                if otherwise.is_empty() { self } else { self.put(" else ").block(otherwise) }
            }
            StmtKind::While { cond, body } => self.put("while (").expr(cond).put(") ").block(body),
            StmtKind::DoWhile { body, cond } => {
                self.put("do ").block(body).put(" while (").expr(cond).put(");")
            }
            StmtKind::For { init, cond, step, body } => {
                self.put("for (");
                match &init[..] {
                    [] => self.put(";"),
                    [only] => self.rest_of_line(only),
                    _ => self.block(init),
                };
                self.put(" ").maybe(cond).put("; ").maybe(step).put(") ").block(body)
            }
            StmtKind::Loop { tests_first, cond, step, body } => {
                self.put(if *tests_first { "loop (" } else { "do loop (" });
                self.maybe(cond).put("; ").maybe(step).put(") ").block(body)
            }
            StmtKind::Switch { value, body } => {
                self.put("switch (").expr(value).put(") ").block(body)
            }
            StmtKind::Dispatch { value, body, arms } => {
                self.put("dispatch (").expr(value).put(") [").each(arms, |this, arm| {
                    match &arm.value {
                        Some(value) => this.expr(value),
                        None => this.put("default"),
                    };
                    this.put(format_args!(": {}", arm.label));
                });
                self.put("] ").block(body)
            }
            StmtKind::Case { value: Some(value) } => self.put("case ").expr(value).put(":"),
            StmtKind::Case { value: None } => self.put("default:"),
            StmtKind::Label { label } => self.put(label).put(":"),
            StmtKind::Goto { label } => self.put(format_args!("goto {label};")),
            StmtKind::ComputedGoto { address } => self.put("goto *").operand(address).put(";"),
            StmtKind::Break => self.put("break;"),
            StmtKind::Continue => self.put("continue;"),
            StmtKind::Scope { body, locals } => self.braces(|this| this.scope(locals, body)),
            StmtKind::Assembly { template, operands, clobbers } => {
                self.put(format_args!("__asm__({template} : ")).each(operands, |this, operand| {
                    this.put(operand.name.map(|name| format!("[{name}] ")).unwrap_or_default());
                    this.put(format_args!("{:?}(", operand.constraint))
                        .expr(&operand.value)
                        .put(")");
                });
                self.put(" : ")
                    .each(clobbers, |this, name| _ = this.put(format_args!("{name:?}")))
                    .put(");")
            }
            StmtKind::Asm => self.put("__asm__ goto(...);"),
        }
    }
}
