//! The ways for a program to end, and `errno`.

use super::{Caller, Function, Outcome, VOID, WORD};
use crate::runtime::Kind;
use sic_core::framework::Ending;
use sic_core::symbol;

pub(super) const FUNCTIONS: &[Function] = &[
    ("exit", VOID, |caller| Err(Ending::Exit(caller.int()? as u8))),
    ("abort", VOID, |_| Err(Ending::Aborted)),
    ("__assert_fail", VOID, |caller| {
        let (test, file) = (caller.text_argument()?, caller.text_argument()?);
        let (line, function) = (caller.int()?, caller.text_argument()?);
        let [test, file, function] =
            [&test, &file, &function].map(|text| String::from_utf8_lossy(text));
        let message = format!("{file}:{line}: {function}: Assertion `{test}' failed.\n");
        caller.host().write_error(message.as_bytes());
        Err(Ending::Aborted)
    }),
    ("__errno_location", WORD, |caller| Ok(errno(caller)? as i64)),
];

/// The address of `errno`.
pub(super) fn errno(caller: &mut dyn Caller) -> Outcome<u64> {
    caller.memory().named_object(symbol!("the value of errno"), Kind::Lasting, || vec![0; 4])
}
