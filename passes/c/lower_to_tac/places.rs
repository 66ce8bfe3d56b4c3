//! Where objects are, and reading, writing and initialising them.

use super::Builder;
use super::alias::class_of;
use super::frame::Home;
use super::types::{bytes, cell, lower_type};
use crate::lang::c::low::{Bits, Expr, ExprKind, Init, Piece};
use crate::lang::c::{Ident, Type};
use crate::lang::tac::{self, Alias, BinaryOp, InstKind, Operand, Ty, Var};

/// Where a scalar is.
#[derive(Clone, Copy)]
pub enum Place {
    Variable(Var),
    Memory { address: Operand, bits: Option<Bits>, alias: Alias },
}

impl Builder<'_, '_> {
    /// The address of an object or a function, or of the first byte of a bit-field.
    pub fn address(&mut self, expr: &Expr) -> Operand {
        match &expr.kind {
            ExprKind::Var { name } => match self.homes.get(name) {
                Some(&home) => self.address_of_home(home),
                None => self.compute(Ty::I64, self.symbols.address(*name)),
            },
            ExprKind::Str { value } => {
                let symbol = self.symbols.string(*value);
                self.compute(Ty::I64, tac::Expr::Address { symbol })
            }
            ExprKind::Deref { pointer } => self.value(pointer),
            ExprKind::Within { base, spot } => {
                let base = self.whole_address(base);
                self.adjusted(BinaryOp::Add, Ty::I64, base, spot.offset as i64)
            }
            ExprKind::Literal { init } => {
                let address = self.literal_object(expr.ty);
                self.initialise(address, expr.ty, init);
                address
            }
            _ => unreachable!("only a place has an address"),
        }
    }

    /// The address of a record of which only a member is wanted.
    fn whole_address(&mut self, record: &Expr) -> Operand {
        if !matches!(record.kind, ExprKind::Within { .. } | ExprKind::Deref { .. }) {
            return self.value(record);
        }
        let outer = std::mem::replace(&mut self.pos, record.span.start);
        let address = self.address(record);
        let address = self.opaque_if_volatile(record, address);
        self.pos = outer;
        address
    }

    pub fn place(&mut self, expr: &Expr) -> Place {
        let bits = match &expr.kind {
            ExprKind::Var { name } if self.homes.contains_key(name) => {
                return self.local_place(*name, expr.ty);
            }
            ExprKind::Within { spot, .. } => spot.bits,
            _ => None,
        };
        Place::Memory { address: self.probed_address(expr), bits, alias: self.alias(expr) }
    }

    pub fn local_place(&mut self, name: Ident, ty: Type) -> Place {
        match self.homes[&name] {
            Home::Variable(var, _) => Place::Variable(var),
            home => Place::Memory {
                address: self.address_of_home(home),
                bits: None,
                alias: class_of(ty),
            },
        }
    }

    pub fn read(&mut self, place: Place, ty: Type) -> Operand {
        match place {
            Place::Variable(var) => var.into(),
            Place::Memory { address, bits: Some(bits), alias } => {
                self.read_bits(address, bits, alias, lower_type(ty))
            }
            Place::Memory { address, alias, .. } => {
                self.define(|dest| InstKind::Load { dest, cell: cell(ty), address, alias })
            }
        }
    }

    /// Writes `value`, and returns what the place then holds.
    pub fn write(&mut self, place: Place, ty: Type, value: Operand) -> Operand {
        match place {
            Place::Variable(var) => {
                self.assign(var, lower_type(ty), value);
                var.into()
            }
            Place::Memory { address, bits: Some(bits), alias } => {
                self.write_bits(address, bits, alias, lower_type(ty), value)
            }
            Place::Memory { address, alias, .. } => {
                self.emit(InstKind::Store { cell: cell(ty), address, value, alias });
                value
            }
        }
    }

    pub fn initialise_local(&mut self, name: Ident, init: &Init) {
        let (Init::Pieces { pieces }, ty) = (init, self.local_types[&name]);
        match &pieces[..] {
            [only] if ty.is_scalar() => {
                let (value, place) = (self.value(&only.value), self.local_place(name, ty));
                self.write(place, ty, value);
            }
            _ => {
                let address = self.address_of_home(self.homes[&name]);
                self.initialise(address, ty, init);
            }
        }
    }

    fn initialise(&mut self, object: Operand, ty: Type, Init::Pieces { pieces }: &Init) {
        let whole = pieces.iter().filter(|piece| piece.spot.bits.is_none());
        let covered: u32 = whole.map(|piece| bytes(piece.value.ty, self.layouts)).sum();
        let has_gaps = covered < bytes(ty, self.layouts);
        if has_gaps {
            self.emit(InstKind::ZeroBytes { dest: object, bytes: bytes(ty, self.layouts) });
        }
        for Piece { spot, value } in
            pieces.iter().filter(|piece| !has_gaps || piece.value.as_int() != Some(0))
        {
            let src = self.value(value);
            let dest = self.adjusted(BinaryOp::Add, Ty::I64, object, spot.offset as i64);
            if value.ty.is_scalar() {
                let alias = if spot.in_union || spot.bits.is_some() {
                    Alias::Any {}
                } else {
                    class_of(value.ty.bare())
                };
                self.write(Place::Memory { address: dest, bits: spot.bits, alias }, value.ty, src);
            } else {
                self.copy_aggregate(dest, src, value.ty);
            }
        }
    }
}
