//! What a pass changed, as a unified diff of two text dumps.

use std::time::Duration;

use similar::TextDiff;

/// The changed lines with three lines around them. It is empty if the texts are the same.
pub fn diff(before: &str, after: &str) -> String {
    // The shortest diff of two long, unlike texts takes quadratic time. A longer one will do.
    let diff = TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(before, after);
    diff.unified_diff().to_string()
}
