//! A language's grammar for people, drawn from its JSON Schema and so from its type.

use serde_json::Value;

use super::dump::referred;
use super::{LanguageInfo, Printer, commas, json_schema};

/// The grammar of `language`, with one rule for each type.
pub fn grammar(language: &LanguageInfo) -> String {
    let schema = json_schema(language);
    let mut out = Printer::default();
    out.line(format_args!("program = {}", shape(&schema)));
    field_notes(&schema, &mut out);
    for (name, schema) in schema["$defs"].as_object().into_iter().flatten() {
        out.gap();
        comment("", schema, &mut out);
        let Some(forms) = schema["oneOf"].as_array() else {
            out.line(format_args!("{name} = {}", shape(schema)));
            field_notes(schema, &mut out);
            continue;
        };
        out.line(format_args!("{name} ="));
        out.indented(|out| {
            for form in forms {
                out.line(format_args!("| {}", shape(form)));
                out.indented(|out| comment("", form, out));
            }
        });
    }
    out.finish()
}

fn comment(prefix: &str, schema: &Value, out: &mut Printer) {
    let lines = schema["description"].as_str().unwrap_or_default().lines();
    for (index, line) in lines.enumerate() {
        out.line(format!("// {}{line}", if index == 0 { prefix } else { "" }).trim_end());
    }
}

fn field_notes(schema: &Value, out: &mut Printer) {
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        out.indented(|out| comment(&format!("{name}: "), field, out));
    }
}

fn shape(schema: &Value) -> String {
    let alternatives = |items: &[Value], show: fn(&Value) -> String| {
        items.iter().map(show).collect::<Vec<_>>().join(" | ")
    };
    if let Some(name) = referred(schema) {
        name.to_owned()
    } else if let Some(constant) = schema.get("const") {
        constant.to_string()
    } else if let Some(constants) = schema["enum"].as_array() {
        alternatives(constants, Value::to_string)
    } else if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        alternatives(choices, shape)
    } else if let Some(types) = schema["type"].as_array() {
        types.iter().map(|name| of_type(name, schema)).collect::<Vec<_>>().join(" | ")
    } else {
        of_type(&schema["type"], schema)
    }
}

fn of_type(name: &Value, schema: &Value) -> String {
    match (name.as_str(), schema["prefixItems"].as_array()) {
        (Some("array"), Some(items)) => format!("[{}]", commas(items.iter().map(shape))),
        (Some("array"), None) => format!("[{}, ...]", shape(&schema["items"])),
        (Some("object"), _) => object(schema),
        (name, _) => name.unwrap_or("anything").to_owned(),
    }
}

fn object(schema: &Value) -> String {
    let is_required = |name: &str| {
        schema["required"].as_array().is_some_and(|names| names.iter().any(|each| each == name))
    };
    let fields =
        schema["properties"].as_object().into_iter().flatten().filter(|(name, _)| *name != "form");
    let fields = commas(fields.map(|(name, field)| {
        format!("{name}{}: {}", if is_required(name) { "" } else { "?" }, shape(field))
    }));
    let fields = if fields.is_empty() { "{}".to_owned() } else { format!("{{ {fields} }}") };
    match schema["properties"]["form"]["const"].as_str() {
        Some(form) => format!("{form} {fields}"),
        None => fields,
    }
}
