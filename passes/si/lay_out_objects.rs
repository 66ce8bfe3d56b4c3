//! Data layout: decides where each field and element lies, and turns their uses into uses of
//! memory.
//!
//!     raw p.x     =>    memory(p + 8, Point.x)
//!     raw a[i]          memory(a + 8 + 4 * i, [int])
//!
//! Here `Point` is `struct Point { x: int, y: long }`.
//!
//! - A struct has no header. Its fields go from the largest to the smallest, so none needs padding.
//! - An array or a `str` starts with its length, and its elements follow at offset 8.
//! - A box is its content.
//!
//! Each field, each type of element and each type of box is an alias class of its own, which tells
//! the optimiser that a store to one leaves the others as they were. That is type-based alias
//! analysis.
//!
//! See Aho, Lam, Sethi and Ullman, Compilers: Principles, Techniques, and Tools, chapter 6, and
//! Diwan, McKinley and Moss, "Type-Based Alias Analysis" (1998).

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::framework::{Context, Error, Pass, Span, Supply, Symbol};
use crate::lang::si::addressed::{Atom, Block, Expr, ExprKind, Program, Rewrite, Stmt, Struct};
use crate::lang::si::{ARRAY_HEADER_BYTES, BinaryOp, Local, Prelude, Type, allocated};

#[sic::pass(known_as("data layout", "object layout"))]
pub struct LayOutObjects;

impl Pass for LayOutObjects {
    const NAME: &'static str = "lay-out-objects";
    const BY_PIECES: bool = true;
    type Input = allocated::Program;
    type Output = Program;

    fn run(&self, program: allocated::Program, cx: &mut Context) -> Result<Program, Error> {
        let structs = cx.survey(|| {
            let mut structs = Structs::default();
            program.structs.iter().for_each(|declared| structs.add(declared));
            structs
        });
        Ok(Layout { structs: &structs, prelude: Prelude::default() }.rewrite_program(program))
    }
}

/// The collector hands out no less.
const LEAST_BYTES: u32 = 8;

#[derive(Default)]
struct Structs {
    /// The size of each struct, and whether it holds references.
    sizes: FxHashMap<Type, (u32, bool)>,
    /// The offset and the alias class of each field.
    fields: FxHashMap<(Type, Symbol), (u32, Symbol)>,
}

impl Structs {
    fn add(&mut self, Struct { name, fields, .. }: &Struct) {
        let owner = Type::Struct { name: *name };
        let mut sorted: Vec<_> = fields.iter().collect();
        sorted.sort_by_key(|field| Reverse(field.ty.bytes()));
        let mut offset = 0;
        for field in sorted {
            let class = Symbol::new(&format!("{name}.{}", field.name));
            self.fields.insert((owner, field.name), (offset, class));
            offset += field.ty.bytes();
        }
        self.sizes.insert(owner, (offset, fields.iter().any(|field| field.ty.is_reference())));
    }
}

struct Layout<'a> {
    structs: &'a Structs,
    prelude: Prelude<Stmt>,
}

impl Rewrite for Layout<'_> {
    fn rewrite_expr_raw_field(
        &mut self,
        base: Box<Atom>,
        field: Symbol,
        _: Span,
        _: Type,
    ) -> ExprKind {
        let (offset, class) = self.structs.fields[&(base.ty, field)];
        ExprKind::Memory { base, offset, index: None, class: Some(class) }
    }

    fn rewrite_expr_raw_index(
        &mut self,
        base: Box<Atom>,
        index: Box<Atom>,
        _: Span,
        _: Type,
    ) -> ExprKind {
        let class = (base.ty != Type::Str).then(|| class_of(base.ty));
        ExprKind::Memory { base, offset: ARRAY_HEADER_BYTES, index: Some(index), class }
    }

    fn rewrite_expr_raw_length(&mut self, base: Box<Atom>, _: Span, _: Type) -> ExprKind {
        ExprKind::Memory { base, offset: 0, index: None, class: None }
    }

    fn rewrite_expr_unbox(&mut self, base: Box<Atom>, _: Span, _: Type) -> ExprKind {
        ExprKind::Memory { class: Some(class_of(base.ty)), base, offset: 0, index: None }
    }

    fn rewrite_expr_allocate(&mut self, span: Span, ty: Type) -> ExprKind {
        let (bytes, scanned) = match ty {
            Type::Box { content } => (content.bytes(), content.is_reference()),
            _ => self.structs.sizes[&ty],
        };
        let bytes = Box::new(Atom::int(bytes.max(LEAST_BYTES).into(), Type::Long, span));
        ExprKind::Reserve { bytes, scanned }
    }

    fn rewrite_expr_allocate_array(&mut self, length: Box<Atom>, span: Span, ty: Type) -> ExprKind {
        let element = ty.element().expect("it is an array");
        let long = |value: u32| Atom::int(value.into(), Type::Long, span);
        let kind = ExprKind::Cast { operand: length.clone(), to: Type::Long };
        let count = self.prelude.bind(Expr { kind, span, ty: Type::Long });
        let body =
            self.prelude.bind(Expr::binary(count, BinaryOp::Multiply, long(element.bytes())));
        let bytes = self.prelude.bind(Expr::binary(body, BinaryOp::Add, long(ARRAY_HEADER_BYTES)));

        let kind = ExprKind::Reserve { bytes: Box::new(bytes), scanned: element.is_reference() };
        let name = self.prelude.declare(Expr { kind, span, ty });
        let kind =
            self.rewrite_expr_raw_length(Box::new(Atom::var(name, ty, span)), span, Type::Int);
        self.prelude.block.push(Stmt::store(Expr { kind, span, ty: Type::Int }, *length));
        ExprKind::Var { name }
    }

    fn lent_locals(&mut self) -> Option<&mut Supply<Local>> {
        Some(&mut self.prelude.locals)
    }

    fn spliced_block(&mut self) -> Option<&mut Block> {
        Some(&mut self.prelude.block)
    }
}

fn class_of(owner: Type) -> Symbol {
    Symbol::new(&owner.to_string())
}
