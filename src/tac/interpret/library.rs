//! Calls of what the program does not define: the runtime, or the C library.

use super::{Machine, Outcome};
use crate::runtime::library::{self, Caller};
use crate::runtime::{self, Bits, Memory};
use crate::{Arg, Ty};
use sic_core::framework::{Ending, Host, Symbol, Violation};
use sic_core::symbol;

impl<'a, 'h> Machine<'a, 'h> {
    /// Runs an outside function, and gives its result if it has one.
    pub(super) fn serve(&mut self, symbol: Symbol, args: &'a [Arg]) -> Outcome<Option<i64>> {
        if self.globals.on_c_library && runtime::service(symbol.as_str()).is_none() {
            if self.host.varies_addresses {
                self.refuse_own_allocator()?;
            }
            self.untaken = args;
            return Ok(library::call(symbol.as_str(), self)?.map(|(_, value)| value));
        }
        let service = runtime::service(symbol.as_str()).ok_or_else(|| runtime::foreign(symbol))?;
        if !args.iter().map(|arg| &arg.ty).eq(service.params) {
            return Err(
                Violation::new(format!("the runtime's `{symbol}` takes other arguments")).into()
            );
        }
        let args = args.iter().map(|arg| self.need(arg.value, "an argument"));
        let args: Vec<i64> = args.collect::<Outcome<_>>()?;
        let value = (service.run)(&args, &mut self.memory, self.host)?;
        Ok(service.result.map(|_| value))
    }

    /// The real library allocates with the program's `malloc`, if it has one, and the model does
    /// not. The run that varies addresses looks for such excuses for a pass, and this is one.
    fn refuse_own_allocator(&self) -> Outcome {
        let is_exported = |&id: &usize| self.functions.get(id).is_some_and(|it| it.exported);
        match self.ids.get(&symbol!("malloc")).filter(|id| is_exported(id)) {
            Some(_) => Err(Ending::Unsupported("a library that calls its own `malloc`".into())),
            None => Ok(()),
        }
    }

    /// The machine as the library sees it, which can copy and fill memory.
    pub(super) fn as_caller(&mut self) -> &mut dyn Caller<'h> {
        self
    }

    /// The ending for an access that memory refused. Outside data has no bytes here, which is not
    /// the program's fault.
    #[cold]
    pub(super) fn bad_access(&self, address: u64, refusal: Violation) -> Ending {
        let mut unknown =
            self.globals.outside_data.iter().filter(|it| !library::has_datum(it.as_str()));
        match unknown.find(|&&symbol| self.memory.is_near(address, symbol)) {
            Some(symbol) => Ending::Unsupported(format!(
                "the data `{symbol}`, which is defined outside the program"
            )),
            None if address < 4096 => Violation::new("it uses a null pointer").into(),
            None => refusal.into(),
        }
    }
}

impl<'h> Caller<'h> for Machine<'_, 'h> {
    fn argument(&mut self, ty: Ty) -> Outcome<i64> {
        let Some((arg, rest)) = self.untaken.split_first() else {
            return Err(Violation::new("it gives the library too few arguments").into());
        };
        // The low half of an `I64` is where an `I32` would be, so programs get away with that.
        if arg.ty != ty && (arg.ty, ty) != (Ty::I64, Ty::I32) {
            return Err(
                Violation::new(format!("it gives the library an {} for an {ty}", arg.ty)).into()
            );
        }
        self.untaken = rest;
        Ok(ty.wrap(self.need(arg.value, "an argument of the library")?))
    }

    fn extended_argument(&mut self) -> Outcome<u64> {
        Ok(self.argument(Ty::I64)? as u64)
    }

    fn load(&mut self, address: u64, size: usize) -> Outcome<Bits> {
        self.memory.load_bits(address, size, 0).map_err(|wild| self.bad_access(address, wild))
    }

    fn store(&mut self, address: u64, size: usize, bits: Bits) -> Outcome {
        self.memory
            .store_bits(address, size, bits, 0)
            .map_err(|wild| self.bad_access(address, wild))
    }

    /// Such a result is an aggregate, so the call's last argument says where to put it.
    fn give_words(&mut self, [low, high]: [u64; 2]) -> Outcome {
        let address = Caller::argument(self, Ty::I64)? as u64;
        Caller::store(self, address, 8, Bits::known(low))?;
        Caller::store(self, address.wrapping_add(8), 8, Bits::known(high))
    }

    fn memory(&mut self) -> &mut Memory {
        &mut self.memory
    }

    fn host(&mut self) -> &mut Host<'h> {
        self.host
    }
}
