//! Makes explicit the words of each small aggregate that is passed or returned by value.
//!
//!                                   a = load i64 [p]
//!                                   b = load i64 [p + 8]
//!                                   q = &object passed
//!     call f(p by value)      =>    store i64 [q], a
//!                                   store i64 [q + 8], b
//!                                   call f(q by value)
//!
//! `tac` passes an aggregate by its address, so an object that is an argument, a parameter or a
//! result escapes, and has to stay in memory. This pass gives each such use an object of its own,
//! which is written just before the use or read just after it. The program's object is then only
//! loaded and stored, and `promote-objects` can make variables of it. In the back end,
//! `promote-aggregates` does the same for the new object, once the calling convention has said
//! which registers it goes in.
//!
//! Clang does this in its front end, where it is known as argument coercion.

use std::mem::{replace, take};

use crate::framework::Context;
use crate::lang::tac::{
    Alias, Builder, Expr, Function, InstKind, MemoryType, Object, Operand, Shape, Ssa, Terminator,
    Ty, Var,
};

#[sic::pass(by_functions, known_as("argument coercion", "aggregate flattening"))]
pub fn unpack_aggregates(Ssa(mut function): Ssa, cx: &Context) -> Ssa {
    let Function { params, passing, objects, blocks, vars, pos, .. } = &mut function;
    let object_count = objects.len();
    let mut unpacker = Unpacker { out: Builder::new(vars), objects };

    unpacker.out.pos = *pos;
    for (position, param) in params.iter_mut().enumerate() {
        if let Some(shape) = small(passing.shape(position)) {
            let received = unpacker.out.vars().fresh_like(param.var);
            let (dest, name) = (replace(&mut param.var, received), unpacker.new_object(shape));
            unpacker.out.push(InstKind::Assign { dest, ty: Ty::I64, value: Expr::Object { name } });
            unpacker.copy(dest.into(), received.into(), shape);
        }
    }
    for block in blocks {
        for inst in take(&mut block.insts) {
            unpacker.out.pos = inst.pos;
            unpacker.rewrite(inst.kind);
        }
        if let Terminator::Return { value: Some(address) } = &mut block.end
            && let Some(shape) = small(passing.result.as_ref())
        {
            unpacker.out.pos = block.end_pos;
            *address = unpacker.copy_to_new_object(*address, shape);
        }
        block.insts = take(&mut unpacker.out.insts);
    }
    cx.count("aggregates unpacked", function.objects.len() - object_count);
    Ssa(function)
}

/// The shape, if it is of one or two words. The last of them may have only 4 bytes.
fn small(shape: Option<&Shape>) -> Option<&Shape> {
    shape.filter(|shape| matches!(shape.bytes, 4 | 8 | 12 | 16) && !shape.extended)
}

/// The memory type for the word at `offset`. It is a float if the word holds only floats.
fn word_type(shape: &Shape, offset: u32) -> MemoryType {
    let mut cells = shape.cells.iter().filter(|&&(start, _)| start / 8 == offset / 8);
    match (cells.all(|(_, cell)| cell.ty().is_float()), shape.bytes - offset) {
        (true, 4) => MemoryType::F32,
        (true, _) => MemoryType::F64,
        (false, 4) => MemoryType::I32,
        (false, _) => MemoryType::I64,
    }
}

struct Unpacker<'a> {
    out: Builder<'a>,
    objects: &'a mut Vec<Object>,
}

impl Unpacker<'_> {
    fn rewrite(&mut self, mut kind: InstKind) {
        let InstKind::Call { args, passing: Some(passing), tail: false, .. } = &mut kind else {
            return self.out.push(kind);
        };
        for (position, arg) in args.iter_mut().enumerate() {
            if let Some(shape) = small(passing.shape(position)) {
                arg.value = self.copy_to_new_object(arg.value, shape);
            }
        }
        let Some((shape, last)) = small(passing.result.as_ref()).cloned().zip(args.last_mut())
        else {
            return self.out.push(kind);
        };
        let name = self.new_object(&shape);
        let result = self.out.object_address(name);
        let dest = replace(&mut last.value, result);
        self.out.push(kind);
        self.copy(dest, result, &shape);
    }

    fn new_object(&mut self, &Shape { bytes, align, .. }: &Shape) -> Var {
        let name = self.out.variable(crate::symbol!("passed"));
        self.objects.push(Object { name, bytes, align, lifetime: None });
        name
    }

    fn copy_to_new_object(&mut self, src: Operand, shape: &Shape) -> Operand {
        let name = self.new_object(shape);
        let dest = self.out.object_address(name);
        self.copy(dest, src, shape);
        dest
    }

    fn copy(&mut self, dest: Operand, src: Operand, shape: &Shape) {
        let mut words = Vec::new();
        for offset in (0..shape.bytes).step_by(8) {
            let (cell, address) = (word_type(shape, offset), self.out.offset(src, offset.into()));
            words.push((offset, cell, self.out.load(cell, address, Alias::Any {})));
        }
        for (offset, cell, value) in words {
            let address = self.out.offset(dest, offset.into());
            self.out.store(cell, address, value, Alias::Any {});
        }
    }
}
