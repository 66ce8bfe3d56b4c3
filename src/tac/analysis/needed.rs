//! The mark phase of dead-code elimination: which values of a function in SSA form are needed.

use crate::{Function, Inst, Operand, Terminator, Var};
use sic_core::framework::{Numbered, Table};

impl Function {
    /// The variables on which a branch, a return, or an instruction that `stays` depends.
    ///
    /// An argument of a jump is needed only if its parameter is, so values that feed nothing but
    /// each other around a loop are not. The function must be in SSA form.
    pub fn needed_vars(&self, stays: impl Fn(&Inst) -> bool) -> Table<Var, bool> {
        // The search follows these alone. In a huge function they fit the cache, and the code does
        // not.
        let (latest, size) = (vec![NONE; self.vars.bound()], self.size());
        let mut inputs = Inputs { latest, links: Vec::with_capacity(size) };
        let mut pending: Vec<Var> = Vec::with_capacity(size);
        let ids = self.block_ids();
        for block in &self.blocks {
            for inst in &block.insts {
                if stays(inst) {
                    inst.operands(|operand| pending.extend(operand.var()));
                } else if let Some((dest, _)) = inst.result() {
                    inst.operands(|&operand| inputs.add(dest, operand));
                }
            }
            match block.end {
                Terminator::Branch { test, .. } => {
                    pending.extend([test.left, test.right].into_iter().filter_map(Operand::var));
                }
                Terminator::Switch { value, .. } => pending.extend(value.var()),
                Terminator::Return { value } => pending.extend(value.and_then(Operand::var)),
                Terminator::Jump { .. } | Terminator::Unreachable {} => {}
            }
            for target in block.end.targets().filter(|target| !target.args.is_empty()) {
                let params = self.blocks[ids[target.label]].params.iter();
                params.zip(&target.args).for_each(|(param, &arg)| inputs.add(param.var, arg));
            }
        }

        let mut needed = self.vars.table(false);
        while let Some(var) = pending.pop() {
            if !std::mem::replace(&mut needed[var], true) {
                pending.extend(inputs.of(var));
            }
        }
        needed
    }
}

const NONE: u32 = u32::MAX;

/// For each variable, a linked list of those that its value comes from.
struct Inputs {
    latest: Vec<u32>,
    /// An input, and the position of the next link.
    links: Vec<(Var, u32)>,
}

impl Inputs {
    #[inline]
    fn add(&mut self, var: Var, input: Operand) {
        if let Operand::Var(input) = input {
            let next = std::mem::replace(&mut self.latest[var.index()], self.links.len() as u32);
            self.links.push((input, next));
        }
    }

    fn of(&self, var: Var) -> impl Iterator<Item = Var> {
        let link = |position: u32| self.links.get(position as usize);
        let links = std::iter::successors(link(self.latest[var.index()]), move |it| link(it.1));
        links.map(|&(input, _)| input)
    }
}
