//! Settings that a front end or a plugin declares.

use serde_json::{Value, json};
use sic::framework::{Context, Dump, DumpFormat, Input, Registry};

use crate::support::{Folder, ran};

#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
enum Style {
    Plain,
    Padded { width: u8 },
}

#[sic::settings]
#[derive(Debug, PartialEq)]
struct Mine {
    #[default(4)]
    level: u64,
    #[default(Some("none".into()))]
    banner: Option<String>,
    styles: Vec<Style>,
}

fn plugin() -> Registry {
    sic::registry().with_settings::<Mine>()
}

const PROGRAM: &str = "fn main(): int { return 0; }";

fn reloaded(input: &Input, registry: &Registry, format: DumpFormat) -> Input {
    let text = Dump::alone(&*input.program, &input.cx).write(format).unwrap();
    Dump::load(registry, "dump", text.as_bytes(), format).unwrap()
}

#[test]
fn settings_survive_a_compiler_that_does_not_know_them() {
    let styles = vec![Style::Plain, Style::Padded { width: 3 }];
    let mine = Mine { level: u64::MAX, banner: None, styles };
    let mut input = Input::from_bytes(&plugin(), "a.si", PROGRAM.into()).unwrap();
    input.cx.settings.set(&mine).unwrap();
    for first in [DumpFormat::Ron, DumpFormat::Json] {
        for second in [DumpFormat::Ron, DumpFormat::Json] {
            let stranger = reloaded(&input, &sic::registry(), first);
            assert_eq!(reloaded(&stranger, &plugin(), second).cx.settings.get::<Mine>(), mine);
        }
    }
}

#[test]
fn a_value_is_json_or_a_bare_string() {
    let (mut settings, registry) = (Context::default().settings, plugin());
    assert_eq!(settings.get::<Mine>().level, 4);
    for (name, text) in [("level", "7"), ("banner", "12"), ("styles", r#"["Plain"]"#)] {
        settings.declared.assign(&registry, name, text).unwrap();
    }
    let expected = Mine { level: 7, banner: Some("12".into()), styles: vec![Style::Plain] };
    assert_eq!(settings.get::<Mine>(), expected);
}

#[test]
#[should_panic(expected = "cannot have a setting `wraps`")]
fn two_settings_cannot_share_a_name() {
    #[sic::settings]
    struct Clashing {
        wraps: u8,
    }
    sic::registry().with_settings::<Clashing>();
}

#[test]
fn the_command_line_sets_what_passes_and_dumps_see() {
    let folder = Folder::with("a.c", "int main(void) { return STATUS; }");
    let set = r#"--set=macros=["-DSTATUS=5"]"#;
    assert_eq!(folder.sic(&["run", "a.c", set]), ran(5, "", ""));
    let dump = ["--stop-after=parse-c", "--dump-after=parse-c", "--dump-format=json"];
    let dump = folder.sic(&[&["a.c", set, "-fwrapv"], &dump[..]].concat()).ok();
    let settings = &serde_json::from_str::<Value>(&dump).unwrap()["build"]["settings"];
    assert_eq!((&settings["macros"], &settings["wraps"]), (&json!(["-DSTATUS=5"]), &json!(true)));
    assert_eq!(settings.get("permissive"), None);

    folder.write("bad.json", dump.replace(r#""wraps": true"#, r#""wraps": 3"#));
    let message = folder.sic(&["bad.json"]).fails(1);
    assert!(message.contains("bad.json: the setting `wraps` has a wrong value"), "{message}");
}

#[test]
fn a_wrong_name_or_value_is_refused() {
    let folder = Folder::with("a.si", PROGRAM);
    for (line, expected) in [
        ("a.si --set wrap=true", "there is no setting named `wrap`"),
        ("fuzz --set wrap=true", "there is no setting named `wrap`"),
        ("a.si --set wraps=maybe", "the setting `wraps` has a wrong value"),
        ("a.si --set wraps", "expected a setting, `=` and a value"),
    ] {
        let message = folder.sic_line(line).fails(2);
        assert!(message.contains(expected), "{line}: {message}");
    }
}
