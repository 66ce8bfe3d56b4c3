//! The services of the runtime: what each is for, and what it does in an interpreter.
//!
//! The doc comments here are what `explain runtime` prints. The native code is in `runtime/`.

use super::{HEADER_BYTES, Memory, Run, read_int};
use crate::Attribute::{self, Allocator, Leaf, PreservesClasses};
use crate::Ty;
use sic_core::framework::{Ending, Host};

type Meaning = fn(&[i64], &mut Memory, &mut Host) -> Result<i64, Ending>;

/// A function of the runtime.
#[derive(Debug)]
pub struct Service {
    /// Its symbol.
    pub symbol: &'static str,
    /// What it does.
    pub about: &'static str,
    /// The types of its parameters.
    pub params: &'static [Ty],
    /// The name of each parameter, and what it stands for.
    pub roles: &'static [(&'static str, Role)],
    /// The type of its result.
    pub result: Option<Ty>,
    /// What the optimiser may assume of a call.
    pub attributes: &'static [Attribute],
    /// Does its work on [wrapped](Ty::wrap) arguments. With no result type, the value is ignored.
    pub run: Meaning,
}

/// What a parameter of a [`Service`] stands for. That says which memory the service reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A number of 32 bits.
    I32,
    /// A number of 64 bits.
    I64,
    /// The address of a string, which starts with its length.
    Str,
    /// The address of as many bytes as the next parameter says.
    Bytes,
    /// The address of bytes that end with a zero, as a string of C does.
    CStr,
}

impl Role {
    const fn ty(self) -> Ty {
        if matches!(self, Role::I32) { Ty::I32 } else { Ty::I64 }
    }
}

