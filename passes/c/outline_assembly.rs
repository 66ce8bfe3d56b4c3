//! Outlining: moves each piece of inline assembly into a small function of its own.
//!
//!                                                slots[0] = x;
//!     asm("bswap %0" : "+r"(x));      =>         machine-code(stub, slots);
//!                                                x = slots[0];
//!
//! The *stub* loads the operands from their slots into registers, runs the assembly, and stores the
//! results. The GNU assembler turns it into bytes here, and those become a constant in an executable
//! section. So no later pass has to understand the assembly, at the price of a call.
//!
//! An empty template needs no stub. It is a barrier, across which no access to memory moves.
//!
//! See the gcc manual, "Extended Asm".

mod assembler;
mod constraints;
mod stub;

use indexmap::IndexMap;

use constraints::{Allocation, Location};

use crate::framework::{Context, Diagnostic, Error, HostMachine, Os, Span, Symbol};
use crate::lang::c::supported::{
    self, AsmOperand, Block, Expr, ExprKind, Stmt, StmtKind, VisitMut,
};
use crate::lang::c::{Additions, BinaryOp, Bytes, Ident, Layouts, Type};
use crate::lang::tac::Intrinsic;

/// Each operand has a slot of this size, which a vector register fills.
const SLOT_BYTES: usize = 16;

#[sic::pass(known_as("inline assembly", "function outlining"))]
pub fn outline_assembly(
    mut program: supported::Program,
    cx: &mut Context,
) -> Result<supported::Program, Error> {
    let (layouts, additions) = (Layouts::new(&program.records), Additions::new("__assembly"));
    let mut outliner = Outliner { layouts, additions, stubs: IndexMap::new(), cx };
    for function in &mut program.functions {
        outliner.visit_function_mut(function);
        outliner.additions.declare_locals(function);
    }
    if !outliner.stubs.is_empty() {
        program.globals.extend(assembler::assemble(&outliner.stubs)?);
    }
    outliner.additions.declare_imports(&mut program.globals);
    Ok(program)
}

/// The text of each stub, with the name of its constant and the first statement that needs it.
type Stubs = IndexMap<String, (Ident, Span)>;

struct Outliner<'a> {
    layouts: Layouts,
    additions: Additions,
    stubs: Stubs,
    cx: &'a mut Context,
}

impl Outliner<'_> {
    fn outline(
        &mut self,
        template: Bytes,
        operands: Vec<AsmOperand>,
        clobbers: &[Symbol],
        span: Span,
    ) -> Result<Block, Diagnostic> {
        let refusal = |message: String| Diagnostic::error(message).label(span, "");
        let allocation = Allocation::new(&operands, clobbers, &self.layouts, span)?;
        let template = String::from_utf8_lossy(&template.to_vec()).into_owned();
        if stub::uses_frame(&template, clobbers) {
            return Err(refusal("assembly that uses its function's frame is not supported".into()));
        }
        let text = stub::substitute(&template, &allocation.operands).map_err(refusal)?;

        let words = Type::LONG.array(Some((operands.len().max(1) * SLOT_BYTES / 8) as u64));
        let slots = self.additions.local(words, span).converted(Type::CHAR.pointer());
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (operand, placed) in operands.into_iter().zip(&allocation.operands) {
            let offset = Expr::int((placed.slot * SLOT_BYTES) as i64, Type::LONG, span);
            let slot = |ty| slots.clone().combined(BinaryOp::Add, offset.clone()).bytes_as(ty);
            let (ty, mut value) = (operand.value.ty.value(), operand.value);
            match placed.location {
                Location::Constant(_) => continue,
                Location::Memory(_) => {
                    let address = self.address(value, &mut before);
                    before.push(slot(address.ty).assigned(address));
                    continue;
                }
                Location::Register(_) => {}
            }
            if placed.is_written {
                value = self.address(value, &mut before).deref();
                after.push(value.clone().assigned(slot(ty)));
            }
            if placed.is_read {
                // An input may share the register of a wider output.
                let held = if ty.is_integer() && self.layouts.size(ty) < Some(8) {
                    Type::LONG
                } else {
                    ty
                };
                before.push(slot(held).assigned(value.converted(held)));
            }
        }

        let call = match stub::is_empty(&text) {
            true => {
                self.additions.call(Intrinsic::Barrier {}.symbol(), vec![slots], Type::VOID, span)
            }
            false => self.call_stub(stub::around(&text, &allocation), slots).map_err(refusal)?,
        };
        Ok(before.into_iter().chain([call]).chain(after).map(Expr::statement).collect())
    }

    /// A local that holds the address of `value`, or of a copy if that is no lvalue.
    fn address(&mut self, mut value: Expr, steps: &mut Vec<Expr>) -> Expr {
        if !value.is_lvalue() || self.layouts.is_bit_field(&value) {
            let assignment;
            (assignment, value) = self.additions.save(value);
            steps.push(assignment);
        }
        let (assignment, address) = self.additions.save(value.address());
        steps.push(assignment);
        address
    }

    fn call_stub(&mut self, text: String, slots: Expr) -> Result<Expr, String> {
        let (target, span) = (self.cx.settings.target, slots.span);
        if target.os != Os::Linux || HostMachine::CURRENT.simulates(target) {
            return Err("inline assembly is supported only on x86-64 Linux, and for it".to_owned());
        }
        let &mut (name, _) =
            self.stubs.entry(text).or_insert_with(|| (self.additions.name(), span));
        let code = Expr { kind: ExprKind::Var { name }, ty: assembler::byte().array(None), span };
        let args = vec![code.converted(Type::VOID.pointer()), slots];
        Ok(self.additions.call(Intrinsic::MachineCode {}.symbol(), args, Type::VOID, span))
    }
}

impl VisitMut for Outliner<'_> {
    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        supported::walk_stmt_mut(self, stmt);
        let StmtKind::Assembly { template, operands, clobbers } = &mut stmt.kind else { return };
        let body = self.outline(*template, std::mem::take(operands), clobbers, stmt.span);
        let body = body.unwrap_or_else(|mistake| {
            self.cx.report(mistake);
            Vec::new()
        });
        stmt.kind = StmtKind::Scope { body, locals: Vec::new() };
    }
}
