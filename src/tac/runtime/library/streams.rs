//! `stdio.h`, on the three standard streams.

use super::format::{Arguments, format};
use super::{Caller, Function, INT, Outcome, WORD};
use sic_core::framework::Violation;

/// What the three `FILE *` hold. Nothing lies there.
const STDIN: u64 = 0x5400_0000_0000;
const STDOUT: u64 = STDIN + 0x100;
const STDERR: u64 = STDIN + 0x200;
const EOF: i64 = -1;

/// What the library's variable `symbol` holds.
pub fn datum(symbol: &str) -> Option<u64> {
    match symbol {
        "stdin" => Some(STDIN),
        "stdout" => Some(STDOUT),
        "stderr" => Some(STDERR),
        _ => None,
    }
}

pub(super) const FUNCTIONS: &[Function] = &[
    ("printf", INT, |caller| print(caller, STDOUT, Arguments::Given)),
    ("vprintf", INT, |caller| print(caller, STDOUT, Arguments::Listed)),
    ("fprintf", INT, |caller| caller.words().and_then(|[to]| print(caller, to, Arguments::Given))),
    ("vfprintf", INT, |caller| {
        caller.words().and_then(|[to]| print(caller, to, Arguments::Listed))
    }),
    ("sprintf", INT, |caller| print_into(caller, false, Arguments::Given)),
    ("vsprintf", INT, |caller| print_into(caller, false, Arguments::Listed)),
    ("snprintf", INT, |caller| print_into(caller, true, Arguments::Given)),
    ("vsnprintf", INT, |caller| print_into(caller, true, Arguments::Listed)),
    ("puts", INT, |caller| {
        let line = [caller.text_argument()?, vec![b'\n']].concat();
        write(caller, STDOUT, &line)
    }),
    ("fputs", INT, |caller| {
        let (text, [stream]) = (caller.text_argument()?, caller.words()?);
        write(caller, stream, &text).map(|_| 1)
    }),
    ("putchar", INT, |caller| {
        let byte = caller.int()? as u8;
        write(caller, STDOUT, &[byte]).map(|_| byte.into())
    }),
    ("putc", INT, put),
    ("fputc", INT, put),
    ("fwrite", WORD, |caller| {
        let [start, size, count, stream] = caller.words()?;
        let bytes = (0..size.saturating_mul(count)).map(|offset| caller.byte(start, offset));
        let bytes: Vec<u8> = bytes.collect::<Outcome<_>>()?;
        write(caller, stream, &bytes).map(|_| if size == 0 { 0 } else { count as i64 })
    }),
    ("fflush", INT, |caller| caller.words::<1>().map(|_| 0)),
    ("getchar", INT, |caller| read(caller, STDIN)),
    ("getc", INT, |caller| caller.words().and_then(|[stream]| read(caller, stream))),
    ("fgetc", INT, |caller| caller.words().and_then(|[stream]| read(caller, stream))),
    ("fgets", WORD, read_line),
];

/// Gives the number of bytes.
fn write(caller: &mut dyn Caller, stream: u64, bytes: &[u8]) -> Outcome {
    match stream {
        STDOUT => caller.host().write(bytes)?,
        STDERR => caller.host().write_error(bytes),
        _ => return Err(Violation::new("it writes to what is no stream for output").into()),
    }
    Ok(bytes.len() as i64)
}

fn put(caller: &mut dyn Caller) -> Outcome {
    let (byte, [stream]) = (caller.int()? as u8, caller.words()?);
    write(caller, stream, &[byte]).map(|_| byte.into())
}

fn print(caller: &mut dyn Caller, stream: u64, arguments: Arguments) -> Outcome {
    let text = format(caller, arguments)?;
    write(caller, stream, &text)
}

fn print_into(caller: &mut dyn Caller, is_bounded: bool, arguments: Arguments) -> Outcome {
    let [buffer] = caller.words()?;
    let [room] = if is_bounded { caller.words()? } else { [u64::MAX] };
    let text = format(caller, arguments)?;
    if room > 0 {
        caller.put_text(buffer, &text[..text.len().min(room as usize - 1)])?;
    }
    Ok(text.len() as i64)
}

fn read(caller: &mut dyn Caller, stream: u64) -> Outcome {
    if stream != STDIN {
        return Err(Violation::new("it reads from what is no stream for input").into());
    }
    Ok(caller.host().read_byte().map_or(EOF, i64::from))
}

fn read_line(caller: &mut dyn Caller) -> Outcome {
    let ([buffer], room, [stream]) = (caller.words()?, caller.int()?, caller.words()?);
    let mut line = Vec::new();
    while (line.len() as i64) < room - 1 && line.last() != Some(&b'\n') {
        match read(caller, stream)? {
            EOF => break,
            byte => line.push(byte as u8),
        }
    }
    if line.is_empty() && room != 1 {
        return Ok(0);
    }
    caller.put_text(buffer, &line).map(|()| buffer as i64)
}
