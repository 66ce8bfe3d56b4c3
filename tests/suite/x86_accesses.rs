//! Load combining and store merging. Each function runs under `--check`, so the pass must also keep
//! what it computes.

use sic::testing::filetest;

/// The loads and stores that the pass makes in `body`, which may use the address `p` and the number `x`.
fn wide_accesses(body: &str) -> Vec<String> {
    let offsets: String = (1..8).map(|n| format!("p{n} = p + {n}\n")).collect();
    let text = format!(
        "data bytes = i64 -9114578090645354616
        fn f(p: i64, x: i32): i32 {{\n{offsets}{body}\n}}
        export fn si_main(): i32 {{
            p = &bytes
            result = call f(p, -2023406815)
            call sic_out_int(result)
            low = load i32 [p]
            call sic_out_int(low)
            q = p + 4
            high = load i32 [q]
            call sic_out_int(high)
            return 0
        }}"
    );
    let output = filetest("combine-accesses", &text);
    let function = output.split("\n\n").find(|part| part.starts_with("fn f(")).unwrap();
    let words: Vec<_> = function.split_whitespace().collect();
    let is_wide =
        |pair: &&[&str]| matches!(pair, ["load" | "store", "u16" | "i16" | "i32" | "i64"]);
    words.windows(2).filter(is_wide).map(|pair| pair.join(" ")).collect()
}

/// Joins four bytes, each loaded with `cell` from one of the `addresses`, the lowest first.
fn join(cell: &str, addresses: [&str; 4], between: &str) -> String {
    let [a, b, c, d] = addresses.map(|address| format!("load {cell} [{address}]"));
    format!(
        "a = {a}\nb = {b}\nc = {c}\nd = {d}\n{between}
        b8 = b << 8\nc16 = c << 16\nd24 = d << 24
        ab = a | b8\nabc = ab + c16\nall = abc ^ d24\nreturn all"
    )
}

#[test]
fn bytes_are_loaded_at_once_in_either_order() {
    for addresses in [["p", "p1", "p2", "p3"], ["p7", "p6", "p5", "p4"]] {
        assert_eq!(wide_accesses(&join("u8", addresses, "")), ["load u16", "load i32"]);
    }
}

#[test]
fn bytes_that_are_signed_or_scattered_or_since_changed_stay_apart() {
    let in_order = ["p", "p1", "p2", "p3"];
    assert!(wide_accesses(&join("i8", in_order, "")).is_empty());
    assert!(wide_accesses(&join("u8", ["p", "p2", "p1", "p3"], "")).is_empty());
    assert!(wide_accesses(&join("u8", in_order, "store u8 [p1], 0")).is_empty());
    assert!(wide_accesses(&join("u8", in_order, "p = p4")).is_empty());
}

/// Stores the bytes of `x` at the `addresses`, the lowest first.
fn scatter([a, b, c, d]: [&str; 4], between: &str) -> String {
    format!(
        "b = x >> 8\nc = x >> 16\nd = x >> 24
        store u8 [{a}], x\nstore u8 [{b}], b\n{between}\nstore u8 [{c}], c\nstore u8 [{d}], d
        return x"
    )
}

#[test]
fn bytes_are_stored_at_once_in_either_order() {
    for addresses in [["p", "p1", "p2", "p3"], ["p7", "p6", "p5", "p4"]] {
        assert_eq!(wide_accesses(&scatter(addresses, "")), ["store i32"]);
    }
}

#[test]
fn a_store_does_not_wait_past_a_load_or_another_store_to_its_place() {
    for between in ["seen = load u8 [p]\ncall sic_out_int(seen)", "seen = load u8 [p]"] {
        let halves = wide_accesses(&scatter(["p", "p1", "p2", "p3"], between));
        assert_eq!(halves, ["store u16", "store u16"]);
    }
    let halves = wide_accesses(&scatter(["p", "p1", "p2", "p3"], "store u8 [p], 7"));
    assert_eq!(halves, ["store u16", "store u16"]);
}

#[test]
fn constants_of_several_sizes_are_stored_at_once() {
    let body =
        "store i32 [p4], -1\nstore u8 [p], -2\nstore u16 [p2], 515\nstore u8 [p1], 9\nreturn x";
    assert_eq!(wide_accesses(body), ["store i64"]);
}

#[test]
fn volatile_stores_stay_apart() {
    assert!(
        wide_accesses("store u8 [p], 1 volatile\nstore u8 [p1], 2 volatile\nreturn x").is_empty()
    );
}
