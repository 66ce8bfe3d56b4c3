//! What gcc takes for a constant although ISO C does not: the contents of `const` objects.
//!
//!     const int primes[] = { 2, 3 };    =>    const int primes[] = { 2, 3 };
//!     int n = primes[1] + "a"[0];             int n = 3 + 97;

use super::initialisers::zero;
use super::{Checker, Entity};
use crate::lang::c::typed::{self, Expr, ExprKind, Init, Visit, VisitMut};
use crate::lang::c::{BinaryOp, Ident, Type, Warning};

impl Checker<'_> {
    /// Replaces each read of a constant object by the value that it was given.
    pub(super) fn fold(&self, expr: &mut Expr) {
        Folder(self).visit_expr_mut(expr);
    }

    /// Notes the value of a local that is `const`, if it is a constant integer.
    pub(super) fn note_constant(&mut self, name: Ident, ty: Type, init: &Init) {
        if let (Init::Whole { value }, true) = (init, is_fixed(ty) && ty.is_integer())
            && let Some(number) = self.integer_value(value)
            && ty.as_integer().is_some_and(|it| it.holds(number) && it.bytes() <= 8)
        {
            self.constant_locals.insert(name, Expr::int(number as i64, ty.bare(), value.span));
        }
    }

    /// A copy of the initialiser of a constant object, or of the part of one that `place` is.
    pub(super) fn contents(&self, place: &Expr) -> Option<Init> {
        let mut path = Vec::new();
        let mut init = self.root(place, &mut path)?;
        if self.layouts.get(place.ty).is_some_and(|layout| layout.is_flexible) {
            return None;
        }
        for &(aggregate, index) in &path {
            self.layouts.part(aggregate, index)?;
            init = match init {
                Init::Parts { parts } => {
                    match parts.binary_search_by_key(&index, |part| part.index) {
                        Ok(found) => &parts[found].init,
                        // Another member of a union may have the same bytes.
                        Err(_) if aggregate.as_record().is_some_and(|tag| tag.is_union) => {
                            return None;
                        }
                        Err(_) => return Some(zero(place.ty, place.span)),
                    }
                }
                Init::Whole { value } => return character(value, index, place.ty),
            };
        }
        let mut literals = Literals(false);
        literals.visit_init(init);
        // A copy of a compound literal would be another object, at another address.
        (!literals.0).then(|| init.clone())
    }

    /// The initialiser of the object that `place` is in. It adds the way from there to `path`.
    fn root<'a>(&'a self, place: &'a Expr, path: &mut Vec<(Type, u64)>) -> Option<&'a Init> {
        let (base, index) = match &place.kind {
            ExprKind::Var { name } => {
                let &Entity::Global(index) = self.names.get(name)? else { return None };
                return self.globals[index].global.init.as_ref().filter(|_| is_fixed(place.ty));
            }
            ExprKind::Field { base, index } if !self.layouts.is_bit_field(place) => {
                (&**base, (*index).into())
            }
            _ => self.element(place)?,
        };
        let init = self.root(base, path)?;
        path.push((base.ty, index));
        Some(init)
    }

    /// The array and the constant index of `array[index]` or `*array`.
    fn element<'a>(&self, place: &'a Expr) -> Option<(&'a Expr, u64)> {
        let ExprKind::Deref { pointer } = &place.kind else { return None };
        let (array, index) = match &pointer.kind {
            ExprKind::Binary { op: BinaryOp::Add, left, right } => {
                (left, self.integer_value(right)?.try_into().ok()?)
            }
            _ => (pointer, 0),
        };
        array.ty.element().map(|_| (&**array, index))
    }

    /// The constant that reading the scalar `place` gives.
    fn read(&self, place: &Expr) -> Option<Expr> {
        let init = match (&place.kind, self.element(place)) {
            (ExprKind::Var { name }, _) if self.constant_locals.contains_key(name) => {
                return self.constant_locals.get(name).cloned();
            }
            // `evaluate-statics` knows the values of these.
            (ExprKind::Var { .. }, _) if !place.ty.is_integer() => return None,
            (ExprKind::Literal { init }, _) => {
                self.warner.extension(place.span, "in ISO C a compound literal is not a constant");
                init.clone()
            }
            (_, Some((text @ Expr { kind: ExprKind::Str { .. }, .. }, index))) => {
                character(text, index, place.ty)?
            }
            _ => self.contents(place)?,
        };
        self.scalar_of(init, place)
    }

    /// The value that `init` gives to the scalar `place`.
    pub(super) fn scalar_of(&self, init: Init, place: &Expr) -> Option<Expr> {
        let Init::Whole { value } = init else { return None };
        let value = value.converted(place.ty.bare());
        let number = self.integer_value(&value).and_then(|it| i64::try_from(it).ok());
        Some(number.map_or(value, |number| Expr::int(number, place.ty.bare(), place.span)))
    }

    /// The value of `strlen("text")`.
    fn length_of_literal(&self, call: &Expr) -> Option<Expr> {
        let ExprKind::Call { callee, args } = &call.kind else { return None };
        let (ExprKind::Var { name }, [Expr { kind: ExprKind::Str { value }, .. }]) =
            (&callee.kind, &args[..])
        else {
            return None;
        };
        let &Entity::Global(index) = self.names.get(name)? else { return None };
        if self.globals[index].global.symbol.as_str() != "strlen" || !call.ty.is_integer() {
            return None;
        }
        let length = value.to_vec().iter().position(|&byte| byte == 0)?;
        if name.text().as_str() == "strlen" {
            self.warner.extension(call.span, "in ISO C a call is not a constant");
        }
        Some(Expr::int(length as i64, call.ty, call.span))
    }

    /// The value of a shift of a constant by its whole width or more, which ISO C leaves undefined.
    fn long_shift(&self, expr: &Expr) -> Option<Expr> {
        use BinaryOp::{ShiftLeft, ShiftRight};
        let ExprKind::Binary { op: op @ (ShiftLeft | ShiftRight), left, right } = &expr.kind else {
            return None;
        };
        let ty = expr.ty.as_integer()?;
        self.integer_value(right).filter(|&count| count >= ty.width().into())?;
        let is_negative = self.integer_value(left)? < 0 && ty.is_signed();
        Some(Expr::int(-i64::from(is_negative && *op == ShiftRight), expr.ty, expr.span))
    }

    /// Warns if a constant sum or product of signed integers does not fit in its type.
    pub(super) fn check_overflow(&self, expr: &Expr) {
        if matches!(expr.kind, ExprKind::Binary { .. }) {
            self.checked_value(expr);
        }
    }

    fn checked_value(&self, expr: &Expr) -> Option<i128> {
        let signed = expr.ty.as_integer().filter(|it| it.is_signed() && it.bytes() <= 8);
        let (ExprKind::Binary { op, left, right }, Some(ty)) = (&expr.kind, signed) else {
            return self.integer_value(expr);
        };
        let operation = match op {
            _ if !left.ty.is_integer() => return self.integer_value(expr),
            BinaryOp::Add => i128::checked_add,
            BinaryOp::Sub => i128::checked_sub,
            BinaryOp::Mul => i128::checked_mul,
            _ => return self.integer_value(expr),
        };
        let exact = operation(self.checked_value(left)?, self.checked_value(right)?)?;
        if !ty.holds(exact) {
            let message = format!("this is {exact}, which does not fit in `{}`", expr.ty);
            self.warner.warn(Warning::OVERFLOW, expr.span, message);
            return None;
        }
        Some(exact)
    }
}

