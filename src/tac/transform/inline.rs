//! Putting a function's body in the place of a call, in SSA form.
//!
//! In the place of a guaranteed tail call, the body keeps its returns and its own tail calls.
//! Anywhere else those become ordinary calls. That takes no more stack, because each stands for the
//! call that was inlined.

use std::mem::replace;

use rustc_hash::FxHashMap;

use crate::ir::InlinedLifetimes;
use crate::{
    Arg, Block, Expr, Function, Inst, InstKind, Label, Object, Operand, Param, Shape, Terminator,
    Ty, Var,
};
use sic_core::framework::Pos;

/// The most bytes of stack that inlining one call may add to the caller's frame.
const MAX_FRAME_BYTES: usize = 256;

impl Function {
    /// Whether its body may take the place of a call.
    pub fn can_be_inlined(&self) -> bool {
        let copies = self.passing.shapes.iter().flatten().map(|shape| shape.bytes as usize);
        self.passing.fixed.is_none()
            && self.object_bytes() + copies.sum::<usize>() <= MAX_FRAME_BYTES
            && !self.needs_own_frame()
    }

    /// A copy with some calls inlined. `bodies` has an item for each of [`Function::callees`]: the
    /// function to put in that call's place, or nothing to keep the call. It [can be
    /// inlined](Function::can_be_inlined).
    pub fn with_calls_inlined<'a>(
        &self,
        mut bodies: impl Iterator<Item = Option<&'a Function>>,
    ) -> Function {
        let mut caller = Function {
            params: self.params.clone(),
            passing: self.passing.clone(),
            objects: self.objects.clone(),
            blocks: Vec::with_capacity(self.blocks.len()),
            vars: self.vars.clone(),
            labels: self.labels.clone(),
            ..*self
        };
        let mut lifetimes = InlinedLifetimes::new(self);
        for block in &self.blocks {
            let start = Block::empty(block.label, Terminator::Unreachable {}, block.end_pos);
            caller.blocks.push(Block { params: block.params.clone(), ..start });
            for inst in &block.insts {
                match (&inst.kind, inst.callee().and_then(|_| bodies.next()?)) {
                    (InstKind::Call { result, args, tail, .. }, Some(callee)) => {
                        let known = caller.objects.len();
                        if *tail {
                            caller.append_tail_call(callee, args, inst.pos);
                        } else {
                            caller.append_call(callee, args, *result, inst.pos);
                        }
                        lifetimes.add_call(&mut caller.objects[known..]);
                    }
                    _ => caller.last_block().insts.push(inst.clone()),
                }
            }
            let last = caller.last_block();
            (last.end, last.end_pos) = (block.end.clone(), block.end_pos);
        }
        // Nothing follows the body of a function that never returns.
        caller.remove_unreachable_blocks();
        caller.forget_useless_lifetimes();
        caller
    }

    fn last_block(&mut self) -> &mut Block {
        self.blocks.last_mut().expect("a function has a block")
    }

    /// Ends the last block with `callee`. Afterwards, the last block is one that nothing leads to.
    fn append_tail_call(&mut self, callee: &Function, args: &[Arg], pos: Pos) {
        let args: Vec<Operand> = args.iter().map(|arg| arg.value).collect();
        let mut blocks = self.renamed_blocks(callee, &args);
        for block in &mut blocks {
            if let Terminator::Return { value } = &mut block.end {
                *value = self.result.and(*value);
            }
        }
        let mut entry = blocks.remove(0);
        let last = self.last_block();
        last.insts.append(&mut entry.insts);
        (last.end, last.end_pos) = (entry.end, entry.end_pos);
        self.blocks.extend(blocks);
        let returned = self.labels.fresh(sic_core::symbol!("returned"));
        self.blocks.push(Block::empty(returned, Terminator::Unreachable {}, pos));
    }

    /// Continues the last block with `callee`, and the copies of aggregates that a call makes.
    fn append_call(&mut self, callee: &Function, args: &[Arg], result: Option<Param>, pos: Pos) {
        let (args, into) = callee.passing.split(args);
        let mut args: Vec<Operand> = args.iter().map(|arg| arg.value).collect();
        for (position, arg) in args.iter_mut().enumerate() {
            if let Some(&Shape { bytes, align, .. }) = callee.passing.shape(position) {
                let (name, copy) =
                    (self.vars.fresh_like(callee.params[position].var), self.vars.temporary());
                self.objects.push(Object { name, bytes, align, lifetime: None });
                let kind = InstKind::CopyBytes {
                    dest: copy.into(),
                    src: replace(arg, copy.into()),
                    bytes,
                };
                let address = Inst::assign(copy, Ty::I64, Expr::Object { name }, pos);
                self.last_block().insts.extend([address, Inst { kind, pos }]);
            }
        }
        let (Some(dest), Some(&Shape { bytes, .. })) = (into, callee.passing.result.as_ref())
        else {
            return self.append_body(callee, &args, result, pos);
        };
        // Each return makes its own copy. A single one, from whichever object was returned, would
        // keep all those objects in memory.
        let mut callee = callee.clone();
        let into = callee.vars.temporary();
        callee.params.push(Param { var: into, ty: Ty::I64 });
        args.push(dest);
        for block in &mut callee.blocks {
            if let Terminator::Return { value: Some(src) } = block.end {
                let kind = InstKind::CopyBytes { dest: into.into(), src, bytes };
                block.insts.push(Inst { kind, pos });
            }
        }
        self.append_body(&callee, &args, None, pos);
    }

    /// Continues the last block with `callee`. Afterwards, the last block is where it returns to.
    fn append_body(
        &mut self,
        callee: &Function,
        args: &[Operand],
        result: Option<Param>,
        pos: Pos,
    ) {
        let mut blocks = self.renamed_blocks(callee, args);
        for inst in blocks.iter_mut().filter_map(|block| block.insts.last_mut()) {
            if let InstKind::Call { tail, .. } = &mut inst.kind {
                *tail = false;
            }
        }
        let mut blocks = blocks.into_iter();
        let mut entry = blocks.next().expect("a function has a block");
        let start = self.blocks.len() - 1;
        let last = self.last_block();
        last.insts.append(&mut entry.insts);
        if let Terminator::Return { value } = entry.end {
            let copy =
                |(Param { var, ty }, operand)| Inst::assign(var, ty, Expr::Copy { operand }, pos);
            last.insts.extend(result.zip(value).map(copy));
            return;
        }
        (last.end, last.end_pos) = (entry.end, entry.end_pos);
        self.blocks.extend(blocks);

        let returned = self.labels.fresh(sic_core::symbol!("returned"));
        for block in &mut self.blocks[start..] {
            if let Terminator::Return { value } = block.end {
                block.end = Terminator::jump(returned, result.and(value).into_iter().collect());
            }
        }
        let rest = Block::empty(returned, Terminator::Unreachable {}, pos);
        self.blocks.push(Block { params: result.into_iter().collect(), ..rest });
    }

    /// The blocks of `callee` under fresh names, reading `args` for its parameters.
    fn renamed_blocks(&mut self, callee: &Function, args: &[Operand]) -> Vec<Block> {
        // Maps, because a table is as large as the callee was before it was optimised.
        let mut values: FxHashMap<Var, Operand> = FxHashMap::default();
        let mut labels: FxHashMap<Label, Label> = FxHashMap::default();
        values.reserve(args.len() + callee.size());
        values.extend(callee.params.iter().zip(args).map(|(param, arg)| (param.var, *arg)));

        let mut objects: FxHashMap<Var, Var> = FxHashMap::default();
        for object in &callee.objects {
            let name = *objects.entry(object.name).or_insert(self.vars.fresh_like(object.name));
            self.objects.push(Object { name, ..*object });
        }

        let mut blocks = callee.blocks.clone();
        for block in &mut blocks {
            block.rename_objects(|name| objects[&name]);
            let params = block.params.iter_mut().map(|param| &mut param.var);
            for var in params.chain(block.insts.iter_mut().filter_map(Inst::dest_mut)) {
                let fresh = self.vars.fresh_like(*var);
                values.insert(replace(var, fresh), fresh.into());
            }
        }
        for block in &mut blocks {
            block.operands_mut(|operand| {
                *operand = operand.var().map_or(*operand, |var| values[&var])
            });
            block.rename_labels(|label| {
                *labels.entry(label).or_insert_with(|| self.labels.fresh_like(label))
            });
        }
        blocks
    }
}
