//! The [lifetime](Lifetime) of each stack object, by which the back end can overlap them.
//!
//! A local or a compound literal lives throughout its block. A temporary, such as a record that a
//! call returns, lives to the end of its full expression. Time follows the text of the function,
//! not its run, so a jump into or out of a block needs no care.

use std::mem::{replace, take};

use rustc_hash::FxHashMap;

use super::Lowering;
use super::expression::NOTHING;
use super::frame::Storage;
use super::types::is_aggregate;
use crate::lang::c::low::{Expr, Stmt};
use crate::lang::c::{Ident, Type};
use crate::lang::tac::{Lifetime, Operand, Var};
use crate::symbol;

#[derive(Default)]
pub struct Scopes {
    pub now: u32,
    /// An object that has none lives as long as the call.
    pub lifetimes: FxHashMap<Var, Lifetime>,
    /// The objects of each open block inside the function's own.
    blocks: Vec<Vec<Var>>,
    /// The temporaries of the current full expression, each with the time at which it was made.
    temporaries: Vec<(Var, u32)>,
}

impl Scopes {
    fn end(&mut self, object: Var, first: u32) {
        let first = self.lifetimes.get(&object).map_or(first, |earlier| earlier.first);
        self.lifetimes.insert(object, Lifetime::new(0, first, self.now));
    }
}

impl Lowering<'_, '_> {
    fn tick(&mut self) -> u32 {
        self.scopes.now += 1;
        self.probe_time();
        self.scopes.now
    }

    /// Lowers a block that declares `locals`.
    pub fn in_block<T>(&mut self, locals: &[Ident], lower: impl FnOnce(&mut Self) -> T) -> T {
        let (first, mut objects) = (self.tick(), Vec::new());
        for local in locals {
            match self.storage.get(local) {
                Some(&Storage::Object { name, .. }) => objects.push(name),
                Some(&Storage::Variable(var, ty)) => self.probe_unset(var, ty),
                _ => {}
            }
        }
        self.scopes.blocks.push(objects);
        let result = lower(self);
        for object in self.scopes.blocks.pop().unwrap_or_default() {
            self.scopes.end(object, first);
        }
        self.tick();
        result
    }

    /// Lowers an expression that is not part of another.
    pub fn in_full_expression<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = take(&mut self.scopes.temporaries);
        let result = lower(self);
        let temporaries = replace(&mut self.scopes.temporaries, outer);
        if !temporaries.is_empty() {
            temporaries.into_iter().for_each(|(object, first)| self.scopes.end(object, first));
            self.tick();
        }
        result
    }

    /// The address of a new object that lives to the end of the full expression.
    pub fn temporary_object(&mut self, ty: Type) -> Operand {
        let (name, storage) = self.object(symbol!("object"), ty, None);
        let first = self.tick();
        self.scopes.temporaries.push((name, first));
        self.address_of_storage(storage)
    }

    /// The address of a new object that lives throughout the innermost block.
    pub fn literal_object(&mut self, ty: Type) -> Operand {
        let (name, storage) = self.object(symbol!("object"), ty, None);
        self.scopes.blocks.last_mut().into_iter().for_each(|block| block.push(name));
        self.address_of_storage(storage)
    }

    /// The value of `({ body value; })`.
    pub fn statement_expression(
        &mut self,
        locals: &[Ident],
        body: &[Stmt],
        value: Option<&Expr>,
    ) -> Operand {
        self.in_block(locals, |this| {
            this.statements(body);
            let Some(value) = value else { return NOTHING };
            let src = this.value(value);
            if !is_aggregate(value.ty) {
                return src;
            }
            // It may be one of the block's objects, which are about to end, or a variable that the
            // next operand changes.
            let dest = this.temporary_object(value.ty);
            this.copy_aggregate(dest, src, value.ty);
            dest
        })
    }
}
