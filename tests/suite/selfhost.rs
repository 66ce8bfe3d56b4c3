//! The compiler in `book/examples/selfhost`, on input that the other programs lack.
//!
//! Its page in the book reaches the fixed point, and `.ci/selfhost` compares it with sic at length.

use crate::support::{Folder, Ran, ran, repository};

const NAMES: &str = r#"let L1 = "`\\ \"' ; %1\n";
export fn rax(byte: int): int { print(L1); return byte; }
fn main(): int {
	let a = ["é"]; out(a[rax(1)]);
	return 0;
}"#;

#[test]
fn it_takes_any_text_and_refuses_wrong_programs_at_their_places() {
    let folder = Folder::new();
    let main = repository("book/examples/selfhost/main.si");
    folder.sic(&[main.to_str().unwrap(), "--pipeline", "quick.ron", "-o", "selfhost"]).ok();
    let compile = |name: &str, text: &str| {
        folder.write(name, text);
        Ran::of(folder.command(folder.path("selfhost")).arg(name))
    };

    let name = "a\"`\\ é.si";
    let assembly = compile(name, NAMES).ok();
    assert_eq!(compile(name, &format!("\u{feff}{}", NAMES.replace('\n', "\r\n"))).ok(), assembly);
    folder.write("a.asm", assembly);
    let error = format!("runtime error: index out of bounds at {name}:4:22\n");
    assert_eq!(folder.sic_line("run a.asm"), ran(101, "`\\ \"' ; %1\n", &error));

    let deep = format!("fn main(): int {{ return {}", "(".repeat(100_000));
    for (text, place, message) in [
        ("", "1:1", "no function `main`"),
        ("import \"lost.si\";", "1:8", "cannot read `lost.si`"),
        ("fn main(): int { return 1 }", "1:26", "expected `;`"),
        ("fn main(): int { return x; }", "1:25", "no variable `x`"),
        ("fn main(): int {\n  return \"é\" + 1; }", "2:16", "expected `str`, found `int`"),
        ("fn main(): int { if (true) { return 1; } }", "1:42", "without returning"),
        (
            "const Z: int = B;\nconst A: int = B;\nconst B: int = A;\nexport fn f() {}",
            "2:7",
            "itself",
        ),
        (&deep, "1:10026", "nested deeper"),
    ] {
        let error = compile("b.si", text).fails(1);
        assert!(
            error.starts_with(&format!("b.si:{place}: ")) && error.contains(message),
            "{error}"
        );
    }
}
