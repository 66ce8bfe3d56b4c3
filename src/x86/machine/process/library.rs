//! The C library of a process.
//!
//! Each function that the executable imports gets an address outside the code. When control arrives
//! there, the function runs in Rust. Most are those of the interpreters' [model](library). The
//! others are in [`functions`] and [`text`].

mod functions;
mod random;
mod text;

use rustc_hash::FxHashMap;
use sic_core::framework::{Ending, Host, Limits, Replay, Sources, Symbol, Target};
use sic_tac::Ty;
use sic_tac::runtime::{Bits, Memory, library};

use self::random::Random;
use super::allocator::Allocator;
use super::{AddressSpace, Exit, Import, Outcome, PAGE_BYTES, Process, Signal};
use crate::Reg::{Rax, Rdi, Rdx, Rsi, Rsp};
use crate::Size::{self, Qword};
use crate::machine::processor::State;
use crate::machine::value::mask;
use crate::{Abi, Area, Place, Placer};

/// The address of the first function. The others follow, one byte apart.
const FUNCTIONS: u64 = 0x5500_0000_0000;

/// What a function of the program returns to, if the library has called it.
const RETURN_ADDRESS: u64 = FUNCTIONS - 1;

/// How deep such calls may nest, as each takes some of the host's own stack.
const MOST_CALLBACKS: usize = 10_000;

const VARIABLES: [&str; 3] = ["stdin", "stdout", "stderr"];

/// The work of a function. It gets the first five integer arguments, and gives its result.
type Function = fn(&mut Process, [u64; 5]) -> Outcome<u64>;

/// The library's own state.
#[derive(Default)]
pub(super) struct Library {
    /// The name of each imported function, and its work if the model does not do that.
    imports: Vec<(&'static str, Option<Function>)>,
    allocator: Allocator,
    /// The functions for `exit` to call, each with its argument.
    exit_handlers: Vec<[u64; 2]>,
    /// The address of the list of environment variables.
    environment: u64,
    random: Random,
    /// Where `strtok` goes on.
    next_token: u64,
    /// What each function that leads to a table of <ctype.h> gives.
    tables: FxHashMap<&'static str, u64>,
    /// When `clock` was first called.
    started: Option<std::time::Instant>,
    callbacks: usize,
}

/// Whether the machine has this function or variable of the C library.
pub fn has_symbol(name: &str) -> bool {
    let name = standard_name(name);
    VARIABLES.contains(&name)
        || functions::named(name).is_some()
        || library::has_function(name, Target::X86_64_LINUX)
}

/// glibc's headers rename the functions whose details have changed from one standard to the next.
fn standard_name(name: &str) -> &str {
    ["__isoc99_", "__isoc23_"].into_iter().find_map(|it| name.strip_prefix(it)).unwrap_or(name)
}

/// What the variable `stdin`, `stdout` or `stderr` holds.
fn stream(name: &str) -> u64 {
    library::datum(name).expect("the model has the standard streams")
}

impl Library {
    /// Gives each import an address, as the dynamic linker would.
    pub fn link(imports: &[Import], memory: &mut AddressSpace) -> Outcome<Library> {
        let mut library = Library::default();
        // A `FILE` of zeros has nothing in its buffer, which is all that the runtime asks of one.
        // The variables lie in the page above those.
        memory.map(stream("stdin"), 2 * PAGE_BYTES);
        let variable = |position: usize| stream("stdin") + PAGE_BYTES + 8 * position as u64;
        for (position, name) in VARIABLES.into_iter().enumerate() {
            memory.store_number(variable(position), Qword, stream(name))?;
        }
        for &Import { address, name, addend } in imports {
            let target = VARIABLES.iter().position(|&it| it == name).map(variable);
            let target = target.unwrap_or_else(|| library.import(standard_name(name)));
            memory.store_number(address, Qword, target.wrapping_add_signed(addend))?;
        }
        Ok(library)
    }

    fn import(&mut self, name: &str) -> u64 {
        let position = self.imports.iter().position(|it| it.0 == name).unwrap_or_else(|| {
            self.imports.push((Symbol::new(name).as_str(), functions::named(name)));
            self.imports.len() - 1
        });
        FUNCTIONS + position as u64
    }
}

impl Process<'_, '_> {
    /// Runs the function that control has reached, and returns from it.
    pub(super) fn call_library(&mut self) -> Outcome {
        let state = &mut self.processor.state;
        let position = state.rip.wrapping_sub(FUNCTIONS) as usize;
        match self.library.imports.get(position) {
            None => return Err(Exit::Signal(Signal::BadAccess)),
            Some(&(_, Some(function))) => {
                let arguments = Abi::SystemV.convention().arguments;
                let arguments = std::array::from_fn(|position| state.get(arguments[position]));
                let result = function(self, arguments)?;
                self.processor.state.set(Rax, result);
            }
            Some(&(name, None)) => self.call_model(name)?,
        }
        self.processor.instructions += 1;
        self.processor.state.rip = self.processor.state.pop()?;
        self.console.flush_if_due()
    }