fn is_fixed(ty: Type) -> bool {
    ty.qualifiers().constant && !ty.qualifiers().volatile
}

/// One element of a string of bytes.
fn character(text: &Expr, index: u64, ty: Type) -> Option<Init> {
    let ExprKind::Str { value } = &text.kind else { return None };
    ty.as_integer().filter(|it| it.bytes() == 1)?;
    let byte = *value.to_vec().get(usize::try_from(index).ok()?)?;
    Some(Init::Whole { value: Expr::int(byte.into(), ty.bare(), text.span).into() })
}

struct Folder<'a, 'c>(&'a Checker<'c>);

impl Folder<'_, '_> {
    /// An lvalue is not read, but the pointers and indices in it are.
    fn place(&mut self, place: &mut Expr) {
        match &mut place.kind {
            ExprKind::Field { base, .. } => self.place(base),
            _ => typed::walk_expr_mut(self, place),
        }
    }
}

impl VisitMut for Folder<'_, '_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::AddressOf { place } => self.place(place),
            _ => self.place(expr),
        }
        if expr.ty.is_scalar()
            && let Some(value) = self
                .0
                .read(expr)
                .or_else(|| self.0.length_of_literal(expr))
                .or_else(|| self.0.mathematical_constant(expr))
                .or_else(|| self.0.long_shift(expr))
        {
            *expr = Expr { span: expr.span, ..value };
        }
    }
}

/// Finds whether there is any compound literal.
struct Literals(bool);

impl Visit<'_> for Literals {
    fn visit_expr(&mut self, expr: &Expr) {
        self.0 |= matches!(expr.kind, ExprKind::Literal { .. });
        typed::walk_expr(self, expr);
    }
}