/// Declares each service as `symbol(parameter: Role, ..) -> Ty, [attributes] = meaning;`.
macro_rules! services {
    (@result) => { None };
    (@result $ty:ident) => { Some(Ty::$ty) };
    ($(
        $(#[doc = $about:literal])+
        $symbol:ident($($param:ident: $role:ident),*) $(-> $result:ident)? $(, [$attribute:ident])?
            = $run:expr;
    )*) => {
        /// Every function that compiled code may call.
        pub const SERVICES: &[Service] = &[$(Service {
            symbol: stringify!($symbol),
            about: concat!($($about, "\n"),+),
            params: &[$(Role::$role.ty()),*],
            roles: &[$((stringify!($param), Role::$role)),*],
            result: services!(@result $($result)?),
            // No service calls the program, and none writes to its fields, elements or globals.
            attributes: &[$($attribute,)? Leaf, PreservesClasses],
            run: $run,
        }),*];
    };
}

services! {
    /// Returns the address of `size` new zero bytes, aligned to 8. The collector frees them once no
    /// address within them is left, and keeps alive every object whose address they hold.
    sic_alloc(size: I64) -> I64, [Allocator] = allocate;

    /// The same for memory that holds no addresses, which the collector need not search.
    sic_alloc_plain(size: I64) -> I64, [Allocator] = allocate;

    /// Allocates the small object that `tag` describes, and refills the `run` that had no room for
    /// it. Only the code of `inline-allocations` calls it.
    sic_alloc_refill(tag: I64, run: I64) -> I64 = |args, memory, host| {
        allocate(&[Run::bytes_of_object(args[0])], memory, host)
    };

    /// Lets the stack grow to `size` bytes, as far as its hard limit and a quarter of the memory
    /// allow. It does nothing on Windows, or in an interpreter.
    sic_reserve_stack(size: I64) = |_, _, _| Ok(0);

    /// Prints the low 8 bits of `byte`.
    sic_print_byte(byte: I32) = |args, _, host| print(host, &[args[0] as u8]);

    /// Prints the `count` bytes at `address`.
    sic_print_bytes(address: Bytes, count: I64) = |args, memory, host| {
        print(host, range(args, memory)?)
    };

    /// Prints a string.
    sic_print_str(string: Str) = |args, memory, host| print(host, memory.string(args[0] as u64)?);

    /// Prints a signed number in decimal.
    sic_print_long(number: I64) = |args, _, host| print(host, args[0].to_string().as_bytes());

    /// Prints a signed number in decimal, and a newline.
    sic_out_int(number: I32) = out_number;

    /// The same for 64 bits.
    sic_out_long(number: I64) = out_number;

    /// Prints a string, and a newline.
    sic_out_str(string: Str) = |args, memory, host| {
        print(host, &[memory.string(args[0] as u64)?, b"\n"].concat())
    };

    /// Writes the `count` bytes at `address` to standard error, after all that was printed so far.
    /// A failure to write them is ignored, and `--check` does not compare them.
    sic_print_error(address: Bytes, count: I64) = |args, memory, host| {
        host.write_error(range(args, memory)?);
        Ok(0)
    };

    /// The same for a string.
    sic_print_error_str(string: Str) = |args, memory, host| {
        host.write_error(memory.string(args[0] as u64)?);
        Ok(0)
    };

    /// Returns a new array of the program's arguments, without its name. Each is a string.
    sic_arguments() -> I64 = arguments;

    /// Returns a new array with the bytes of a file, which is laid out as a string is. It returns 0
    /// if the file cannot be read, or has more than 256 MiB.
    sic_read_file(path: Str) -> I64 = |args, memory, host| {
        let bytes = host.read_file(memory.string(args[0] as u64)?);
        Ok(bytes.map_or(Ok(0), |bytes| memory.new_string(bytes))? as i64)
    };

    /// Returns the next byte of standard input, or -1 at its end.
    sic_read_byte() -> I32 = |_, _, host| Ok(host.read_byte().map_or(-1, i64::from));

    /// Skips white space, then reads an optional sign and any digits. With no digits it returns 0,
    /// and a number that is too large wraps.
    sic_read_int() -> I32 = |_, _, host| Ok(read_int(host).into());

    /// Returns a new string that holds a signed number in decimal.
    sic_long_to_str(number: I64) -> I64 = |args, memory, _| {
        Ok(memory.new_string(args[0].to_string().as_bytes())? as i64)
    };

    /// Returns a new string with the bytes of `array`, which is laid out as a string is.
    sic_bytes_to_str(array: Str) -> I64 = join;

    /// Returns a new string with the bytes of `first`, and then those of `second`.
    sic_str_concat(first: Str, second: Str) -> I64 = join;

    /// Returns 1 if two strings have the same bytes, and otherwise 0.
    sic_str_equal(first: Str, second: Str) -> I32 = |args, memory, _| {
        Ok((memory.string(args[0] as u64)? == memory.string(args[1] as u64)?).into())
    };

    /// Ends the program, with the low 8 bits of `status` for its exit status.
    sic_exit(status: I32) = |args, _, _| Err(Ending::Exit(args[0] as u8));

    /// Ends the program with a runtime error. Its message is the bytes from `address` up to a zero.
    sic_fail(address: CStr) = |args, memory, _| fail(memory.text(args[0] as u64)?);

    /// Ends the program with a runtime error. Its message is the `count` bytes at `address`.
    sic_fail_bytes(address: Bytes, count: I64) = |args, memory, _| fail(range(args, memory)?);
}

fn allocate(args: &[i64], memory: &mut Memory, _: &mut Host) -> Result<i64, Ending> {
    Ok(memory.allocate(args[0] as u64)? as i64)
}

fn arguments(_: &[i64], memory: &mut Memory, host: &mut Host) -> Result<i64, Ending> {
    let arguments = host.arguments();
    let array = memory.allocate(HEADER_BYTES + 8 * arguments.len() as u64)?;
    memory.store(array, 4, arguments.len() as u64)?;
    for (argument, element) in arguments.iter().zip((array + HEADER_BYTES..).step_by(8)) {
        let string = memory.new_string(argument)?;
        memory.store(element, 8, string)?;
    }
    Ok(array as i64)
}

fn out_number(args: &[i64], _: &mut Memory, host: &mut Host) -> Result<i64, Ending> {
    print(host, format!("{}\n", args[0]).as_bytes())
}

fn print(host: &mut Host, bytes: &[u8]) -> Result<i64, Ending> {
    host.write(bytes).map(|()| 0)
}

fn fail(message: &[u8]) -> Result<i64, Ending> {
    Err(Ending::RuntimeError(String::from_utf8_lossy(message).into_owned()))
}

/// The bytes that an address and a count stand for.
fn range<'a>(args: &[i64], memory: &'a Memory) -> Result<&'a [u8], Ending> {
    Ok(memory.written_bytes(args[0] as u64, args[1] as usize)?)
}

/// Makes one new string of the bytes of all the arguments.
fn join(args: &[i64], memory: &mut Memory, _: &mut Host) -> Result<i64, Ending> {
    let mut bytes = Vec::new();
    for &address in args {
        bytes.extend_from_slice(memory.string(address as u64)?);
    }
    Ok(memory.new_string(&bytes)? as i64)
}
