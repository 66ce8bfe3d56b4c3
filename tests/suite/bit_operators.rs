//! Work on bits and on numbers of two words, which x86 has single instructions for.

use crate::support::Folder;

const PROGRAM: &str = r#"
    typedef unsigned long word;
    typedef unsigned __int128 wide;
    #define APART __attribute__((noipa))
    APART word swapped(word x) { return __builtin_bswap64(x) + __builtin_bswap32(x) + __builtin_bswap16(x); }
    APART int leading(word x) { return __builtin_clzl(x) * 100 + __builtin_clz(x); }
    APART int trailing(word x) { return __builtin_ctzl(x << 32) * 100 + __builtin_ctz(x); }
    APART unsigned rotated(unsigned x, int n) { x = x << 5 | x >> 27; return x >> (n & 31) | x << (-n & 31); }
    APART int has(word set, int n) { return set >> n & 1 ? 7 : 3; }
    APART int lacks(unsigned set, int n) { return (set & 1u << n) == 0; }
    APART wide multiply_add(wide sum, word a, word b) { return sum + (wide)a * b; }
    APART wide difference(wide a, wide b) { return a - b; }
    APART long signed_high(long a, long b) { __int128 p = (__int128)a * b; return (p >> 64) + (long)p; }
    int main(void) {
        if (swapped(0x0102030405060708) != 0x0807060504030201 + 0x08070605 + 0x0807) return 1;
        if (leading(0x100000010) != 3127 || leading(-1) != 0) return 2;
        if (trailing(0x50) != 3604 || trailing(1u << 31) != 6331) return 3;
        if (rotated(0x80000001, 0) != 0x30 || rotated(0x80000001, 5) != 0x80000001) return 4;
        if (has(1ul << 40, 40) != 7 || has(1ul << 40, 8) != 3) return 5;
        if (lacks(1u << 31, 31) || !lacks(~4u, 2)) return 6;
        if (multiply_add(-1ul, -1, -1) != (wide)-1ul << 64 || multiply_add(1, 2, 3) != 7) return 7;
        if (difference((wide)1 << 64, 1) != -1ul || difference(5, 5) != 0) return 8;
        return signed_high(-3, 5) == -16 ? 0 : 9;
    }"#;

#[test]
fn they_give_the_same_at_every_stage_and_by_each_route() {
    let folder = Folder::with("a.c", PROGRAM);
    for options in ["--check", "--pipeline naive.ron", "--pipeline direct.ron", "--simulate"] {
        let run = folder.sic_line(&format!("run a.c {options}"));
        assert_eq!(run.status, Some(0), "{options}: {run:?}");
    }
}

#[test]
fn each_is_one_instruction() {
    let folder = Folder::with("a.c", PROGRAM);
    let assembly = folder.sic_line("a.c --dump-after size-jumps").ok();
    let count = |name| assembly.split_whitespace().filter(|&word| word == name).count();
    let names = ["bswap", "bsr", "tzcnt", "rol", "bt", "mul", "adc", "sbb", "setb"];
    assert_eq!(names.map(count), [3, 2, 2, 2, 2, 1, 1, 1, 0], "{assembly}");
}

#[test]
fn check_finds_a_search_for_a_bit_in_zero() {
    let folder = Folder::with("a.c", "unsigned x; int main(void) { return __builtin_ctz(x); }");
    let run = folder.sic_line("run a.c --check --pipeline naive.ron");
    assert!(run.stderr.contains("has no bit set"), "{run:?}");
}
