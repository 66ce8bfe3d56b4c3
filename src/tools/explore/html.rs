//! Puts the page's files and its data together as one file.

use super::Exploration;

macro_rules! joined {
    ($($name:literal)*) => { concat!($(include_str!(concat!("page/", $name)), "\n"),*) };
}

const TEMPLATE: &str = include_str!("page/page.html");
const NO_DATA: &str = r#"id="data">null<"#;
/// A page that is handed out can load nothing and send nothing.
const POLICY: &str = r#"<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">"#;
const STYLE: &str =
    joined!("theme.css" "layout.css" "passes.css" "code.css" "pictures.css" "stepper.css");
/// They share one scope, and run in this order.
const SCRIPT: &str = joined!(
    "dom.js" "host.js" "model.js" "state.js" "link.js" "settings.js" "panels.js" "syntax.js"
    "diff.js" "rows.js" "phases.js" "passes.js" "find.js" "about.js" "heading.js" "source.js"
    "changes.js" "history.js" "canvas.js" "layers.js" "flow.js" "forces.js" "interference.js"
    "ranges.js" "frame.js" "pictures.js" "machine.js" "stepper.js" "views.js" "keys.js" "main.js"
);

/// The text of the page.
pub fn page(exploration: &Exploration) -> String {
    let json = serde_json::to_string(exploration).expect("its maps have strings for keys");
    // Only a `<` can end a script element or open a comment in one. JSON has them only in strings.
    let json = json.replace('<', "\\u003c").replace('\u{2028}', "\\u2028");
    let json = json.replace('\u{2029}', "\\u2029");
    // The data goes in last, so that none of it is taken for a marker.
    empty_page(POLICY, "").replacen(NO_DATA, &format!(r#"id="data">{json}<"#), 1)
}

/// The page with no data, for a host that calls `loadExploration` itself: see `page/host.js`. The
/// HTML of `head` follows the page's style, and that of `tail` its script.
pub fn empty_page(head: &str, tail: &str) -> String {
    TEMPLATE
        .replacen("<!-- TAIL -->", tail, 1)
        .replacen("<!-- HEAD -->", head, 1)
        .replacen("/* STYLE */", STYLE, 1)
        .replacen("/* SCRIPT */", SCRIPT, 1)
}
