//! Numbers on standard input.

use sic_core::framework::Host;

/// What `read_int` does: it skips white space, and reads an optional sign and then digits.
///
/// The first other byte stays unread. With no digits the result is 0, and with too many it wraps.
pub fn read_int(host: &mut Host) -> i32 {
    while read_if(host, |byte| matches!(byte, b' ' | b'\t'..=b'\r')).is_some() {}
    let sign = read_if(host, |byte| matches!(byte, b'+' | b'-'));
    let mut value = 0i32;
    while let Some(digit) = read_if(host, |byte| byte.is_ascii_digit()) {
        value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
    }
    if sign == Some(b'-') { value.wrapping_neg() } else { value }
}

fn read_if(host: &mut Host, wanted: fn(u8) -> bool) -> Option<u8> {
    host.peek_byte().filter(|&byte| wanted(byte)).and_then(|_| host.read_byte())
}
