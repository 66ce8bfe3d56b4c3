//! Puts the page's files and its data together as one file.

use super::Exploration;

macro_rules! joined {
    ($($name:literal)*) => { concat!($(include_str!(concat!("page/", $name)), "\n"),*) };
}

const TEMPLATE: &str = include_str!("page/page.html");
const STYLE: &str = joined!("theme.css" "layout.css" "code.css" "pictures.css");
/// They share one scope, and run in this order.
const SCRIPT: &str = joined!(
    "dom.js" "model.js" "state.js" "syntax.js" "diff.js" "rows.js" "passes.js" "find.js"
    "source.js" "changes.js" "history.js" "canvas.js" "layers.js" "flow.js" "forces.js"
    "interference.js" "ranges.js" "frame.js" "pictures.js" "stepper.js" "views.js" "keys.js"
    "main.js"
);

/// The text of the page.
pub fn page(exploration: &Exploration) -> String {
    let json = serde_json::to_string(exploration).expect("its maps have strings for keys");
    // Only a `<` can end a script element or open a comment in one. JSON has them only in strings.
    let json = json.replace('<', "\\u003c").replace('\u{2028}', "\\u2028");
    let json = json.replace('\u{2029}', "\\u2029");
    // The data goes in last, so that none of it is taken for a marker.
    TEMPLATE
        .replacen("/* STYLE */", STYLE, 1)
        .replacen("/* SCRIPT */", SCRIPT, 1)
        .replacen("\"DATA\"", &json, 1)
}
