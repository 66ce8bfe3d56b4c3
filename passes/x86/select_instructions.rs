//! Instruction selection: turns three-address code into x86 instructions over virtual registers.
//!
//!     d = a - b                mov d, a
//!                              sub d, b
//!     q = p + 8        =>
//!     x = load q               mov x, [p+8]
//!
//! Most x86 instructions overwrite their first operand, so an operation starts with a move, which
//! the register allocator removes where it can. Calls, returns and parameters stay abstract, and an
//! operand may have a form that the processor lacks: later passes deal with both. Unreachable
//! blocks are dropped, and each stack object gets its place in the frame.
//!
//! One x86 instruction can do the work of several, such as the addition and the load above. To find
//! those, the selector looks through a variable at the instruction that defined it, and takes the
//! largest pattern that fits. This is called maximal munch. A definition that nothing reads any
//! more is then left out. See Appel, Modern Compiler Implementation, chapter 9.

mod arithmetic;
mod atomics;
mod by_value;
mod calls;
mod control;
mod floats;
mod history;
mod idioms;
mod intrinsics;
mod memory;
mod objects;
mod overflow;
mod patterns;
mod returns_twice;
mod selector;
mod stack;
mod tail_calls;
mod vectors;
mod wide;
mod x87;

use history::History;
use selector::Selector;

use crate::framework::{Context, FunctionPass};
use crate::lang::tac::{Bare, ExternAttributes};
use crate::lang::x86::{Abi, FrameObject, Function, Param, Selected};

#[sic::pass(known_as("instruction selection", "isel", "maximal munch"))]
pub struct SelectInstructions {
    /// Whether to fold several instructions into one, and to multiply by shifts and `lea`.
    #[default(true)]
    pub fold: bool,
}

impl FunctionPass for SelectInstructions {
    const NAME: &str = "select-instructions";
    type Input = Bare;
    type Output = Selected;

    fn run(&self, Bare(mut function): Bare, cx: &Context) -> Selected {
        let cfg = function.cfg();
        let mut ids = cfg.blocks();
        function.blocks.retain(|_| ids.next().is_some_and(|id| cfg.is_reachable(id)));

        returns_twice::save_variables(&mut function, ExternAttributes::of(cx));

        let mut frame = stack::empty_frame(&function);
        let param_count = function.params.len();
        let by_value = if self.fold { by_value::take_objects(&mut function) } else { Vec::new() };
        let objects = objects::lay_out(&mut function.objects, &mut frame);
        let leas: Vec<_> =
            by_value.iter().map(|&(_, var)| frame.add_by_value(var).at(function.pos)).collect();
        if cx.settings.debug_folder.is_some() || cx.notes.are_on() {
            let placed = function.objects.iter().map(|it| (it, objects[&it.name].offset as u32));
            let passed = by_value.iter().zip(&frame.by_value).map(|((it, _), at)| (it, at.offset));
            frame.objects = (placed.chain(passed))
                .map(|(it, offset)| FrameObject { name: it.name, offset, bytes: Some(it.bytes) })
                .collect();
        }

        let abi = Abi::from(cx.settings.target);
        let history = History::new(&function, objects, self.fold);
        let mut selector = Selector::new(&function, abi.convention(), history, frame);
        function.blocks.iter().for_each(|block| selector.block(block));
        if self.fold {
            selector.drop_unread();
        }

        let mut blocks = selector.take_blocks();
        blocks[0].insts.splice(..0, leas);

        let passing = &function.passing;
        let params = function.params[..param_count].iter().enumerate().map(|(position, param)| {
            Param { var: param.var, size: param.ty.into(), shape: passing.shape(position).cloned() }
        });
        Selected(Function {
            symbol: function.symbol,
            name: function.name,
            exported: function.exported,
            abi,
            params: params.collect(),
            result: function.result.map(Into::into),
            result_shape: passing.result.clone(),
            variadic: passing.fixed.is_some(),
            blocks,
            frame: selector.frame,
            vars: selector.vars,
            labels: selector.labels,
            pos: function.pos,
        })
    }
}
