//! A function's entry and exit, and where its parameters and locals live.

use rustc_hash::{FxHashMap, FxHashSet};

use super::types::{alignment, bytes, fits_variable, is_aggregate, lower_type, passing};
use super::{Lowering, probes, sequencing};
use crate::analysis::{BlockId, Dominators};
use crate::framework::{Symbol, Table};
use crate::lang::c::low::{self, Binding, ExprKind, Linkage, Visit};
use crate::lang::c::{Ident, Type};
use crate::lang::tac::debug::Subprogram;
use crate::lang::tac::{BinaryOp, Expr, Function, Inst, InstKind, Operand, Param, Probe, Ty, Var};

/// The most that the stack itself can align an object to.
pub const STACK_ALIGN: u32 = 16;

/// Where a parameter or a local is stored.
#[derive(Clone, Copy)]
pub enum Storage {
    Variable(Var, Ty),
    Object {
        name: Var,
        align: u32,
    },
    /// A record that was passed, whose address this variable holds.
    Passed(Var),
}

impl<'a> Lowering<'a, '_> {
    pub fn function(
        mut self,
        function: &low::Function,
        description: Option<&mut Subprogram>,
    ) -> &'a mut Function {
        let mut addressed = Addressed(FxHashSet::default());
        addressed.visit_function(function);
        let returns_twice = self.symbols.calls_what_returns_twice(function);
        if returns_twice {
            addressed.0.extend(function.params.iter().chain(&function.locals).map(|it| it.name));
        }
        if self.adds_probes {
            self.unsequenced = sequencing::unsequenced(function);
        }
        function.params.iter().for_each(|param| self.receive(param, &addressed.0));
        function.locals.iter().for_each(|local| self.allocate_local(local, &addressed.0));
        if returns_twice {
            self.keep_frame(function);
        }
        description.into_iter().for_each(|description| self.locate_locals(description));
        self.statements(&function.body);

        // `main` returns 0 from its end. What any other function returns there must not be used.
        self.code.pos = function.end_span.start;
        let result = (!function.result.is_void()).then(|| lower_type(function.result));
        self.in_full_expression(|this| {
            let value = result.map(|_| match is_aggregate(function.result) {
                true => this.temporary_object(function.result),
                false => Operand::Const(0),
            });
            this.code.ret(value);
        });

        let lowered = self.code.finish();
        lowered.exported = self.symbols.by_name[&function.name].linkage == Linkage::Exported;
        let types = function.params.iter().map(|param| param.ty);
        let fixed = function.variadic.then_some(function.params.len());
        lowered.passing = passing(types, function.result, fixed, self.layouts);
        if returns_twice {
            self.scopes.lifetimes.clear();
        }
        for object in &mut lowered.objects {
            object.lifetime = self.scopes.lifetimes.get(&object.name).copied();
        }

        let early_call = |&(symbol, var): &(Symbol, Var)| {
            let kind = InstKind::call(Some(Param { var, ty: Ty::I64 }), symbol.into(), Vec::new());
            Inst { kind, pos: function.span.start }
        };
        lowered.blocks[0].insts.splice(..0, self.early_calls.iter().map(early_call));
        if !self.adds_probes {
            lowered.forget_useless_lifetimes();
        } else if self.scopes.lifetimes.is_empty() {
            let is_time = |inst: &Inst| inst.callee() == Some(Probe::Time.symbol());
            lowered.blocks.iter_mut().for_each(|block| block.insts.retain(|it| !is_time(it)));
        }
        if !function.locals.is_empty() {
            assign_unassigned(lowered, &self.storage, self.adds_probes);
        }
        lowered
    }

    fn receive(&mut self, param: &Binding, addressed: &FxHashSet<Ident>) {
        let ty = lower_type(param.ty);
        if !fits_variable(param.ty) {
            let var = self.code.variable(param.name.text());
            self.storage.insert(param.name, Storage::Passed(var));
            return self.code.add_param(var, ty);
        }
        self.allocate_local(param, addressed);
        let var = match self.storage[&param.name] {
            Storage::Variable(var, _) => var,
            _ => self.code.variable(param.name.text()),
        };
        let value = self.narrowed(var.into(), param.ty);
        if value != var.into() || matches!(self.storage[&param.name], Storage::Object { .. }) {
            let lvalue = self.local_lvalue(param.name, param.ty);
            self.write(lvalue, param.ty, value);
        }
        self.code.add_param(var, ty);
    }

    fn allocate_local(&mut self, local: &Binding, addressed: &FxHashSet<Ident>) {
        let &Binding { name, ty, align } = local;
        let storage =
            match fits_variable(ty) && !ty.qualifiers().volatile && !addressed.contains(&name) {
                true => Storage::Variable(self.code.variable(name.text()), lower_type(ty)),
                false => self.object(name.text(), ty, align).1,
            };
        self.storage.insert(name, storage);
        self.local_types.insert(name, ty);
    }

    /// Makes a stack object, and returns its name too.
    pub fn object(&mut self, name: Symbol, ty: Type, align: Option<u32>) -> (Var, Storage) {
        let align = alignment(ty, align, self.layouts);
        let bytes = bytes(ty, self.layouts) + align.saturating_sub(STACK_ALIGN);
        let name = self.code.object(name, bytes, align.min(STACK_ALIGN));
        (name, Storage::Object { name, align })
    }

    pub fn address_of_storage(&mut self, storage: Storage) -> Operand {
        match storage {
            Storage::Passed(address) => address.into(),
            Storage::Object { name, align: ..=STACK_ALIGN } => self.code.object_address(name),
            Storage::Object { name, align } => {
                let start = self.code.object_address(name);
                let latest =
                    self.adjusted(BinaryOp::Add, Ty::I64, start, (align - STACK_ALIGN).into());
                self.binary(BinaryOp::And, Ty::I64, latest, Operand::Const(-i64::from(align)))
            }
            Storage::Variable(..) => unreachable!("a local whose address is taken is an object"),
        }
    }
}

