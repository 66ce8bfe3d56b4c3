//! `#pragma pack`, which limits the alignment of members, and keeps a stack of earlier limits.

#[derive(Default)]
pub struct Packing {
    /// The most alignment that a member may have.
    pub current: Option<u8>,
    /// What each `push` has kept, with its label if it has one.
    pushed: Vec<(Option<u8>, Option<&'static str>)>,
}

impl Packing {
    /// Acts on the words between the parentheses.
    pub fn apply(&mut self, arguments: &[&'static str]) -> Result<(), String> {
        let size = arguments.last().and_then(|word| word.parse().ok());
        let size = size.filter(|bytes| [1, 2, 4, 8, 16].contains(bytes));
        let words = &arguments[..arguments.len() - usize::from(size.is_some())];
        // No macro is expanded here, so MinGW's `_CRT_PACKING` is a label too.
        let is_label = |word: &str| !word.starts_with(|c: char| c.is_ascii_digit());
        match (words, size) {
            ([], _) | (["0"], None) => self.current = size,
            (["push"], _) => self.push(None, size),
            (&["push", label], _) if is_label(label) => self.push(Some(label), size),
            (["pop"], None) => self.current = self.pushed.pop().map_or(self.current, |it| it.0),
            (&["pop", label], None) if is_label(label) => {
                let position = self.pushed.iter().rposition(|it| it.1 == Some(label));
                let position =
                    position.ok_or_else(|| format!("no `push` is labelled `{label}`"))?;
                self.current = self.pushed[position].0;
                self.pushed.truncate(position);
            }
            _ => return Err("this form of `#pragma pack` is not supported".to_owned()),
        }
        Ok(())
    }

    fn push(&mut self, label: Option<&'static str>, size: Option<u8>) {
        self.pushed.push((self.current, label));
        self.current = size.or(self.current);
    }
}
