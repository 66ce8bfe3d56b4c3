//! With `-g`, keeps each variable of the source in memory, where a debugger can read and change it.
//!
//!                                object x: 4 bytes
//!                                p = &x
//!     x = x + 1         =>       a = load p
//!                                b = a + 1
//!                                store p, b
//!
//! The back end may move a variable of `tac` between registers, and reuses its place once it is
//! dead. A stack object stays at one address and keeps its value. Each read becomes a load, so the
//! program sees what a debugger has written. This is the reverse of promotion to registers; LLVM
//! calls it reg2mem.
//!
//! The pass changes only functions that are as their front end described them, so it does nothing
//! without `-g` or after the optimiser.

use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::framework::{Module, Symbol, Table};
use crate::lang::tac::debug::{Access, Location, Subprogram, Types};
use crate::lang::tac::{
    Alias, Builder, Function, Inst, MemoryType, Object, Operand, Tac, Terminator, Ty, Var,
};
use crate::symbol;

#[sic::pass(known_as("reg2mem", "demotion to memory"))]
pub fn keep_variables(mut module: Module<Tac>) -> Module<Tac> {
    let mut descriptions: FxHashMap<Symbol, (&mut Subprogram, &Types)> = FxHashMap::default();
    for unit in &mut module.globals.debug {
        let types = &unit.types;
        descriptions.extend(unit.functions.iter_mut().map(|it| (it.symbol, (it, types))));
    }
    for Tac(function) in &mut module.functions {
        if let Some((description, types)) = descriptions.remove(&function.symbol)
            && !description.is_kept
            && description.is_true_of(function)
        {
            let cells = add_objects(function, description, types);
            use_objects(function, &cells);
            mark_start_of_body(function, description);
            description.is_kept = true;
        }
    }
    module
}

/// The memory that stands for a variable.
#[derive(Clone, Copy)]
struct Cell {
    address: Operand,
    ty: MemoryType,
}

/// Gives an object to each variable that is described and assigned, and describes that instead.
fn add_objects(
    function: &mut Function,
    description: &mut Subprogram,
    types: &Types,
) -> Table<Var, Option<Cell>> {
    let mut assigned: FxHashMap<Var, Ty> =
        function.insts().filter_map(|inst| inst.result()).collect();
    assigned.extend(function.params.iter().map(|param| (param.var, param.ty)));
    let (mut cells, mut objects) = (function.vars.table(None), FxHashMap::default());
    let mut code = Builder::new(&mut function.vars);
    code.pos = function.pos;
    for variable in description.variables_mut() {
        let Location::Local { name, access } = &mut variable.location else { continue };
        if let Some(&object) = objects.get(name) {
            *name = object;
        }
        let Some(ty) = assigned.remove(name) else { continue };
        let may_be_narrow = ty == Ty::I32 && *access == Access::Direct {};
        let narrow = types.narrow_memory_type(variable.ty).filter(|_| may_be_narrow);
        let ty = narrow.unwrap_or(ty.cell());
        let (object, bytes) = (code.vars().fresh_like(*name), ty.bytes() as u32);
        function.objects.push(Object { name: object, bytes, align: bytes, lifetime: None });
        cells[*name] = Some(Cell { address: code.object_address(object), ty });
        objects.insert(*name, object);
        *name = object;
    }
    function.blocks[0].insts.splice(..0, code.insts);
    cells
}

/// Loads a variable before each read of it, and stores it after each assignment.
fn use_objects(function: &mut Function, cells: &Table<Var, Option<Cell>>) {
    let cell = |var: Var| cells.get(var).copied().flatten();
    let load = |operand: &mut Operand, code: &mut Builder| {
        if let Some(Cell { address, ty }) = operand.var().and_then(cell) {
            *operand = code.load(ty, address, Alias::Volatile {});
        }
    };
    // The first block opens with the address of each cell, and the parameters are stored next.
    let addresses = cells.clone().into_values().flatten().count();
    let mut code = Builder::new(&mut function.vars);
    code.insts.extend(function.blocks[0].insts.drain(..addresses));
    code.pos = function.pos;
    for param in &function.params {
        if let Some(Cell { address, ty }) = cell(param.var) {
            code.store(ty, address, param.var.into(), Alias::Volatile {});
        }
    }
    for block in &mut function.blocks {
        // Nothing may come between a tail call and the return of its result.
        let tail_call = block.tail_call().map(|_| block.insts.len() - 1);
        for (position, mut inst) in take(&mut block.insts).into_iter().enumerate() {
            code.pos = inst.pos;
            inst.operands_mut(|operand| load(operand, &mut code));
            let dest = inst.dest_mut().filter(|_| Some(position) != tail_call);
            let stored = dest.and_then(|dest| {
                let cell = cell(*dest)?;
                *dest = code.vars().temporary();
                Some((cell, *dest))
            });
            code.insts.push(inst);
            if let Some((Cell { address, ty }, value)) = stored {
                code.store(ty, address, value.into(), Alias::Volatile {});
            }
        }
        if tail_call.is_none() {
            code.pos = block.end_pos;
            block.end.operands_mut(|operand| load(operand, &mut code));
        }
        block.insts = take(&mut code.insts);
    }
}

/// A breakpoint on a function goes on the first instruction after the prologue, which is told by its
/// position in the source. If the first block has no such instruction, a harmless store is added.
fn mark_start_of_body(function: &mut Function, description: &Subprogram) {
    let entry = &mut function.blocks[0];
    if !entry.insts.iter().all(|inst| description.is_prologue(inst.pos)) {
        return;
    }
    let (position, pos) = if description.is_prologue(entry.end_pos) {
        // All of a function that a macro has written comes from one position.
        let params: FxHashSet<Operand> = function.params.iter().map(|it| it.var.into()).collect();
        let reads_param = |inst: &Inst| {
            let mut reads = false;
            inst.operands(|operand| reads |= params.contains(operand));
            reads
        };
        let Some(last) = entry.insts.iter().rposition(reads_param) else { return };
        (last + 1, description.header.end)
    } else if let Terminator::Jump { .. } = entry.end {
        // The body opens with a loop, and a breakpoint there would stop in every iteration.
        (entry.insts.len(), entry.end_pos)
    } else {
        return;
    };
    if position == entry.insts.len() && entry.tail_call().is_some() {
        return;
    }
    let mut code = Builder::new(&mut function.vars);
    code.pos = pos;
    let name = code.variable(symbol!("started"));
    function.objects.push(Object { name, bytes: 1, align: 1, lifetime: None });
    let address = code.object_address(name);
    code.store(MemoryType::U8, address, Operand::Const(1), Alias::Volatile {});
    entry.insts.splice(position..position, code.insts);
}
