//! Runs three-address code, in any of its three languages.
//!
//! It stops at whatever has no meaning. For a program on the C library, that is undefined
//! behaviour. Other front ends promise never to let it happen, so there it is a fault.

mod atomics;
mod calls;
mod extended;
mod intrinsics;
mod library;
mod probes;
mod stack;
mod start;
mod trace;
mod values;
mod vectors;

use rustc_hash::FxHashMap;

use crate::runtime::{self, Bits, Class, Memory};
use crate::{
    Alias, Arg, Block, Effect, Function, Globals, Inst, InstKind, Label, MemoryType, Operand,
    Passing, Terminator, Ty, Var,
};
use sic_core::analysis::BlockId;
use sic_core::framework::{Ending, Host, Pos, Symbol, Table, Violation};

pub(super) fn run(globals: &Globals, functions: &[&Function], host: &mut Host) -> Ending {
    Machine::start(globals, functions, host).unwrap_or_else(|ending| ending)
}

type Outcome<T = ()> = Result<T, Ending>;

/// A function's position among the program's functions and then its externs.
type FunctionId = usize;

struct Machine<'a, 'h> {
    functions: &'a [&'a Function],
    globals: &'a Globals,
    ids: FxHashMap<Symbol, FunctionId>,
    block_ids: Vec<Table<Label, BlockId>>,
    classes: FxHashMap<Symbol, Class>,
    memory: Memory,
    host: &'a mut Host<'h>,
    /// The variables of every call that is under way, end to end. An object's name has its address.
    values: Vec<Bits>,
    /// At the same positions, the high halves of those that are vectors.
    high_halves: Vec<Bits>,
    /// Whether any block takes a vector.
    passes_vectors: bool,
    /// The addresses of those calls' objects, or `ENDED` for one that is out of scope.
    stacked: Vec<u64>,
    frame: Frame<'a>,
    callers: Vec<Frame<'a>>,
    /// Arguments on their way, so that all are read before any parameter is written.
    in_flight: Vec<Bits>,
    /// The arguments that the library has yet to take.
    untaken: &'a [Arg],
}

/// One call that is under way.
#[derive(Clone, Copy)]
struct Frame<'a> {
    function: FunctionId,
    block: &'a Block,
    /// The position in `block` of the next instruction.
    next: usize,
    /// Where its variables start in `values`.
    base: usize,
    /// Where its objects start in `stacked`.
    first_object: usize,
    /// Where those start that it has allocated as it runs.
    first_allocated: usize,
    /// The address of its variadic arguments.
    rest: u64,
    /// The most that the marks of the calls under way let it do.
    allowed: Effect,
}

