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

use rustc_hash::FxHashMap;

use crate::framework::{Context, Symbol};
use crate::lang::si::addressed::{self, Struct};
use crate::lang::si::{ARRAY_HEADER_BYTES, Prelude, Type, allocated};

/// The collector hands out no less.
const LEAST_BYTES: u32 = 8;

#[sic::pass(allocated -> addressed, by_pieces, known_as("data layout", "object layout"))]
pub mod lay_out_objects {
    fn rewrite_program(program: Program, cx: &mut Context, prelude: &mut Prelude<Stmt>) -> Program {
        let structs = &*cx.survey(|| {
            let mut structs = Structs::default();
            program.structs.iter().for_each(|declared| structs.add(declared));
            structs
        });
        rebuild!(program)
    }

    fn rewrite_expr(expr: Expr, structs: &Structs, prelude: &mut Prelude<Stmt>) -> Expr {
        let long = |value: u32, span| Atom::int(value.into(), Type::Long, span);
        match expr {
            RawField(object, field) => {
                let (offset, class) = structs.fields[&(object.ty, field)];
                Memory(object, offset, None, Some(class))
            }
            RawIndex(array, index) => {
                let class = (array.ty != Type::Str).then(|| class_of(array.ty));
                Memory(array, ARRAY_HEADER_BYTES, Some(index), class)
            }
            RawLength(array) => Memory(array, 0, None, None),
            Unbox(cell) => {
                let class = class_of(cell.ty);
                Memory(cell, 0, None, Some(class))
            }
            Allocate => {
                let (bytes, scanned) = match ty {
                    Type::Box { content } => (content.bytes(), content.is_reference()),
                    _ => structs.sizes[&ty],
                };
                Reserve(long(bytes.max(LEAST_BYTES), span), scanned)
            }
            AllocateArray(length) => {
                let element = ty.element().expect("it is an array");
                let count = prelude.bind(Cast(length.clone(), Type::Long).with(ty = Type::Long));
                let body = prelude.bind(Expr::binary(count, Multiply, long(element.bytes(), span)));
                let bytes = prelude.bind(Expr::binary(body, Add, long(ARRAY_HEADER_BYTES, span)));
                let array = prelude.declare(Reserve(bytes, element.is_reference()));
                let header = RawLength(Var(array)).with(ty = Type::Int);
                prelude.block.push(Store(header, length));
                Var(array)
            }
        }
    }
}

#[derive(Default)]
struct Structs {
    /// The size of each struct, and whether it holds references.
    sizes: FxHashMap<Type, (u32, bool)>,
    /// The offset and the alias class of each field.
    fields: FxHashMap<(Type, Symbol), (u32, Symbol)>,
}

impl Structs {
    fn add(&mut self, declared @ Struct { name, fields, .. }: &Struct) {
        let owner = Type::Struct { name: *name };
        for (field, offset) in declared.offsets() {
            let class = Symbol::new(&format!("{name}.{}", field.name));
            self.fields.insert((owner, field.name), (offset, class));
        }
        let bytes = fields.iter().map(|field| field.ty.bytes()).sum();
        self.sizes.insert(owner, (bytes, fields.iter().any(|field| field.ty.is_reference())));
    }
}

fn class_of(owner: Type) -> Symbol {
    Symbol::new(&owner.to_string())
}
