//! The text form of three-address code.
//!
//! It loses only places in the source, so `crate::read` can load it again. To keep it short, it
//! leaves out whatever that can work out, such as the types of most constants.

use std::fmt::{Display, Formatter, Result};

use rustc_hash::{FxHashMap, FxHashSet};

use super::spelling::{spelt, spelt_class, usual_name, usual_nan, usual_shape_align, usual_type};
use super::{
    Alias, Callee, Datum, Effect, Expr, Extern, Function, Globals, Inst, InstKind, Item, Label,
    Lifetime, Object, Operand, Param, Passing, Shape, SymbolAttribute, Target, Terminator, Test,
    Ty,
};
use sic_core::framework::view::{Edge, FlowBlock, Picture};
use sic_core::framework::{Printer, Symbol, commas};

/// What tells the types of the constants in a function's calls, jumps and returns.
#[derive(Default)]
struct Scope<'a> {
    /// The externs that have no signature.
    unchecked: Option<&'a FxHashSet<Symbol>>,
    block_params: FxHashMap<Label, &'a [Param]>,
    result: Option<Ty>,
}

/// Displays a part of a function with the help of its [`Scope`].
struct InScope<'a, T>(&'a T, &'a Scope<'a>);

impl Function {
    /// Writes the function for people to read, given the externs that have no signature.
    pub(crate) fn write_text(&self, unchecked: &FxHashSet<Symbol>, out: &mut Printer) {
        let block_params = self.blocks.iter().map(|it| (it.label, &it.params[..])).collect();
        let scope = Scope { unchecked: Some(unchecked), block_params, result: self.result };
        let params = passed(self.params.iter(), &self.passing);
        let result = match &self.passing.result {
            Some(shape) => format!(": {shape}"),
            None => result_suffix(self.result),
        };
        let export = if self.exported { "export " } else { "" };
        let named = if self.name.as_str() == usual_name(self.symbol) {
            String::new()
        } else {
            format!(" named {}", spelt(self.name))
        };
        let header = format!("{export}fn {}({params}){result}{named} {{", self.symbol);
        out.line_from(self.pos, header);
        for Object { name, bytes, align, lifetime } in &self.objects {
            let name = spelt(name);
            let lives = lifetime.map(|it| format!(", lives {it}")).unwrap_or_default();
            out.indented(|out| {
                out.line(format_args!("object {name}: {bytes} bytes, align {align}{lives}"))
            });
        }
        let mut extents = Vec::new();
        for block in &self.blocks {
            let start = out.next_line();
            out.line(format_args!("{}{}:", spelt(block.label), parenthesised(&block.params)));
            out.indented(|out| {
                block.insts.iter().for_each(|inst| out.line_from(inst.pos, InScope(inst, &scope)));
                out.line_from(block.end_pos, InScope(&block.end, &scope));
            });
            extents.push([start, out.next_line()]);
        }
        out.line("}");
        out.draw(|| Some(flow(self, extents)));
    }
}

impl Globals {
    /// Writes the declarations and the data for people to read.
    pub(crate) fn write_text(&self, out: &mut Printer) {
        if self.on_c_library {
            out.line("on the C library");
        }
        for Extern { symbol, params, result, unchecked } in &self.externs {
            let params = if *unchecked { "?".to_owned() } else { commas(params).to_string() };
            out.line(format_args!("extern {symbol}({params}){}", result_suffix(*result)));
        }
        for symbol in &self.outside_data {
            out.line(format_args!("extern data {symbol}"));
        }
        for Datum { symbol, writable, items, exported, align } in &self.data {
            let export = if *exported { "export " } else { "" };
            let kind = if *writable { "data" } else { "const" };
            let align = if *align == super::globals::usual_align() {
                String::new()
            } else {
                format!(", align {align}")
            };
            out.line(format_args!("{export}{kind} {symbol}{align} = {}", commas(items)));
        }
        for SymbolAttribute { symbol, attribute } in &self.attributes {
            out.line(format_args!("attribute {symbol}: {attribute}"));
        }
    }
}

/// The control-flow graph, given the lines of each block.
fn flow(function: &Function, extents: Vec<[usize; 2]>) -> Picture {
    let ids = function.block_ids();
    let blocks = function.blocks.iter().zip(extents).map(|(block, lines)| {
        let when = |position: usize| match &block.end {
            Terminator::Branch { .. } => (position == 0).to_string(),
            Terminator::Switch { cases, .. } => {
                cases.get(position).map_or("else".to_owned(), |case| case.0.to_string())
            }
            _ => String::new(),
        };
        let edges = block.end.targets().enumerate().map(|(position, target)| Edge {
            to: ids[target.label].0 as usize,
            when: when(position),
        });
        FlowBlock { lines, edges: edges.collect() }
    });
    Picture::Flow { blocks: blocks.collect() }
}

