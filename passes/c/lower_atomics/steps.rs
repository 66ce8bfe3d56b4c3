//! The statements that make up one atomic operation on an object.
//!
//! The operations of `tac` work on integers. So a float or a record goes into them and comes out
//! of them as the unsigned integer that has the same bits.

use crate::lang::c::supported::{Block, Expr, Stmt, StmtKind};
use crate::lang::c::{Additions, BinaryOp, Integer, Type};
use crate::lang::tac::{AtomicOp, Intrinsic};

/// The type in which sums wrap around, whatever the object's.
pub const WORD: Type = Type::integer(Integer::ULongLong);

pub struct Steps<'a> {
    additions: &'a mut Additions,
    body: Block,
    pointer: Expr,
    object: Type,
    /// The position of the object's size among 1, 2, 4 and 8 bytes.
    size: usize,
}

impl<'a> Steps<'a> {
    /// It gives nothing if no integer has the size of the object.
    pub fn new(pointer: Expr, bytes: u64, additions: &'a mut Additions) -> Option<Self> {
        let size = AtomicOp::TYPES.iter().position(|cell| cell.bytes() as u64 == bytes)?;
        let object = pointer.ty.target()?.bare();
        let (assignment, pointer) = additions.save(pointer);
        Some(Steps { additions, body: vec![assignment.statement()], pointer, object, size })
    }

    /// The whole operation, with this value.
    pub fn finish(self, value: Expr) -> Expr {
        value.after(self.body)
    }

    pub fn run(&mut self, expr: Expr) {
        self.body.push(expr.statement());
    }

    /// Evaluates `value` now, and gives the local that holds it.
    pub fn save(&mut self, value: Expr) -> Expr {
        let (assignment, local) = self.additions.save(value);
        self.run(assignment);
        local
    }

    pub fn load(&mut self) -> Expr {
        let bits = self.operation(AtomicOp::Load, Vec::new());
        self.value_of(bits)
    }

    /// A store that is no fence.
    pub fn store(&mut self, value: Expr) {
        let bits = self.bits_of(value);
        let store = self.call(AtomicOp::Store, vec![bits], Type::VOID);
        self.run(store);
    }

    /// Stores `value`, and gives the old value.
    pub fn exchange(&mut self, value: Expr) -> Expr {
        let bits = self.bits_of(value);
        let old = self.operation(AtomicOp::Exchange, vec![bits]);
        self.value_of(old)
    }

    /// Stores `value` if the object is `expected`. It gives whether it was not, and the old value.
    pub fn compare_exchange(&mut self, expected: Expr, value: Expr) -> (Expr, Expr) {
        let (expected, bits) = (self.bits_of(expected), self.bits_of(value));
        let old = self.operation(AtomicOp::CompareExchange, vec![expected.clone(), bits]);
        let differs = old.clone().converted(WORD).combined(BinaryOp::Ne, expected.converted(WORD));
        (Expr { ty: Type::INT, ..differs }, self.value_of(old))
    }

    /// Adds or subtracts an integer. It gives the old value and the new one.
    pub fn add(&mut self, op: BinaryOp, value: Expr) -> (Expr, Expr) {
        let change = Expr::int(0, WORD, value.span).combined(op, value.converted(WORD));
        let old = self.operation(AtomicOp::FetchAdd, vec![change.clone().converted(self.bits())]);
        let new = old.clone().converted(WORD).combined(BinaryOp::Add, change);
        (old.converted(self.object), new.converted(self.object))
    }

    /// A compare-and-swap loop that stores `compute(old)`. It gives the old value and the new one.
    pub fn repeat(&mut self, compute: impl FnOnce(Expr) -> Expr) -> (Expr, Expr) {
        let (span, before) = (self.pointer.span, self.body.len());
        let old = self.load();
        let old = self.save(old);
        let new = self.save(compute(old.clone()));
        let (has_failed, _) = self.compare_exchange(old.clone(), new.clone());
        let (cond, body) = (Some(Box::new(has_failed)), self.body.split_off(before));
        let kind = StmtKind::Loop { tests_first: false, cond, step: None, body };
        self.body.push(Stmt { kind, span });
        (old, new)
    }

    /// Runs `statement` only if `cond` holds.
    pub fn run_if(&mut self, cond: Expr, statement: Expr) {
        let (span, then) = (cond.span, vec![statement.statement()]);
        self.body.push(Stmt { kind: StmtKind::If { cond, then, otherwise: Vec::new() }, span });
    }

    /// The unsigned integer of the object's size.
    fn bits(&self) -> Type {
        Type::integer(
            [Integer::UChar, Integer::UShort, Integer::UInt, Integer::ULongLong][self.size],
        )
    }

    fn call(&mut self, op: AtomicOp, mut args: Vec<Expr>, result: Type) -> Expr {
        let symbol = Intrinsic::Atomic { op, cell: AtomicOp::TYPES[self.size] }.symbol();
        args.insert(0, self.pointer.clone().converted(Type::VOID.pointer()));
        self.additions.call(symbol, args, result, self.pointer.span)
    }

    fn operation(&mut self, op: AtomicOp, args: Vec<Expr>) -> Expr {
        let call = self.call(op, args, self.bits());
        self.save(call)
    }

    fn bits_of(&mut self, value: Expr) -> Expr {
        let is_integer = self.object.is_integer() || self.object.is_pointer();
        let bits = match is_integer {
            true => value.converted(self.bits()),
            false => self.save(value).address().bytes_as(self.bits()),
        };
        self.save(bits)
    }

    fn value_of(&mut self, bits: Expr) -> Expr {
        if self.object.is_integer() || self.object.is_pointer() {
            return bits.converted(self.object);
        }
        let value = self.additions.local(self.object, bits.span);
        self.run(value.clone().address().bytes_as(bits.ty).assigned(bits));
        value
    }
}