impl<'a, 'h> Machine<'a, 'h> {
    fn start(
        globals: &'a Globals,
        functions: &'a [&'a Function],
        host: &'a mut Host<'h>,
    ) -> Outcome<Ending> {
        let defined = functions.iter().map(|function| function.symbol);
        let entry = runtime::entry(globals, defined.clone())?;
        let symbols = defined.chain(globals.externs.iter().map(|function| function.symbol));
        let block = &functions[entry].blocks[0];
        let mut params = functions.iter().flat_map(|it| &it.blocks).flat_map(|it| &it.params);
        let mut machine = Machine {
            functions,
            globals,
            ids: symbols.clone().zip(0..).collect(),
            block_ids: functions.iter().map(|function| function.block_ids()).collect(),
            classes: FxHashMap::default(),
            memory: Memory::laid_out(symbols, globals, host.limits.memory, host.varies_addresses)?,
            host,
            values: Vec::new(),
            high_halves: Vec::new(),
            passes_vectors: params.any(|param| param.ty == Ty::V128),
            stacked: Vec::new(),
            frame: Frame {
                function: entry,
                block,
                next: 0,
                base: 0,
                first_object: 0,
                first_allocated: 0,
                rest: 0,
                allowed: Effect::Any,
            },
            callers: Vec::new(),
            in_flight: Vec::new(),
            untaken: &[],
        };
        for alias in globals.aliases() {
            if let Some(&id) = machine.ids.get(&alias.target) {
                machine.ids.insert(alias.symbol, id);
            }
        }
        Ok(machine.run_program(entry))
    }

    /// Runs a function that nothing in the program has called, until it returns this result.
    fn run_outermost(&mut self, id: FunctionId) -> Outcome<Option<Operand>> {
        self.enter_first(id)?;
        let is_traced = self.host.trace.is_some();
        loop {
            if is_traced {
                self.trace_step();
            }
            self.host.step()?;
            let Frame { block, next, .. } = self.frame;
            self.frame.next += 1;
            match (block.insts.get(next), &block.end) {
                (Some(inst), _) => {
                    self.execute(inst).map_err(|ending| self.place(ending, inst, inst.pos))?
                }
                (None, &Terminator::Return { value }) if self.callers.is_empty() => {
                    self.host.leave(value.and_then(|value| trace::traced(self.read(value))));
                    return Ok(value);
                }
                (None, end) => {
                    self.leave(end).map_err(|ending| self.place(ending, end, block.end_pos))?
                }
            }
        }
    }

    /// The status of a program whose entry has just returned `result`.
    fn exit_status(&self, result: Option<Operand>) -> Outcome<u8> {
        let status = match result {
            Some(status) => self.need(status, "the exit status").map(|status| status as u8),
            None => Err(Violation::new("the program ends without an exit status").into()),
        };
        let Block { end, end_pos, .. } = self.frame.block;
        status.map_err(|ending| self.place(ending, end, *end_pos))
    }

    /// Tells a fault where it happened.
    #[cold]
    fn place(&self, ending: Ending, node: impl std::fmt::Display, pos: Pos) -> Ending {
        let Ending::Fault(fault) = ending else { return ending };
        let fault = fault.at(node, pos).in_function(self.functions[self.frame.function].name);
        if self.globals.on_c_library { Ending::Undefined(Box::new(fault)) } else { fault.into() }
    }

    fn execute(&mut self, inst: &'a Inst) -> Outcome {
        if self.frame.allowed != Effect::Any {
            self.keep_promise(inst)?;
        }
        match inst.kind {
            InstKind::Assign { dest, ty: Ty::V128, ref value } => self.assign_vector(dest, value),
            InstKind::Load { dest, cell: MemoryType::V128, address, alias } => {
                self.load_vector(dest, address, alias)?;
            }
            InstKind::Store { cell: MemoryType::V128, address, value, alias } => {
                self.store_vector(address, value, alias)?;
            }
            InstKind::Assign { dest, ty, ref value } => {
                self.write(dest, ty, self.evaluate(value, ty)?)
            }
            InstKind::Load { dest, cell, address, alias } => {
                let (address, class) = (self.address(address)?, self.class(alias));
                self.load_into(dest, cell, address, class)?;
            }
            InstKind::Store { cell, address, value, alias } => {
                let (address, class) = (self.address(address)?, self.class(alias));
                let stored = self.memory.store_bits(address, cell.bytes(), self.read(value), class);
                stored.map_err(|wild| self.bad_access(address, wild))?;
            }
            InstKind::Call { result, callee, ref args, ref passing, effect, tail } => {
                self.call(result, callee, args, Passing::of(passing), effect, tail)?;
            }
            InstKind::CopyBytes { dest, src, bytes } => {
                let (dest, src) = (self.address(dest)?, self.address(src)?);
                self.as_caller().copy_apart(dest, src, bytes.into())?;
            }
            InstKind::ZeroBytes { dest, bytes } => {
                let dest = self.address(dest)?;
                self.as_caller().fill(dest, 0, bytes.into())?;
            }
            InstKind::VaStart { list } => self.start_list(self.address(list)?)?,
            InstKind::VaArg { dest, ty, list } => {
                let address = self.next_in_list(self.address(list)?, 8, 8)?;
                self.load_into(dest, ty.cell(), address, 0)?;
            }
            InstKind::VaArgBytes { dest, ref shape, list } => {
                let (dest, list) = (self.address(dest)?, self.address(list)?);
                let address = self.next_in_list(list, shape.bytes.into(), shape.align.into())?;
                self.as_caller().copy(dest, address, shape.bytes.into())?;
            }
            InstKind::Check { ref test, error } if !self.holds(test)? => {
                return Err(self.host.runtime_error(error.as_str(), inst.pos));
            }
            InstKind::Check { .. } => {}
            InstKind::CheckDivision { ty, dividend, divisor } => {
                match (self.need(dividend, "a check")?, self.need(divisor, "a check")?) {
                    (_, 0) => return Err(self.host.runtime_error("division by zero", inst.pos)),
                    (least, -1) if least == ty.min() => {
                        return Err(self.host.runtime_error("division overflow", inst.pos));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn load_into(&mut self, dest: Var, cell: MemoryType, address: u64, class: Class) -> Outcome {
        let bits = self.memory.load_bits(address, cell.bytes(), class);
        let bits = bits.map_err(|wild| self.bad_access(address, wild))?;
        self.write(dest, cell.ty(), bits.map(|bits| cell.extend(bits as u64)));
        Ok(())
    }

    /// The number of an alias class, such as `int@8`: its low byte stands for `int`, and its high byte
    /// for the subclass, or is 0 if there is none. Those past the last number go unchecked.
    /// Only a C program can break the promise of a class.
    fn class(&mut self, alias: Alias) -> Class {
        let (Alias::Class { name }, true) = (alias, self.globals.on_c_library) else { return 0 };
        if let Some(&known) = self.classes.get(&name) {
            return known;
        }
        let numbers = |byte: usize| self.classes.values().map(move |it| it.to_le_bytes()[byte]);
        let [class, subclass] =
            [0, 1].map(|byte| numbers(byte).max().map_or(1, |last| last.wrapping_add(1)));
        let whole = alias.class_name().map_or(name, Symbol::new);
        let [class, _] = self.classes.entry(whole).or_insert(class.into()).to_le_bytes();
        *self.classes.entry(name).or_insert(Class::from_le_bytes([class, subclass]))
    }

    fn leave(&mut self, end: &Terminator) -> Outcome {
        let target = match end {
            Terminator::Jump { target } => target,
            Terminator::Branch { test, then, .. } if self.holds(test)? => then,
            Terminator::Branch { otherwise, .. } => otherwise,
            Terminator::Switch { value, default, .. } => {
                let value = self.need(*value, "a switch")?;
                end.certain_target(|_| Some(value)).unwrap_or(default)
            }
            Terminator::Return { value } => return self.finish(*value),
            Terminator::Unreachable {} => {
                return Err(Violation::new("control reaches a place marked unreachable").into());
            }
        };
        let function = self.frame.function;
        let block = &self.functions[function].blocks[self.block_ids[function][target.label]];
        self.send(target.args.iter().copied());
        if self.passes_vectors {
            self.pass_vectors(&block.params, &target.args);
        }
        self.bind(&block.params);
        self.frame = Frame { block, next: 0, ..self.frame };
        Ok(())
    }
}