    fn call_model(&mut self, name: &str) -> Outcome {
        let state = &mut self.processor.state;
        let (sources, mut input) = (Sources::default(), Replay::new(std::io::empty()));
        let (limits, mut errors) = (Limits { steps: u64::MAX, ..Limits::default() }, Vec::new());
        let mut host = Host::new(limits, &sources, &mut input, &mut self.console.pending);
        host.errors = Some(&mut errors);
        let mut caller = Caller { arguments: Arguments::new(), state, host };
        let result = library::call(name, &mut caller);
        if !errors.is_empty() {
            self.console.write(2, &errors)?;
        }
        match result {
            Ok(None) => {}
            Ok(Some((ty, bits))) => {
                let size = Size::from(ty);
                let reg = Abi::SystemV.convention().result(size.class());
                self.processor.state.set(reg, bits as u64 & mask(size));
            }
            Err(Ending::Aborted) => return Err(Exit::Signal(Signal::Abort)),
            Err(Ending::Exit(_)) => return Err(Exit::Signal(Signal::BadAccess)),
            Err(ending) => {
                self.console.flush()?;
                return Err(Exit::Unsupported(match ending {
                    _ if !has_symbol(name) => format!("the C library's `{name}`"),
                    Ending::Unsupported(what) => what,
                    ending => format!("this call of `{name}`, which {ending}"),
                }));
            }
        }
        Ok(())
    }

    /// Calls a function of the program from one of the library.
    fn call_back(&mut self, function: u64, arguments: &[u64]) -> Outcome<u64> {
        if self.library.callbacks == MOST_CALLBACKS {
            return Err(Exit::Signal(Signal::BadAccess));
        }
        let state = &mut self.processor.state;
        let rsp = state.get(Rsp);
        [Rdi, Rsi, Rdx].into_iter().zip(arguments).for_each(|(reg, &word)| state.set(reg, word));
        state.set(Rsp, rsp / 16 * 16);
        state.push(RETURN_ADDRESS)?;
        state.rip = function;
        self.library.callbacks += 1;
        self.run_until(RETURN_ADDRESS)?;
        self.library.callbacks -= 1;
        self.processor.state.set(Rsp, rsp);
        Ok(self.processor.state.get(Rax))
    }
}

/// The arguments of the function that is starting, one after another.
pub(super) struct Arguments(Placer);

impl Arguments {
    pub fn new() -> Arguments {
        Arguments(Abi::SystemV.convention().placer(None))
    }

    pub fn next(&mut self, state: &mut State, size: Size) -> Outcome<u64> {
        Ok(match self.0.place(size, None).place(Area::Incoming) {
            Place::Reg(reg) => state.get(reg),
            Place::Slot(slot) => state
                .memory
                .load_number(state.get(Rsp).wrapping_add(8 + u64::from(slot.offset)), size)?,
            Place::Var(_) => unreachable!("no argument is passed in a virtual register"),
        })
    }
}

struct Caller<'s, 'h> {
    arguments: Arguments,
    state: &'s mut State,
    host: Host<'h>,
}

/// How a bad address is passed through the model. `exit` is not left to that, so nothing else in it
/// ends this way.
fn bad_address<T>(_: T) -> Ending {
    Ending::Exit(0)
}

fn size(bytes: usize) -> Size {
    Size::new(bytes as i64).expect("the library moves 1, 2, 4 or 8 bytes")
}

impl<'h> library::Caller<'h> for Caller<'_, 'h> {
    fn argument(&mut self, ty: Ty) -> Result<i64, Ending> {
        Ok(ty.wrap(self.arguments.next(self.state, ty.into()).map_err(bad_address)? as i64))
    }

    fn extended_argument(&mut self) -> Result<u64, Ending> {
        let offset = self.arguments.0.place_extended().expect("System V puts it on the stack");
        Ok(self.state.get(Rsp).wrapping_add(8 + u64::from(offset)))
    }

    fn load(&mut self, address: u64, bytes: usize) -> Result<Bits, Ending> {
        self.state.memory.load_number(address, size(bytes)).map(Bits::known).map_err(bad_address)
    }

    fn store(&mut self, address: u64, bytes: usize, bits: Bits) -> Result<(), Ending> {
        self.state.memory.store_number(address, size(bytes), bits.value).map_err(bad_address)
    }

    fn give_words(&mut self, [low, high]: [u64; 2]) -> Result<(), Ending> {
        self.state.set(Rax, low);
        self.state.set(Rdx, high);
        Ok(())
    }

    fn memory(&mut self) -> &mut Memory {
        &mut self.state.memory.library
    }

    fn host(&mut self) -> &mut Host<'h> {
        &mut self.host
    }
}
