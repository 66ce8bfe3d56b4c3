//! Lvalues: where objects are stored, and how they are read, written and initialised.

use super::Lowering;
use super::alias::class_of;
use super::frame::Storage;
use super::types::{bytes, fits_variable, lower_type, memory_type};
use crate::lang::c::low::{Bits, Expr, ExprKind, Init, Piece};
use crate::lang::c::{Ident, Type};
use crate::lang::tac::{self, Alias, BinaryOp, InstKind, Operand, Ty, Var};

/// What a scalar lvalue names: a variable of `tac`, or some bytes of memory.
#[derive(Clone, Copy)]
pub enum Lvalue {
    Variable(Var),
    Memory { address: Operand, bits: Option<Bits>, alias: Alias },
}

impl Lowering<'_, '_> {
    /// The address of an object or a function, or of the first byte of a bit-field.
    pub fn address(&mut self, expr: &Expr) -> Operand {
        match &expr.kind {
            ExprKind::Var { name } => match self.storage.get(name) {
                Some(&storage) => self.address_of_storage(storage),
                None => self.global_address(*name),
            },
            ExprKind::Str { value } => {
                let symbol = self.symbols.string(*value, self.code.module);
                self.code.value(Ty::I64, tac::Expr::Address { symbol })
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
            _ => unreachable!("only an lvalue has an address"),
        }
    }

    /// The address of a record of which only a member is wanted.
    fn whole_address(&mut self, record: &Expr) -> Operand {
        use ExprKind::{Deref, Var, Within};
        if !matches!(record.kind, Var { .. } | Within { .. } | Deref { .. }) {
            return self.value(record);
        }
        let outer = std::mem::replace(&mut self.code.pos, record.span.start);
        let address = self.address(record);
        self.code.pos = outer;
        address
    }

    pub fn lvalue(&mut self, expr: &Expr) -> Lvalue {
        let bits = match &expr.kind {
            ExprKind::Var { name } if self.storage.contains_key(name) => {
                return self.local_lvalue(*name, expr.ty);
            }
            ExprKind::Within { spot, .. } => spot.bits,
            _ => None,
        };
        Lvalue::Memory { address: self.probed_address(expr), bits, alias: self.alias(expr) }
    }

    pub fn local_lvalue(&mut self, name: Ident, ty: Type) -> Lvalue {
        match self.storage[&name] {
            Storage::Variable(var, _) => Lvalue::Variable(var),
            storage => Lvalue::Memory {
                address: self.address_of_storage(storage),
                bits: None,
                alias: class_of(ty),
            },
        }
    }

    pub fn read(&mut self, lvalue: Lvalue, ty: Type) -> Operand {
        match lvalue {
            Lvalue::Variable(var) => var.into(),
            Lvalue::Memory { address, bits: Some(bits), alias } => {
                self.read_bits(address, bits, alias, lower_type(ty))
            }
            Lvalue::Memory { address, alias, .. } => {
                self.code.load(memory_type(ty), address, alias)
            }
        }
    }

    /// Writes `value`, and returns what the lvalue then holds.
    pub fn write(&mut self, lvalue: Lvalue, ty: Type, value: Operand) -> Operand {
        match lvalue {
            Lvalue::Variable(var) => {
                self.code.move_into(var, lower_type(ty), value);
                var.into()
            }
            Lvalue::Memory { address, bits: Some(bits), alias } => {
                self.write_bits(address, bits, alias, lower_type(ty), value)
            }
            Lvalue::Memory { address, alias, .. } => {
                self.code.store(memory_type(ty), address, value, alias);
                value
            }
        }
    }

    pub fn initialise_local(&mut self, name: Ident, init: &Init) {
        let (Init::Pieces { pieces }, ty) = (init, self.local_types[&name]);
        match &pieces[..] {
            [only] if fits_variable(ty) => {
                let (value, lvalue) = (self.value(&only.value), self.local_lvalue(name, ty));
                self.write(lvalue, ty, value);
            }
            _ => {
                let address = self.address_of_storage(self.storage[&name]);
                self.initialise(address, ty, init);
            }
        }
    }

    fn initialise(&mut self, object: Operand, ty: Type, Init::Pieces { pieces }: &Init) {
        let whole = pieces.iter().filter(|piece| piece.spot.bits.is_none());
        let covered: u32 = whole.map(|piece| bytes(piece.value.ty, self.layouts)).sum();
        let needs_zeroing = covered < bytes(ty, self.layouts);
        if needs_zeroing {
            self.code.push(InstKind::ZeroBytes { dest: object, bytes: bytes(ty, self.layouts) });
        }
        for Piece { spot, value } in
            pieces.iter().filter(|piece| !needs_zeroing || piece.value.as_int() != Some(0))
        {
            let src = self.value(value);
            let dest = self.adjusted(BinaryOp::Add, Ty::I64, object, spot.offset as i64);
            if fits_variable(value.ty) {
                let alias = if spot.in_union || spot.bits.is_some() {
                    Alias::Any {}
                } else {
                    class_of(value.ty.bare())
                };
                self.write(Lvalue::Memory { address: dest, bits: spot.bits, alias }, value.ty, src);
            } else {
                self.copy_aggregate(dest, src, value.ty);
            }
        }
    }
}
