//! Calls to the model of the C library, which takes its arguments as the convention passes them.

use super::value::{Value, mask};
use super::{Location, Machine, Outcome, Pointer, Register, Stop, standard_function};
use crate::{Class, Placer, Reg, RegSet, Route, Size};
use sic_core::framework::{Ending, Host, Symbol};
use sic_tac::Ty;
use sic_tac::runtime::{Bits, Memory, library};

struct Caller<'m, 'a, 'h> {
    machine: &'m mut Machine<'a, 'h>,
    placer: Placer,
    taken: usize,
    /// The positions of the arguments that only an alias of the function has.
    extra: &'static [usize],
    /// Whether floats are taken from the integer registers, as a variadic function on Windows does.
    floats_in_integer_registers: bool,
    /// The registers that hold a result of two words.
    results: RegSet,
    /// Why the machine has stopped, if it has. The library is told only that it has stopped.
    stop: Option<Box<Stop>>,
}

impl Machine<'_, '_> {
    /// Runs a function of the C library, and returns from it.
    pub(super) fn call_library(&mut self, name: Symbol) -> Outcome {
        let convention = self.program.convention;
        let placer = convention.placer(None);
        let (name, extra) = standard_function(name.as_str());
        let is_variadic = name.ends_with("printf");
        let floats_in_integer_registers = is_variadic && convention.has_shadow_space();
        let mut caller = Caller {
            machine: self,
            placer,
            taken: 0,
            extra,
            floats_in_integer_registers,
            results: RegSet::EMPTY,
            stop: None,
        };
        let result = library::call(name, &mut caller);
        let Caller { placer, results, stop, .. } = caller;
        let result = result.map_err(|ending| stop.unwrap_or_else(|| self.stop_for(ending)))?;

        // A real variadic function saves no vector register unless `al` tells it to.
        let floats = placer.taken(Class::Vector);
        if let Some(reg) = convention.float_count.filter(|_| is_variadic)
            && floats > 0
            && self.need(&reg.into(), Size::Byte, "as the count of floats")? < floats.into()
        {
            let reg = reg.name(Size::Byte);
            return Err(self.fault(format!("{reg} must count the {floats} floats in registers")));
        }
        let Some((ty, bits)) = result else { return self.ret(results) };
        let size = Size::from(ty);
        let reg = convention.result(size.class());
        self.set_register(reg.into(), size, Value::known(bits as u64 & mask(size)));
        self.ret(reg.into())
    }
}

impl Caller<'_, '_, '_> {
    fn skip_extra_arguments(&mut self) {
        while self.extra.contains(&self.taken) {
            self.placer.place(Size::Qword, None);
            self.taken += 1;
        }
    }

    fn unless_stopped<T>(&mut self, outcome: Outcome<T>) -> Result<T, Ending> {
        outcome.map_err(|stop| {
            self.stop = Some(stop);
            Ending::Exit(0)
        })
    }
}

fn memory(address: u64, size: usize) -> (Location, Size) {
    let size = Size::new(size as i64).expect("the library moves 1, 2, 4 or 8 bytes");
    (Location::Memory(Pointer::at(Register::ZERO, address as i64)), size)
}

impl<'h> library::Caller<'h> for Caller<'_, '_, 'h> {
    fn argument(&mut self, ty: Ty) -> Result<i64, Ending> {
        self.skip_extra_arguments();
        let size =
            if self.floats_in_integer_registers { Size::from(ty).integer() } else { ty.into() };
        let route: Route = self.placer.place(size, None);
        self.taken += 1;
        let value = self.machine.argument(self.taken - 1, size, route);
        Ok(ty.wrap(self.unless_stopped(value)?.bits as i64))
    }

    fn extended_argument(&mut self) -> Result<u64, Ending> {
        self.skip_extra_arguments();
        self.taken += 1;
        let Some(offset) = self.placer.place_extended() else {
            return Err(Ending::Unsupported("a `long double` that is passed by reference".into()));
        };
        Ok(self.machine.argument_address(offset))
    }

    fn load(&mut self, address: u64, size: usize) -> Result<Bits, Ending> {
        let (location, size) = memory(address, size);
        let value = self.machine.read(&location, size);
        self.unless_stopped(value)
            .map(|Value { bits, undefined, .. }| Bits { value: bits, undefined })
    }

    fn store(&mut self, address: u64, size: usize, bits: Bits) -> Result<(), Ending> {
        let (location, size) = memory(address, size);
        let value = Value { undefined: bits.undefined, ..Value::known(bits.value) };
        let stored = self.machine.write(&location, size, value.part(0, size));
        self.unless_stopped(stored)
    }

    fn give_words(&mut self, words: [u64; 2]) -> Result<(), Ending> {
        for (reg, word) in [Reg::Rax, Reg::Rdx].into_iter().zip(words) {
            self.machine.set_register(reg.into(), Size::Qword, Value::known(word));
            self.results |= reg;
        }
        Ok(())
    }

    fn memory(&mut self) -> &mut Memory {
        &mut self.machine.memory
    }

    fn host(&mut self) -> &mut Host<'h> {
        self.machine.host
    }
}
