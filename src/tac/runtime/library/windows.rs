//! Where MinGW's library differs: in the width of `long`, and in what its headers' macros call.

use super::mathematics::{absolute, convert, decimal};
use super::{FUNCTIONS, Function, INT, VOID, WORD, process, streams};
use crate::Ty;
use sic_core::framework::{Ending, Violation};

const OWN: &[Function] = &[
    ("labs", INT, |caller| absolute(caller, Ty::I32)),
    ("atol", INT, decimal),
    ("strtol", INT, |caller| convert(caller, true, 32)),
    ("strtoul", INT, |caller| convert(caller, false, 32)),
    ("_errno", WORD, |caller| Ok(process::errno(caller)? as i64)),
    ("__acrt_iob_func", WORD, |caller| {
        let name = ["stdin", "stdout", "stderr"].get(caller.int()? as usize);
        let stream = name.and_then(|name| streams::datum(name));
        Ok(stream.ok_or_else(|| Violation::new("it asks for what is no standard stream"))? as i64)
    }),
    ("_assert", VOID, |caller| {
        let (test, file, line) = (caller.text_argument()?, caller.text_argument()?, caller.int()?);
        let [test, file] = [&test, &file].map(|text| String::from_utf8_lossy(text));
        let message = format!("Assertion failed: {test}, file {file}, line {line}\n");
        caller.host().write_error(message.as_bytes());
        Err(Ending::Aborted)
    }),
];

/// MinGW has functions of its own behind `printf` and its kin, which follow the standard.
pub(super) fn function(symbol: &str) -> Option<&'static Function> {
    let standard = symbol.strip_prefix("__mingw_").unwrap_or(symbol);
    OWN.iter().find(|function| function.0 == symbol).or_else(|| FUNCTIONS.get(standard))
}
