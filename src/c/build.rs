//! Making and asking about nodes of the trees.

use super::{BinaryOp, Flags, Ident, Integer, LongDouble, Type, low, surface, typed};
use sic_core::framework::{Span, Symbol};

macro_rules! builders {
    ($($language:ident)*) => {$(
        impl $language::Expr {
            /// An integer or a pointer with this value, wrapped to fit.
            pub fn int(value: i64, ty: Type, span: Span) -> Self {
                let value = ty.as_integer().map_or(value, |which| which.wrap(value));
                Self { kind: $language::ExprKind::Int { value }, ty, span }
            }

            /// Its value, if it is an `Int`.
            pub fn as_int(&self) -> Option<i64> {
                if let $language::ExprKind::Int { value } = self.kind { Some(value) } else { None }
            }

            /// The same value as one of type `ty`.
            pub fn converted(self, ty: Type) -> Self {
                use $language::ExprKind::{Convert, Float, Int, LongFloat};
                let span = self.span;
                let kind = match self.kind {
                    _ if self.ty.bare() == ty => return self,
                    // The type may be unsigned, and an `Int` of 128 bits would extend the sign.
                    Int { value: ..0 } if ty.is_int128() => Convert { operand: Box::new(self) },
                    Int { value } if ty.is_integer() || ty.is_pointer() => {
                        return Self::int(value, ty, span);
                    }
                    Float { bits } if ty == Type::DOUBLE => Float { bits },
                    // This is how <float.h> spells the limits of `double`.
                    LongFloat { significand, top } if ty == Type::DOUBLE => {
                        let value = LongDouble::from_parts(significand, top);
                        Float { bits: value.narrowed(super::Floating::Double).to_bits() }
                    }
                    _ => Convert { operand: Box::new(self) },
                };
                Self { kind, ty, span }
            }

            /// `self op right`, which has the type of `self`.
            pub fn combined(self, op: BinaryOp, right: Self) -> Self {
                let (ty, span) = (self.ty.bare(), self.span);
                let (left, right) = (Box::new(self), Box::new(right));
                Self { kind: $language::ExprKind::Binary { op, left, right }, ty, span }
            }
        }
    )*};
}

builders!(typed low);

impl typed::Expr {
    /// An integer of any width, or a pointer, with this value, wrapped to fit.
    pub fn exact(value: i128, ty: Type, span: Span) -> Self {
        if !ty.is_int128() || i64::try_from(value).is_ok() {
            return Self::int(value as i64, ty, span);
        }
        let kind = typed::ExprKind::Int128 { high: (value >> 64) as i64, low: value as u64 };
        Self { kind, ty, span }
    }

    /// Its value as [`Integer::reduce`] gives it, if it is an `Int` or an `Int128`.
    pub fn as_exact(&self) -> Option<i128> {
        match self.kind {
            typed::ExprKind::Int { value } => {
                Some(self.ty.as_integer().unwrap_or(Integer::ULong).exact(value))
            }
            typed::ExprKind::Int128 { high, low } => Some(i128::from(high) << 64 | i128::from(low)),
            _ => None,
        }
    }

    /// Whether it names an object or a function, rather than being only a value.
    pub fn is_lvalue(&self) -> bool {
        use typed::ExprKind::{Deref, Literal, Str, Var};
        matches!(self.whole().kind, Var { .. } | Deref { .. } | Str { .. } | Literal { .. })
    }

    /// What is left when all members are taken off: `s` for `s.a.b`.
    pub fn whole(&self) -> &Self {
        if let typed::ExprKind::Field { base, .. } = &self.kind { base.whole() } else { self }
    }

    /// Moves it out, and leaves a zero in its place.
    pub fn take(&mut self) -> typed::Expr {
        std::mem::replace(self, typed::Expr::int(0, Type::INT, self.span))
    }

    /// A constant of type `long double`.
    pub fn long_double(value: LongDouble, span: Span) -> Self {
        let (significand, top) = value.parts();
        Self { kind: typed::ExprKind::LongFloat { significand, top }, ty: Type::LONG_DOUBLE, span }
    }

    /// `self = value`.
    pub fn assigned(self, value: Self) -> Self {
        let (ty, span) = (self.ty.bare(), value.span);
        let (target, value) = (Box::new(self), Box::new(value));
        Self { kind: typed::ExprKind::Assign { target, value }, ty, span }
    }

    /// `(self, next)`.
    pub fn then(self, next: Self) -> Self {
        let (ty, span) = (next.ty.bare(), next.span);
        let (left, right) = (Box::new(self), Box::new(next));
        Self { kind: typed::ExprKind::Comma { left, right }, ty, span }
    }

    /// The statement `self;`.
    pub fn statement(self) -> typed::Stmt {
        typed::Stmt { span: self.span, kind: typed::StmtKind::Eval { value: self } }
    }

    /// `({ body self; })`.
    pub fn after(self, body: typed::Block) -> Self {
        let (ty, span, value) = (self.ty.bare(), self.span, Some(Box::new(self)));
        Self { kind: typed::ExprKind::Statements { body, value, locals: Vec::new() }, ty, span }
    }

    /// What `self` points to, as an object of type `ty`, whatever type it was written as.
    pub fn bytes_as(self, ty: Type) -> Self {
        self.converted(ty.qualified(super::Qualifiers::MAY_ALIAS).pointer()).deref()
    }

    /// `&self`.
    pub fn address(self) -> Self {
        let (ty, span) = (self.ty.pointer(), self.span);
        Self { kind: typed::ExprKind::AddressOf { place: Box::new(self) }, ty, span }
    }

    /// `*self`, where `self` is a pointer.
    pub fn deref(self) -> Self {
        let (ty, span) = (self.ty.target().expect("only a pointer is followed"), self.span);
        Self { kind: typed::ExprKind::Deref { pointer: Box::new(self) }, ty, span }
    }
}

impl typed::Stmt {
    /// `value;`.
    pub fn eval(value: typed::Expr) -> Self {
        Self { span: value.span, kind: typed::StmtKind::Eval { value } }
    }
}

impl typed::Binding {
    /// A parameter or a local with no attributes.
    pub fn new(name: Ident, ty: Type) -> Self {
        Self { name, ty, align: None }
    }
}

impl typed::Global {
    /// Whether it is `alloca`, under that name or as the built-in.
    pub fn is_alloca(&self) -> bool {
        self.linkage == typed::Linkage::Imported
            && matches!(self.symbol.as_str(), "alloca" | "__intrinsic.allocate_stack")
    }

    /// A global with no attributes, initialiser or place in the source.
    pub fn new(name: Ident, symbol: Symbol, ty: Type, linkage: typed::Linkage) -> Self {
        let (flags, linking) = (Flags::default(), crate::Linking::default());
        Self {
            name,
            symbol,
            ty,
            linkage,
            align: None,
            flags,
            linking,
            init: None,
            span: Span::NONE,
        }
    }
}

impl surface::Specifiers {
    /// Specifiers that say nothing but `base`.
    pub fn only(base: surface::Base, span: Span) -> Self {
        let (storage, inline, qualifiers, attributes, is_system) = Default::default();
        Self { storage, inline, qualifiers, base, attributes, is_system, span }
    }
}

impl surface::Declarator {
    /// A declarator that derives nothing, and has no name yet.
    pub fn blank(span: Span) -> Self {
        let (name, steps, attributes, width, init) = Default::default();
        Self { name, steps, attributes, width, init, span }
    }
}
