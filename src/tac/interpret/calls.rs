//! Calls and returns, with their stack objects, aggregates and variadic arguments.

use super::probes::ENDED;
use super::trace::traced;
use super::{Frame, FunctionId, Machine, Outcome};
use crate::runtime::{Bits, Kind, library};
use crate::{Arg, Callee, Effect, Inst, InstKind, Operand, Param, Passing, Probe, Ty};
use sic_core::framework::{Ending, Os, Resource, Violation};

/// Where a `va_list` of System V keeps the address of the next argument in memory.
const NEXT_IN_LIST: u64 = 8;

impl<'a> Machine<'a, '_> {
    pub(super) fn call(
        &mut self,
        result: Option<Param>,
        callee: Callee,
        args: &'a [Arg],
        passing: &Passing,
        effect: Effect,
        is_tail: bool,
    ) -> Outcome {
        if is_tail {
            self.end_objects(self.frame.first_object);
        }
        let id = match callee {
            Callee::Direct { symbol } => self.ids[&symbol],
            Callee::Indirect { address } => self.memory.function_at(self.address(address)?)?,
            Callee::Intrinsic { intrinsic } => {
                let value = self.intrinsic(intrinsic, args)?;
                return self.receive(result, value);
            }
        };
        let Some(function) = self.functions.get(id) else {
            let symbol = self.globals.externs[id - self.functions.len()].symbol;
            if let Some(probe) = Probe::named(symbol) {
                let value = self.probe(probe, args)?;
                return self.receive(result, Some(value));
            }
            let value = self.serve(symbol, args)?;
            return self.receive(result, value.map(|value| Bits::known(value as u64)));
        };
        // The verifier has checked only the calls that name a function by its own symbol.
        if self.globals.on_c_library && callee != (Callee::Direct { symbol: function.symbol }) {
            // A call with no prototype says that the callee may be variadic.
            let fixed = passing.fixed.and(function.passing.fixed);
            function.signature().admits(result, args, &Passing { fixed, ..passing.clone() })?;
        }
        let (args, _) = passing.split(args);
        self.send(args.iter().map(|arg| arg.value));

        let first_object = self.stacked.len();
        let fixed = function.passing.fixed.unwrap_or(usize::MAX).min(args.len());
        for (position, arg) in args[..fixed].iter().enumerate() {
            if let Some(shape) = passing.shape(position) {
                let (original, copy) =
                    (self.address(arg.value)?, self.push(shape.bytes.into(), shape.align)?);
                self.as_caller().copy(copy, original, shape.bytes.into())?;
                self.in_flight[position] = Bits::known(copy);
            }
        }
        let rest =
            if function.passing.fixed.is_some() { self.gather(args, fixed, passing)? } else { 0 };
        self.in_flight.truncate(fixed);
        if is_tail {
            // The callee will return to this function's caller.
            self.values.truncate(self.frame.base);
        } else {
            self.callers.push(self.frame);
        }
        self.frame.allowed = self.frame.allowed.min(effect);
        self.enter(id, first_object, rest, is_tail)
    }

    /// Holds an instruction to the marks of the calls that it runs within.
    pub(super) fn keep_promise(&self, inst: &Inst) -> Outcome {
        // The instructions of a function of the program will be judged as they run.
        let is_inside = inst.callee().is_some_and(|it| self.ids[&it] < self.functions.len());
        let allowed = self.frame.allowed;
        let is_own = |address| self.is_in_own_object(address);
        if is_inside || inst.effect() <= allowed || inst.only_accesses(is_own) {
            return Ok(());
        }
        Err(Violation::new(format!("a call that is marked{allowed} does more than that")).into())
    }

    /// Whether `address` points into a stack object of the call that is running.
    fn is_in_own_object(&self, address: Operand) -> bool {
        self.functions[self.frame.function].objects.iter().any(|object| {
            let start = self.read(object.name.into()).value;
            self.read(address).value.wrapping_sub(start) < object.bytes.into()
        })
    }

    /// Makes an object that ends when its call does, if not before.
    pub(super) fn push(&mut self, bytes: u64, align: u32) -> Outcome<u64> {
        let address = self.memory.allocate_blank(Kind::Stacked, bytes, align.into());
        let address = address.or(Err(Ending::Exhausted(Resource::Stack)))?;
        self.stacked.push(address);
        Ok(address)
    }

    /// Puts the arguments after the `fixed` ones in an object, each aligned and in whole words.
    fn gather(&mut self, args: &[Arg], fixed: usize, passing: &Passing) -> Outcome<u64> {
        let size = |position| {
            passing.shape(position).map_or(8, |shape| u64::from(shape.bytes).next_multiple_of(8))
        };
        let aligned = |offset: u64, position| {
            offset.next_multiple_of(passing.shape(position).map_or(1, |shape| shape.align.into()))
        };
        let bytes =
            (fixed..args.len()).fold(0, |end, position| aligned(end, position) + size(position));
        let start = self.push(bytes, 16)?;
        let mut next = start;
        for (position, arg) in args.iter().enumerate().skip(fixed) {
            next = aligned(next, position);
            match passing.shape(position) {
                Some(shape) => {
                    let original = self.address(arg.value)?;
                    self.as_caller().copy(next, original, shape.bytes.into())?;
                }
                None => {
                    self.memory.store_bits(next, arg.ty.cell().bytes(), self.read(arg.value), 0)?
                }
            }
            next += size(position);
        }
        Ok(start)
    }

    /// Writes a `va_list`: a plain pointer, or one of System V that says that every register is
    /// used up.
    pub(super) fn start_list(&mut self, list: u64) -> Outcome {
        if self.host.target.os == Os::Windows {
            self.memory.store_bits(list, 8, Bits::known(self.frame.rest), 0)?;
            return Ok(());
        }
        for (offset, word) in [(0, 176 << 32 | 48), (NEXT_IN_LIST, self.frame.rest), (16, 0)] {
            self.memory.store_bits(list.wrapping_add(offset), 8, Bits::known(word), 0)?;
        }
        Ok(())
    }

    /// The address of the next argument in a `va_list`, which then moves on.
    pub(super) fn next_in_list(&mut self, list: u64, bytes: u64, align: u64) -> Outcome<u64> {
        let is_pointer = self.host.target.os == Os::Windows;
        let place = if is_pointer { list } else { list.wrapping_add(NEXT_IN_LIST) };
        let next = self.memory.load_bits(place, 8, 0)?.value.wrapping_add(align - 1) & !(align - 1);
        let after = Bits::known(next.wrapping_add(bytes.next_multiple_of(8)));
        self.memory.store_bits(place, 8, after, 0)?;
        Ok(next)
    }

    pub(super) fn send(&mut self, args: impl Iterator<Item = Operand>) {
        self.in_flight.clear();
        for arg in args {
            self.in_flight.push(self.read(arg));
        }
    }

    pub(super) fn bind(&mut self, params: &[Param]) {
        for (position, param) in params.iter().enumerate() {
            self.write(param.var, param.ty, self.in_flight[position]);
        }
    }

    fn receive(&mut self, result: Option<Param>, value: Option<Bits>) -> Outcome {
        if let Some(Param { var, ty }) = result {
            let value = value.ok_or_else(|| {
                Violation::new(format!("`{var}` waits for a result that does not come"))
            })?;
            self.write(var, ty, value);
        }
        Ok(())
    }

    /// Starts a function that the C library or the runtime calls.
    pub(super) fn enter_first(&mut self, id: FunctionId) -> Outcome {
        if self.globals.on_c_library {
            let arguments = library::main_arguments(&mut self.memory)?.into_iter();
            let wanted = arguments.take(self.functions[id].params.len());
            self.send(wanted.map(Operand::Const));
        }
        self.enter(id, self.stacked.len(), 0, false)
    }

    fn enter(&mut self, id: FunctionId, first_object: usize, rest: u64, is_tail: bool) -> Outcome {
        let function = self.functions[id];
        let (name, takes, given) = (function.name, function.params.len(), self.in_flight.len());
        if takes != given {
            return Err(
                Violation::new(format!("`{name}` takes {takes} arguments, not {given}")).into()
            );
        }
        let args = || self.in_flight.iter().copied().map(traced).collect();
        if is_tail {
            self.host.replace(name, args);
        } else {
            self.host.enter(name, args)?;
        }
        let base = self.values.len();
        if size_of::<Bits>() * (base + function.vars.bound()) > self.host.limits.memory {
            return Err(Ending::Exhausted(Resource::Stack));
        }
        self.values.resize(base + function.vars.bound(), Bits::default());
        let block = &function.blocks[0];
        self.frame = Frame { function: id, block, next: 0, base, first_object, rest, ..self.frame };
        self.bind(&function.params);
        for object in &function.objects {
            let address = self.push(object.bytes.into(), object.align)?;
            self.write(object.name, Ty::I64, Bits::known(address));
        }
        self.frame.first_allocated = self.stacked.len();
        Ok(())
    }

    pub(super) fn finish(&mut self, result: Option<Operand>) -> Outcome {
        let value = result.map(|result| self.read(result));
        self.host.leave(value.and_then(traced));
        let caller = self.callers.pop().expect("`run_outermost` takes the last return");
        let InstKind::Call { result, args, passing, .. } =
            &caller.block.insts[caller.next - 1].kind
        else {
            unreachable!("a caller waits at a call")
        };
        let callee = std::mem::replace(&mut self.frame, caller);
        let passing = Passing::of(passing);
        if let (Some(shape), Some(into), Some(from)) =
            (&passing.result, passing.split(args).1, value)
        {
            let into = self.address(into)?;
            self.as_caller().copy(into, from.value, shape.bytes.into())?;
        }
        self.values.truncate(callee.base);
        self.end_objects(callee.first_object);
        self.receive(*result, value)
    }

    /// Ends the stack objects from the position `first` on.
    fn end_objects(&mut self, first: usize) {
        let objects = self.stacked.drain(first..).filter(|&address| address != ENDED);
        objects.for_each(|address| self.memory.pop(address));
    }
}
