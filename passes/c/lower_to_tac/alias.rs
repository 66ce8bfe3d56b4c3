//! Type-based alias analysis (TBAA): says what a load or a store may overlap, by C's strict
//! aliasing rule that an object is accessed only as its own type.
//!
//! A member of a struct gets a subclass by its offset there, since an object cannot be at two
//! offsets of the struct that directly holds it. So a store to `p->count` leaves `q->limit` alone,
//! although both are `int`. The struct's own type is ignored, because many programs treat structs
//! that start alike as one.
//!
//! Where the expression itself shows that the rule is being broken, by a union or by a cast of a
//! pointer, nothing is promised.

use super::Lowering;
use super::data::is_fixed;
use super::lvalues::Lvalue;
use super::types::{is_aggregate, value_bytes};
use crate::lang::c::low::{Expr, ExprKind};
use crate::lang::c::{Ident, Kind, Type};
use crate::lang::tac::{Alias, InstKind, Operand};
use crate::symbol;

/// Signed and unsigned types share a class, and so do all pointers. A `char` may be any byte,
/// and so may a type with the attribute `may_alias`.
pub fn class_of(ty: Type) -> Alias {
    let name = match ty.kind() {
        _ if ty.qualifiers().volatile => return Alias::Volatile {},
        _ if ty.qualifiers().may_alias => return Alias::Any {},
        Kind::Integer(which) => match which.width() {
            1 => symbol!("bool"),
            8 => return Alias::Any {},
            16 => symbol!("short"),
            32 => symbol!("int"),
            _ => symbol!("long"),
        },
        Kind::Floating(which) if which.bytes() == 4 => symbol!("float"),
        Kind::Floating(_) => symbol!("double"),
        _ => symbol!("pointer"),
    };
    Alias::Class { name }
}

/// How an lvalue is reached.
enum Route {
    /// It is part of this variable.
    Variable(Ident),
    Pointer,
    /// It may share its bytes with objects of other types.
    Punned,
}

impl Lowering<'_, '_> {
    pub fn alias(&self, lvalue: &Expr) -> Alias {
        let is_constant = |name| {
            lvalue.ty.qualifiers().constant
                && self.symbols.by_name.get(&name).is_some_and(|it| is_fixed(it))
        };
        match route(lvalue) {
            _ if lvalue.ty.qualifiers().volatile => Alias::Volatile {},
            Route::Punned => Alias::Any {},
            Route::Variable(name) if is_constant(name) => Alias::Fixed {},
            _ => match &lvalue.kind {
                ExprKind::Within { spot, .. } => class_of(lvalue.ty).subclass(spot.offset),
                _ => class_of(lvalue.ty),
            },
        }
    }

    /// The same address, by way of a volatile stack object, so that nothing is known of where it points.
    fn opaque(&mut self, value: Operand) -> Operand {
        let (address, alias) = (self.temporary_object(Type::LONG), Alias::Volatile {});
        let lvalue = Lvalue::Memory { address, bits: None, alias };
        self.write(lvalue, Type::LONG, value);
        self.read(lvalue, Type::LONG)
    }

    /// The address at which to copy a record. No copy of a volatile one may be moved or left out.
    pub fn record_address(&mut self, lvalue: &Expr) -> Operand {
        let address = match is_aggregate(lvalue.ty) {
            true => self.probed_address(lvalue),
            false => self.address(lvalue),
        };
        let is_volatile = is_aggregate(lvalue.ty) && self.layouts.has_volatile(lvalue.ty);
        if is_volatile { self.opaque(address) } else { address }
    }

    /// Copies an aggregate of type `ty`. A volatile one is read even if nothing needs the copy.
    pub fn copy_aggregate(&mut self, dest: Operand, src: Operand, ty: Type) {
        let dest = if self.layouts.has_volatile(ty) { self.opaque(dest) } else { dest };
        self.code.push(InstKind::CopyBytes { dest, src, bytes: value_bytes(ty, self.layouts) });
    }
}

fn route(lvalue: &Expr) -> Route {
    match &lvalue.kind {
        ExprKind::Var { name } => Route::Variable(*name),
        ExprKind::Within { spot, .. } if spot.in_union || spot.bits.is_some() => Route::Punned,
        ExprKind::Within { base, .. } => route(base),
        ExprKind::Deref { pointer } => route_through(pointer),
        _ => Route::Pointer,
    }
}

fn route_through(pointer: &Expr) -> Route {
    match &pointer.kind {
        ExprKind::Binary { left, .. } => route_through(left),
        ExprKind::AddressOf { place: lvalue } => route(lvalue),
        ExprKind::Convert { operand } => {
            let [from, to] = [operand.ty.value(), pointer.ty].map(|ty| ty.target().map(Type::bare));
            match operand.ty.element() {
                _ if from != to && from != Some(Type::VOID) => Route::Punned,
                Some(_) => route(operand),
                None => route_through(operand),
            }
        }
        _ => Route::Pointer,
    }
}
