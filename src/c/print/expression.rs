//! Expressions, with parentheses around every operand that has a binary operator.

use super::Writer;
use crate::any::{Expr, ExprKind};
use crate::{Bytes, Integer, Type};

impl Writer {
    pub(super) fn maybe(&mut self, expr: &Option<Box<Expr>>) -> &mut Self {
        match expr {
            Some(expr) => self.expr(expr),
            None => self,
        }
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> &mut Self {
        use ExprKind::*;
        let is_loose = matches!(
            expr.kind,
            Binary { .. }
                | Logical { .. }
                | Conditional { .. }
                | OrElse { .. }
                | Comma { .. }
                | Assign { .. }
                | Update { .. }
        );
        if is_loose { self.put("(").expr(expr).put(")") } else { self.expr(expr) }
    }

    /// The operand of a postfix operator.
    fn primary(&mut self, expr: &Expr) -> &mut Self {
        use ExprKind::*;
        match expr.kind {
            Var { .. }
            | Index { .. }
            | Member { .. }
            | Field { .. }
            | Within { .. }
            | Call { .. } => self.expr(expr),
            _ => self.put("(").expr(expr).put(")"),
        }
    }

    fn infix(&mut self, left: &Expr, op: &str, right: &Expr) -> &mut Self {
        self.operand(left).put(format_args!(" {op} ")).operand(right)
    }

    fn cast(&mut self, ty: Type) -> &mut Self {
        self.put(format_args!("({ty:#})"))
    }

    fn integer(&mut self, value: i64, ty: Type) -> &mut Self {
        let suffix = match ty.as_integer() {
            Some(Integer::Int) => "",
            Some(Integer::UInt) => "u",
            Some(Integer::Long) => "l",
            Some(Integer::ULong) => "ul",
            _ => return self.cast(ty).put(ty.as_integer().unwrap_or(Integer::Long).exact(value)),
        };
        self.put(ty.as_integer().unwrap_or(Integer::Long).exact(value)).put(suffix)
    }

    fn floating(&mut self, bits: u64, ty: Type) -> &mut Self {
        match f64::from_bits(bits) {
            value if ty == Type::FLOAT => self.put(format_args!("{:?}f", value as f32)),
            value => {
                self.put(format_args!("{value:?}{}", if ty == Type::DOUBLE { "" } else { "l" }))
            }
        }
    }

    fn string(&mut self, value: Bytes, element: Type) -> &mut Self {
        let bytes = value.to_vec();
        match bytes.strip_suffix(&[0]).filter(|_| element.is_plain_char()) {
            Some(text) => self.put(Bytes::new(text)),
            None => self.cast(element.array(None)).put(value),
        }
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> &mut Self {
        let ty = expr.ty.unwrap_or(Type::VOID);
        match &expr.kind {
            ExprKind::Integer { value, of } => self.integer(*value, *of),
            ExprKind::Int { value } => self.integer(*value, ty),
            ExprKind::Floating { bits, of } => self.floating(*bits, *of),
            ExprKind::Int128 { high, low } => {
                self.cast(ty).put(format_args!("{high:#x}{low:016x}"))
            }
            ExprKind::Float { bits } => self.floating(*bits, ty),
            ExprKind::LongFloat { significand, top } => {
                self.put(crate::LongDouble::from_parts(*significand, *top))
            }
            ExprKind::Text { value, of } => self.string(*value, *of),
            ExprKind::Str { value } => self.string(*value, ty.innermost_element()),
            ExprKind::Var { name } => self.put(name),
            ExprKind::Address { base, offset } => {
                self.put("&").expr(base).put(format_args!("@{offset}"))
            }
            ExprKind::Unary { op, operand } => match operand.kind {
                ExprKind::Integer { .. } | ExprKind::Int { value: 0.. } => {
                    self.put(op.text()).expr(operand)
                }
                _ => self.put(op.text()).primary(operand),
            },
            ExprKind::Deref { pointer } => self.put("*").operand(pointer),
            ExprKind::AddressOf { place } => self.put("&").operand(place),
            ExprKind::Binary { op, left, right } => self.infix(left, op.text(), right),
            ExprKind::Logical { op, left, right } => self.infix(left, op.text(), right),
            ExprKind::Conditional { cond, then, otherwise } => {
                self.operand(cond).put(" ? ").infix(then, ":", otherwise)
            }
            ExprKind::OrElse { value, otherwise } => self.infix(value, "?:", otherwise),
            ExprKind::Range { first, last } => self.infix(first, "...", last),
            ExprKind::LabelAddress { label } => self.put("&&").put(label),
            ExprKind::Comma { left, right } => self.operand(left).put(", ").operand(right),
            ExprKind::Assign { target, value } => self.infix(target, "=", value),
            ExprKind::Update { op, target, value, postfix } => self.infix(
                target,
                &format!("{}={}", op.text(), if *postfix { " after" } else { "" }),
                value,
            ),
            ExprKind::Increment { op, target, postfix: true } => {
                self.primary(target).put(op.text().repeat(2))
            }
            ExprKind::Increment { op, target, .. } => self.put(op.text().repeat(2)).primary(target),
            ExprKind::Index { left, right } => self.primary(left).put("[").expr(right).put("]"),
            ExprKind::Member { base, name } => self.primary(base).put(".").put(name),
            ExprKind::Field { base, index } => self.primary(base).put(".#").put(index),
            ExprKind::Within { base, spot } => self.primary(base).spot(spot),
            ExprKind::Call { callee, args } => {
                // A function's decay to a pointer, only to be called, is not worth showing.
                match &callee.kind {
                    ExprKind::Convert { operand } if operand.ty.map(Type::pointer) == callee.ty => {
                        self.primary(operand)
                    }
                    _ => self.primary(callee),
                };
                self.put("(").each(args, |this, arg| _ = this.operand(arg)).put(")")
            }
            ExprKind::Cast { to, operand } => self.put("(").type_name(to).put(")").operand(operand),
            ExprKind::Convert { operand } => self.cast(ty).operand(operand),
            ExprKind::SizeOf { operand } => self.put("sizeof ").operand(operand),
            ExprKind::SizeOfType { of } => self.put("sizeof(").type_name(of).put(")"),
            ExprKind::AlignOf { of } => self.put("_Alignof(").type_name(of).put(")"),
            ExprKind::AlignOfExpr { operand } => self.put("__alignof__ ").operand(operand),
            ExprKind::IsConstant { operand } => {
                self.put("__builtin_constant_p(").operand(operand).put(")")
            }
            ExprKind::CompoundLiteral { of, init } => {
                self.put("(").type_name(of).put(")").initialiser(init)
            }
            ExprKind::Literal { init } => self.put("new ").cast(ty).init(init),
            ExprKind::Generic { control, associations } => {
                self.put("_Generic(").operand(control).put(", ").each(associations, |this, arm| {
                    match &arm.of {
                        Some(of) => this.type_name(of),
                        None => this.put("default"),
                    };
                    this.put(": ").operand(&arm.value);
                });
                self.put(")")
            }
            ExprKind::Statements { body, value, locals } => {
                self.put("(").braces(|this| {
                    this.scope(locals, body);
                    value
                        .iter()
                        .for_each(|value| _ = this.line_from(value.span).expr(value).put(";"));
                });
                self.put(")")
            }
            ExprKind::VaStart { list } => self.put("va_start(").operand(list).put(")"),
            ExprKind::VaArg { list, of } => {
                self.put("va_arg(").operand(list).put(", ").type_name(of).put(")")
            }
            ExprKind::NextArg { list } => {
                self.put("va_arg(").operand(list).put(format_args!(", {ty:#})"))
            }
        }
    }
}