/// C lets a path read a variable that has no value yet, but `tac` does not. So a variable starts
/// as 0, unless an assignment dominates each read. Liveness would be more exact, but quadratic.
fn assign_unassigned(
    function: &mut Function,
    storage: &FxHashMap<Ident, Storage>,
    adds_probes: bool,
) {
    let mut types = function.vars.table(None);
    for local in storage.values() {
        if let Storage::Variable(var, ty) = *local {
            types[var] = Some(ty);
        }
    }
    function.params.iter().for_each(|param| types[param.var] = None);

    let dominators = Dominators::new(&function.cfg());
    // The walk never returns below a block that it has left, so one block for each is enough.
    let mut assigned_in: Table<Var, Option<BlockId>> = function.vars.table(None);
    let mut zeros = Vec::new();
    for &id in dominators.preorder() {
        let dominates_here =
            |block: Option<BlockId>| block.is_some_and(|it| dominators.dominates(it, id));
        let mut read = |operand: &Operand, assigned_in: &Table<Var, _>| {
            if let Some(var) = operand.var().filter(|&var| !dominates_here(assigned_in[var]))
                && let Some(ty) = types[var].take()
            {
                let value = Expr::Copy { operand: Operand::Const(0) };
                let kind = match adds_probes {
                    true => probes::call(Probe::Unset, Some(Param { var, ty }), &[]),
                    false => InstKind::Assign { dest: var, ty, value },
                };
                zeros.push(Inst { kind, pos: function.pos });
            }
        };
        for inst in &function.blocks[id].insts {
            inst.operands(|operand| read(operand, &assigned_in));
            if let Some((dest, _)) =
                inst.result().filter(|&(dest, _)| !dominates_here(assigned_in[dest]))
            {
                assigned_in[dest] = Some(id);
            }
        }
        function.blocks[id].end.operands(|operand| read(operand, &assigned_in));
    }
    function.blocks[0].insts.splice(..0, zeros);
}

/// Finds the variables whose address is taken.
struct Addressed(FxHashSet<Ident>);

impl Visit<'_> for Addressed {
    fn visit_expr(&mut self, expr: &low::Expr) {
        if let ExprKind::AddressOf { place: lvalue } = &expr.kind
            && let ExprKind::Var { name } = lvalue.kind
        {
            self.0.insert(name);
        }
        low::walk_expr(self, expr);
    }
}
