//! An executable's `.eh_frame_hdr`, in which an unwinder looks up the entry for an address.
//!
//! The format is that of the Linux Standard Base 5.0, section 10.6.2.

pub const ALIGNMENT: u64 = 4;

/// The version, and the forms of the address of `.eh_frame`, of the count, and of the pairs.
const HEADER: [u8; 4] = [1, 0x1b, 0x03, 0x3b];

/// The size of the index of these tables.
pub fn size(tables: &[u8]) -> u64 {
    12 + 8 * entries(tables).len() as u64
}

/// The index of tables that have no relocations left, and start `distance` bytes from it.
pub fn bytes(tables: &[u8], distance: i32) -> Vec<u8> {
    let mut pairs: Vec<[i32; 2]> = Vec::new();
    for (offset, to_function) in entries(tables) {
        let entry = distance.wrapping_add(offset as i32);
        pairs.push([entry.wrapping_add(8).wrapping_add(to_function), entry]);
    }
    pairs.sort_unstable();
    let numbers = [[distance - 4, pairs.len() as i32]].into_iter().chain(pairs).flatten();
    HEADER.into_iter().chain(numbers.flat_map(i32::to_le_bytes)).collect()
}

/// The offset of each function's FDE, and the distance to that function from its third word.
fn entries(tables: &[u8]) -> Vec<(usize, i32)> {
    let word = |at: usize| Some(u32::from_le_bytes(*tables.get(at..)?.first_chunk()?));
    let (mut entries, mut offset) = (Vec::new(), 0);
    while let Some(length) = word(offset) {
        // A CIE has 0 for its second word.
        if let (8.., Some(1..), Some(distance)) = (length, word(offset + 4), word(offset + 8)) {
            entries.push((offset, distance as i32));
        }
        offset += 4 + length as usize;
    }
    entries
}