/// Parameters or arguments, each with its shape, and `...` after the fixed ones.
fn passed(values: impl Iterator<Item = impl Display>, passing: &Passing) -> String {
    let shown = |(position, value)| match passing.shape(position) {
        Some(shape) => format!("{value} as {shape}"),
        None => format!("{value}"),
    };
    let mut items: Vec<String> = values.enumerate().map(shown).collect();
    if let Some(fixed) = passing.fixed {
        items.insert(fixed.min(items.len()), "...".to_owned());
    }
    items.join(", ")
}

/// An operand in a place of type `ty`. A float constant shows as a number, not as its bits.
fn typed(operand: Operand, ty: Ty) -> String {
    match (operand, ty) {
        (Operand::Const(bits), Ty::F32 | Ty::F64) if ty.float(bits).is_nan() => {
            if bits == usual_nan(ty) {
                "NaN".into()
            } else {
                format!("NaN({:#x})", ty.unsigned(bits))
            }
        }
        (Operand::Const(bits), Ty::F32) => format!("{:?}", ty.float(bits) as f32),
        (Operand::Const(bits), Ty::F64) => format!("{:?}", ty.float(bits)),
        (Operand::Const(half), Ty::V128) if half != 0 => format!("twice {half:#x}"),
        _ => operand.to_string(),
    }
}

/// The same in a place that does not ask for a type. A constant states its own, unless that is the
/// usual one: `5`, `1.5`, but `i64 5`, `f32 1.5`.
fn self_typed(operand: Operand, ty: Ty) -> String {
    match operand {
        Operand::Const(value) if ty != Ty::F64 && ty != usual_type(value) => {
            format!("{ty} {}", typed(operand, ty))
        }
        _ => typed(operand, ty),
    }
}

/// The first of two operands of one type. It must tell that type if the `other` is no variable.
fn first_typed(operand: Operand, other: Operand, ty: Ty) -> String {
    if other.var().is_some() { typed(operand, ty) } else { self_typed(operand, ty) }
}

fn result_suffix(result: Option<Ty>) -> String {
    result.map(|ty| format!(": {ty}")).unwrap_or_default()
}

fn parenthesised(items: &[impl Display]) -> String {
    if items.is_empty() { String::new() } else { format!("({})", commas(items)) }
}

impl Display for Inst {
    fn fmt(&self, f: &mut Formatter) -> Result {
        InScope(self, &Scope::default()).fmt(f)
    }
}

impl Display for InScope<'_, Inst> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let InScope(inst, scope) = *self;
        if let Some((var, ty)) = inst.result() {
            write!(f, "{} = ", Param { var, ty })?;
        }
        match &inst.kind {
            InstKind::Assign { ty, value, .. } => write_expr(f, value, *ty),
            InstKind::Load { cell, address, alias, .. } => {
                write!(f, "load {cell} [{address}]{alias}")
            }
            InstKind::Store { cell, address, value, alias } => {
                write!(f, "store {cell} [{address}], {}{alias}", typed(*value, cell.ty()))
            }
            InstKind::Call { callee, args, passing, effect, tail, .. } => {
                let passing = Passing::of(passing);
                let (args, into) = passing.split(args);
                if let (Some(address), Some(shape)) = (into, &passing.result) {
                    write!(f, "[{address}]: {shape} = ")?;
                }
                let has_signature = inst.callee().is_some_and(|symbol| {
                    !scope.unchecked.is_some_and(|unchecked| unchecked.contains(&symbol))
                });
                let declared = if has_signature { passing.fixed.unwrap_or(args.len()) } else { 0 };
                let args = args.iter().enumerate().map(|(position, arg)| {
                    let show = if position < declared { typed } else { self_typed };
                    show(arg.value, arg.ty)
                });
                let tail = if *tail { "tail " } else { "" };
                write!(f, "{tail}call {callee}({}){effect}", passed(args, passing))
            }
            InstKind::CopyBytes { dest, src, bytes } => {
                write!(f, "copy {bytes} bytes [{dest}], [{src}]")
            }
            InstKind::ZeroBytes { dest, bytes } => write!(f, "zero {bytes} bytes [{dest}]"),
            InstKind::VaStart { list } => write!(f, "va-start [{list}]"),
            InstKind::VaArg { list, .. } => write!(f, "va-arg [{list}]"),
            InstKind::VaArgBytes { dest, shape, list } => {
                write!(f, "[{dest}]: {shape} = va-arg [{list}]")
            }
            InstKind::Check { test, error } => write!(f, "check {test} else {error:?}"),
            InstKind::CheckDivision { ty, dividend, divisor } => {
                write!(f, "check {} / {divisor}", first_typed(*dividend, *divisor, *ty))
            }
        }
    }
}

/// The end of a load or a store.
impl Display for Alias {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Alias::Any {} => Ok(()),
            Alias::Class { name } => write!(f, " in {}", spelt_class(*name)),
            Alias::Fixed {} => write!(f, " fixed"),
            Alias::Volatile {} => write!(f, " volatile"),
        }
    }
}

