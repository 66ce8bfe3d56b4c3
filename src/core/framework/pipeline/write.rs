//! Writes a pipeline back as one RON text.

use super::{Item, Pipeline, Step};
use crate::framework::Printer;

impl Pipeline {
    /// The whole pipeline as one file, with its includes written out.
    pub fn to_ron(&self) -> String {
        let mut out = Printer::default();
        out.line("Pipeline(");
        out.indented(|out| {
            out.line(format_args!("about: {},", quoted(&self.about)));
            list("steps: [", &self.items, "],", out);
        });
        out.line(")");
        out.finish()
    }

    /// The text by which a dump remembers it. A built-in pipeline is only named, so that a later
    /// release resumes with its own version.
    pub(super) fn record(&self) -> String {
        self.reference.clone().unwrap_or_else(|| self.to_ron())
    }
}

fn list(open: &str, items: &[Item], close: &str, out: &mut Printer) {
    out.line(open);
    out.indented(|out| items.iter().for_each(|item| write_item(item, out)));
    out.line(close);
}

fn write_item(item: &Item, out: &mut Printer) {
    match item {
        Item::Step(Step { command: Some(command), name, input, output, .. }) => {
            let timeout = command
                .timeout
                .map(|time| format!(", timeout: {}", time.as_secs()))
                .unwrap_or_default();
            let [command, name, input, output] =
                [&command.text(), *name, input, output].map(quoted);
            out.line(format_args!(
                "Run(command: {command}, name: {name}, input: {input}, output: {output}{timeout}),"
            ));
        }
        Item::Step(step) => match &step.options {
            Some(options) => out.line(format_args!("With({}, {options}),", quoted(step.name))),
            None => out.line(format_args!("Pass({}),", quoted(step.name))),
        },
        Item::Stop(name) => out.line(format_args!("Stop({}),", quoted(name))),
        Item::When { language, items } => {
            list(&format!("When({}, [", quoted(language)), items, "]),", out)
        }
        Item::Repeat { max, items } => {
            list(&format!("Repeat(max: {max}, steps: ["), items, "]),", out)
        }
    }
}

fn quoted(text: &str) -> String {
    ron::to_string(text).expect("any text is a RON string")
}
