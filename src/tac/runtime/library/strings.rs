//! `string.h`.

use super::{Caller, Function, INT, Outcome, WORD};

/// A length that sets no limit.
const ALL: u64 = u64::MAX;

pub(super) const FUNCTIONS: &[Function] = &[
    ("memcpy", WORD, |caller| {
        let [dest, src, bytes] = caller.words()?;
        caller.copy_apart(dest, src, bytes).map(|()| dest as i64)
    }),
    ("memmove", WORD, |caller| {
        let [dest, src, bytes] = caller.words()?;
        caller.copy(dest, src, bytes).map(|()| dest as i64)
    }),
    ("memset", WORD, |caller| {
        let ([dest], byte, [bytes]) = (caller.words()?, caller.int()?, caller.words()?);
        caller.fill(dest, byte as u8, bytes).map(|()| dest as i64)
    }),
    ("memcmp", INT, |caller| caller.words().and_then(|all| compare(caller, all, false))),
    ("strncmp", INT, |caller| caller.words().and_then(|all| compare(caller, all, true))),
    ("strcmp", INT, |caller| caller.words().and_then(|[a, b]| compare(caller, [a, b, ALL], true))),
    ("strlen", WORD, |caller| Ok(caller.text_argument()?.len() as i64)),
    ("strcpy", WORD, |caller| {
        let ([dest], text) = (caller.words()?, caller.text_argument()?);
        caller.put_text(dest, &text).map(|()| dest as i64)
    }),
    ("stpcpy", WORD, |caller| {
        let ([dest], text) = (caller.words()?, caller.text_argument()?);
        caller.put_text(dest, &text).map(|()| dest as i64 + text.len() as i64)
    }),
    ("strncpy", WORD, |caller| {
        let [dest, src, room] = caller.words()?;
        let length = caller.text(src, room)?.len() as u64;
        caller.copy_apart(dest, src, length)?;
        caller.fill(dest.wrapping_add(length), 0, room - length).map(|()| dest as i64)
    }),
    ("strcat", WORD, |caller| {
        caller.words().and_then(|[dest, src]| append(caller, [dest, src, ALL]))
    }),
    ("strncat", WORD, |caller| caller.words().and_then(|all| append(caller, all))),
    ("memchr", WORD, |caller| {
        let ([start], wanted, [bytes]) = (caller.words()?, caller.int()?, caller.words()?);
        for offset in 0..bytes {
            if caller.byte(start, offset)? == wanted as u8 {
                return Ok((start + offset) as i64);
            }
        }
        Ok(0)
    }),
    ("strchr", WORD, |caller| {
        find_byte(caller, |text, byte| text.iter().position(|&it| it == byte))
    }),
    ("strrchr", WORD, |caller| {
        find_byte(caller, |text, byte| text.iter().rposition(|&it| it == byte))
    }),
    ("strstr", WORD, |caller| {
        let ([start], wanted) = (caller.words()?, caller.text_argument()?);
        let text = caller.text(start, ALL)?;
        Ok(pointer(start, (0..=text.len()).find(|&offset| text[offset..].starts_with(&wanted))))
    }),
    ("strspn", WORD, |caller| span(caller, true)),
    ("strcspn", WORD, |caller| span(caller, false)),
];

/// Gives the difference of the first bytes that differ, as glibc does.
fn compare(caller: &mut dyn Caller, [left, right, limit]: [u64; 3], ends_at_zero: bool) -> Outcome {
    for offset in 0..limit {
        let (left, right) = (caller.byte(left, offset)?, caller.byte(right, offset)?);
        if left != right || (ends_at_zero && left == 0) {
            return Ok(i64::from(left) - i64::from(right));
        }
    }
    Ok(0)
}

fn append(caller: &mut dyn Caller, [dest, src, limit]: [u64; 3]) -> Outcome {
    let (old, new) = (caller.text(dest, ALL)?, caller.text(src, limit)?);
    caller.put_text(dest + old.len() as u64, &new).map(|()| dest as i64)
}

/// The zero at the end can be found too.
fn find_byte(caller: &mut dyn Caller, find: fn(&[u8], u8) -> Option<usize>) -> Outcome {
    let ([start], wanted) = (caller.words()?, caller.int()?);
    let text = [caller.text(start, ALL)?, vec![0]].concat();
    Ok(pointer(start, find(&text, wanted as u8)))
}

fn pointer(start: u64, offset: Option<usize>) -> i64 {
    offset.map_or(0, |offset| start as i64 + offset as i64)
}

fn span(caller: &mut dyn Caller, is_inside: bool) -> Outcome {
    let (text, set) = (caller.text_argument()?, caller.text_argument()?);
    Ok(text.iter().take_while(|byte| set.contains(byte) == is_inside).count() as i64)
}
