//! The text form of every tree language. What it prints for `si-surface` is valid Si.
//!
//! A closure puts statements inside an expression, so nodes display as lines with no indentation,
//! and the braces at the ends of those lines indent them afterwards.

mod expression;

use std::fmt::{self, Display, Formatter, Write};

use super::Type;
use super::any::{
    Binding, Code, Extern, Function, Global, Member, Program, Stmt, StmtKind, Struct, Visit,
    walk_stmt,
};
use sic_core::framework::{Pos, Printer, commas};

pub(super) fn program(program: &Program, out: &mut Printer) {
    for Struct { name, fields, span } in &program.structs {
        out.line_from(span.start, format_args!("struct {name} {}", Braced(fields)));
    }
    for Extern { name, params, result, span, .. } in &program.externs {
        out.line_from(
            span.start,
            format_args!("extern fn {name}({}){};", commas(params), Annotation::result(*result)),
        );
    }
    let constants = program.constants.iter().flatten().map(|constant| ("const", constant));
    let globals = program.globals.iter().map(|global| ("let", global));
    for (keyword, Global { name, ty, init, span, .. }) in constants.chain(globals) {
        out.line_from(span.start, format_args!("{keyword} {name}{} = {init};", Annotation(*ty)));
    }
    for function in &program.functions {
        let keyword = if function.export.is_some() { "export fn" } else { "fn" };
        definition(format!("{keyword} {}", function.name), function, out);
    }
    for Code { captures, function } in program.closures.iter().flatten() {
        definition(format!("code {}[{}]", function.name, commas(captures)), function, out);
    }
}

fn definition(head: String, function: &Function, out: &mut Printer) {
    let Function { name, params, result, body, span, end_span, .. } = function;
    let text = format!("{head}({}){} {}", commas(params), Annotation::result(*result), Body(body));
    let mut starts = Starts(vec![span.start]);
    starts.visit_function(function);
    let mut starts = starts.0.into_iter();
    let mut lines: Vec<(Pos, &str)> = Vec::new();
    for line in text.lines() {
        let starts_statement = !line.starts_with('}') || line.starts_with("} else if ");
        let pos = if starts_statement { starts.next() } else { None };
        lines.push((pos.unwrap_or_default(), line));
    }
    lines.last_mut().into_iter().for_each(|last| last.0 = end_span.start);
    out.gap();
    out.function(*name, |out| indent(&mut lines.into_iter(), out));
}

/// The spans of statements, in the order that they are printed.
struct Starts(Vec<Pos>);

impl Visit<'_> for Starts {
    fn visit_stmt(&mut self, stmt: &Stmt) {
        self.0.push(stmt.span.start);
        walk_stmt(self, stmt);
    }
}

/// Prints lines up to the one that closes the current block, and returns that one.
fn indent<'a>(
    lines: &mut impl Iterator<Item = (Pos, &'a str)>,
    out: &mut Printer,
) -> Option<(Pos, &'a str)> {
    loop {
        let (mut pos, mut line) = lines.next()?;
        if line.starts_with('}') {
            return Some((pos, line));
        }
        out.line_from(pos, line);
        while line.ends_with('{') {
            out.indented(|out| (pos, line) = indent(lines, out).unwrap_or_default());
            out.line_from(pos, line);
        }
    }
}

/// The start of a node's first line, short enough for a message.
pub(super) fn excerpt(node: &impl Display) -> String {
    struct Start(String);
    impl Write for Start {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.push_str(text);
            if self.0.len() > 100 || text.contains('\n') { Err(fmt::Error) } else { Ok(()) }
        }
    }

    let mut start = Start(String::new());
    // An error only means that there is enough.
    let _ = write!(start, "{node}");
    let line = start.0.lines().next().unwrap_or_default().trim_end_matches(" {");
    match line.char_indices().nth(100) {
        Some((end, _)) => format!("{} …", &line[..end]),
        None => line.to_owned(),
    }
}

impl Display for Stmt {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.kind {
            StmtKind::Let { init, binding } => write!(f, "let {binding} = {init};"),
            StmtKind::Assign { var, value } => write!(f, "{var} = {value};"),
            StmtKind::Store { target, value } => write!(f, "{target} = {value};"),
            StmtKind::Update { target, op, value, .. } => write!(f, "{target} {op}= {value};"),
            StmtKind::Eval { value } => write!(f, "{value};"),
            StmtKind::Return { value: Some(value) } => write!(f, "return {value};"),
            StmtKind::Return { value: None } => write!(f, "return;"),
            StmtKind::If { cond, then, otherwise } => {
                write!(f, "if ({cond}) {}", Body(then))?;
                match &otherwise[..] {
                    [] => Ok(()),
                    [next @ Stmt { kind: StmtKind::If { .. }, .. }] => write!(f, " else {next}"),
                    _ => write!(f, " else {}", Body(otherwise)),
                }
            }
            StmtKind::While { cond, body } => write!(f, "while ({cond}) {}", Body(body)),
            StmtKind::For { start, end, binding, body } => {
                write!(f, "for ({} in {start}..{end}) {}", binding.name, Body(body))
            }
            StmtKind::ForEach { sequence, binding, body } => {
                write!(f, "for ({} in {sequence}) {}", binding.name, Body(body))
            }
            StmtKind::Loop { body } => write!(f, "loop {}", Body(body)),
            StmtKind::Scope { body } => Body(body).fmt(f),
            StmtKind::Break => write!(f, "break;"),
            StmtKind::Continue => write!(f, "continue;"),
            StmtKind::CheckNull { reference } => write!(f, "check {reference} != null;"),
            StmtKind::CheckIndex { index, length } => write!(f, "check 0 <= {index} < {length};"),
            StmtKind::CheckLength { length } => write!(f, "check {length} >= 0;"),
        }
    }
}

impl Display for Binding {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}{}", self.name, Annotation(self.ty))
    }
}

impl Display for Member {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.ty)
    }
}

/// A block, with a line for each statement.
struct Body<'a>(&'a [Stmt]);

impl Display for Body<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{{")?;
        self.0.iter().try_for_each(|stmt| writeln!(f, "{stmt}"))?;
        write!(f, "}}")
    }
}

/// `: type`, unless the type is left out.
struct Annotation(Type);

impl Annotation {
    fn result(ty: Type) -> Annotation {
        Annotation(if ty == Type::Void { Type::Unknown } else { ty })
    }
}

impl Display for Annotation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.0 == Type::Unknown { Ok(()) } else { write!(f, ": {}", self.0) }
    }
}

/// Items with commas between them. Unlike [`commas`], it copies no text, however deep they are.
struct List<'a, T>(&'a [T]);

impl<T: Display> Display for List<'_, T> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (index, item) in self.0.iter().enumerate() {
            write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
        }
        Ok(())
    }
}

/// A [`List`] between braces.
struct Braced<'a, T>(&'a [T]);

impl<T: Display> Display for Braced<'_, T> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.0.is_empty() { write!(f, "{{}}") } else { write!(f, "{{ {} }}", List(self.0)) }
    }
}