impl Display for Lifetime {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}..={}", self.first, self.last)?;
        if self.timeline == 0 { Ok(()) } else { write!(f, " on timeline {}", self.timeline) }
    }
}

impl Display for Effect {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Effect::Pure => write!(f, " pure"),
            Effect::ReadOnly => write!(f, " read-only"),
            Effect::Any => Ok(()),
        }
    }
}

fn write_expr(f: &mut Formatter, expr: &Expr, ty: Ty) -> Result {
    match *expr {
        Expr::Copy { operand } => write!(f, "{}", typed(operand, ty)),
        Expr::Unary { op, operand } => {
            write!(f, "{op} {}", typed(operand, op.operand_ty(ty).unwrap_or(ty)))
        }
        Expr::Binary { op, left, right } => {
            write!(f, "{} {op} {}", typed(left, ty), typed(right, ty))
        }
        Expr::Packed { op, left, right } => {
            write!(f, "{op} {}, {}", typed(left, ty), typed(right, ty))
        }
        Expr::Compare { test } => write!(f, "{test}"),
        Expr::Select { condition, then, otherwise } => {
            write!(f, "{condition} ? {} : {}", typed(then, ty), typed(otherwise, ty))
        }
        Expr::Address { symbol } => write!(f, "&{symbol}"),
        Expr::Outside { symbol } => write!(f, "&outside {symbol}"),
        Expr::Object { name } => write!(f, "&object {}", spelt(name)),
    }
}

impl Display for Terminator {
    fn fmt(&self, f: &mut Formatter) -> Result {
        InScope(self, &Scope::default()).fmt(f)
    }
}

impl Display for InScope<'_, Terminator> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let InScope(end, scope) = *self;
        let to = |target| InScope(target, scope);
        match end {
            Terminator::Jump { target } => write!(f, "goto {}", to(target)),
            Terminator::Branch { test, then, otherwise } => {
                write!(f, "if {test} goto {} else {}", to(then), to(otherwise))
            }
            Terminator::Switch { value, ty, cases, default } => {
                let cases = cases.iter().map(|(case, target)| format!("{case}: {}", to(target)));
                let value = self_typed(*value, *ty);
                write!(f, "switch {value} goto [{}] else {}", commas(cases), to(default))
            }
            Terminator::Return { value: Some(value) } => {
                write!(f, "return {}", typed(*value, scope.result.unwrap_or(Ty::I64)))
            }
            Terminator::Return { value: None } => write!(f, "return"),
            Terminator::Unreachable {} => write!(f, "unreachable"),
        }
    }
}

impl Display for Target {
    fn fmt(&self, f: &mut Formatter) -> Result {
        InScope(self, &Scope::default()).fmt(f)
    }
}

impl Display for InScope<'_, Target> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let InScope(Target { label, args }, scope) = *self;
        let params = scope.block_params.get(label).copied().unwrap_or_default();
        let ty = |position: usize| params.get(position).map_or(Ty::I64, |param| param.ty);
        let args: Vec<_> = args.iter().enumerate().map(|(at, &arg)| typed(arg, ty(at))).collect();
        write!(f, "{}{}", spelt(label), parenthesised(&args))
    }
}

impl Display for Test {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Test { cond, ty, left, right } = *self;
        write!(f, "{} {cond} {}", first_typed(left, right, ty), typed(right, ty))
    }
}

impl Display for Param {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}: {}", spelt(self.var), self.ty)
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Operand::Var(var) => write!(f, "{}", spelt(var)),
            Operand::Const(value) => write!(f, "{value}"),
        }
    }
}

impl Display for Callee {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Callee::Direct { symbol } => write!(f, "{symbol}"),
            Callee::Indirect { address } => write!(f, "*{address}"),
            Callee::Intrinsic { intrinsic } => write!(f, "@{intrinsic}"),
        }
    }
}

impl Display for Item {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Item::Text { text } => write!(f, "{text:?}"),
            Item::Bytes { bytes } => {
                // Only an escape such as `\x00` tells bytes from text.
                let has_escape = bytes.iter().any(|byte| byte.escape_ascii().len() > 2);
                write!(f, "{}\"{}\"", if has_escape { "" } else { "bytes " }, bytes.escape_ascii())
            }
            Item::Int { cell, value } => {
                write!(f, "{cell} {}", typed(Operand::Const(*value), cell.ty()))
            }
            Item::Address { symbol, offset: 0 } => write!(f, "&{symbol}"),
            Item::Address { symbol, offset } => write!(f, "&{symbol}{offset:+}"),
            Item::Zeros { count } => write!(f, "zeros {count}"),
        }
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{{{} bytes", self.bytes)?;
        if self.align != usual_shape_align(&self.cells) {
            write!(f, ", align {}", self.align)?;
        }
        if self.extended {
            write!(f, ", f80 at 0")?;
        }
        self.cells.iter().try_for_each(|(offset, cell)| write!(f, ", {cell} at {offset}"))?;
        write!(f, "}}")
    }
}
