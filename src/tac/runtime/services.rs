//! What each function of the runtime does.

use super::{Memory, read_int};
use crate::Attribute::{self, Allocator, Leaf, PreservesClasses};
use crate::Ty::{self, I32, I64};
use sic_core::framework::{Ending, Host};

type Run = fn(&[i64], &mut Memory, &mut Host) -> Result<i64, Ending>;

/// A function of the runtime.
#[derive(Debug)]
pub struct Service {
    /// Its symbol.
    pub symbol: &'static str,
    /// The types of its parameters.
    pub params: &'static [Ty],
    /// The type of its result.
    pub result: Option<Ty>,
    /// What the optimiser may assume of a call.
    pub attributes: &'static [Attribute],
    /// Does its work on [wrapped](Ty::wrap) arguments. With no result type, the value is ignored.
    pub run: Run,
}

/// No service calls the program, and none writes to its fields, elements or globals.
const OF_EVERY_SERVICE: &[Attribute] = &[Leaf, PreservesClasses];

const fn allocator(symbol: &'static str) -> Service {
    let attributes = &[Allocator, Leaf, PreservesClasses];
    Service { symbol, params: &[I64], result: Some(I64), attributes, run: allocate }
}

const fn function(symbol: &'static str, params: &'static [Ty], result: Ty, run: Run) -> Service {
    Service { symbol, params, result: Some(result), attributes: OF_EVERY_SERVICE, run }
}

const fn procedure(symbol: &'static str, params: &'static [Ty], run: Run) -> Service {
    Service { symbol, params, result: None, attributes: OF_EVERY_SERVICE, run }
}

/// Every function that compiled code may call.
pub const SERVICES: &[Service] = &[
    allocator("sic_alloc"),
    allocator("sic_alloc_plain"),
    procedure("sic_out_int", &[I32], out_number),
    procedure("sic_out_long", &[I64], out_number),
    procedure("sic_out_str", &[I64], |args, memory, host| {
        print(host, &[memory.string(args[0] as u64)?, b"\n"].concat())
    }),
    procedure("sic_print_long", &[I64], |args, _, host| {
        print(host, args[0].to_string().as_bytes())
    }),
    procedure("sic_print_str", &[I64], |args, memory, host| {
        print(host, memory.string(args[0] as u64)?)
    }),
    function("sic_long_to_str", &[I64], I64, |args, memory, _| {
        Ok(memory.new_string(args[0].to_string().as_bytes())? as i64)
    }),
    function("sic_bytes_to_str", &[I64], I64, join),
    function("sic_str_concat", &[I64, I64], I64, join),
    function("sic_str_equal", &[I64, I64], I32, |args, memory, _| {
        Ok((memory.string(args[0] as u64)? == memory.string(args[1] as u64)?).into())
    }),
    function("sic_read_int", &[], I32, |_, _, host| Ok(read_int(host).into())),
    function("sic_read_byte", &[], I32, |_, _, host| Ok(host.read_byte().map_or(-1, i64::from))),
    procedure("sic_exit", &[I32], |args, _, _| Err(Ending::Exit(args[0] as u8))),
    procedure("sic_fail", &[I64], |args, memory, _| {
        let message = memory.text(args[0] as u64)?;
        Err(Ending::RuntimeError(String::from_utf8_lossy(message).into_owned()))
    }),
];

fn allocate(args: &[i64], memory: &mut Memory, _: &mut Host) -> Result<i64, Ending> {
    Ok(memory.allocate(args[0] as u64)? as i64)
}

fn out_number(args: &[i64], _: &mut Memory, host: &mut Host) -> Result<i64, Ending> {
    print(host, format!("{}\n", args[0]).as_bytes())
}

fn print(host: &mut Host, bytes: &[u8]) -> Result<i64, Ending> {
    host.write(bytes).map(|()| 0)
}

/// Makes one new string of the bytes of all the arguments.
fn join(args: &[i64], memory: &mut Memory, _: &mut Host) -> Result<i64, Ending> {
    let mut bytes = Vec::new();
    for &address in args {
        bytes.extend_from_slice(memory.string(address as u64)?);
    }
    Ok(memory.new_string(&bytes)? as i64)
}
