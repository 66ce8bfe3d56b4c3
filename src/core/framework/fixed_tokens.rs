//! The keywords, operators and punctuation of a language.

/// Declares the enum `Fixed`, from each token's name and its spellings.
#[macro_export]
macro_rules! fixed_tokens {
    ($($name:ident $text:literal $(| $other:literal)*)*) => {
        /// A token with a fixed meaning, however it is spelt.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
        pub enum Fixed { $($name),* }

        impl Fixed {
            /// Its usual spelling.
            pub fn text(self) -> &'static str {
                match self { $(Fixed::$name => $text),* }
            }

            /// The token that is spelt so.
            #[inline]
            pub fn from_text(text: &str) -> Option<Fixed> {
                match text {
                    $($text $(| $other)* => Some(Fixed::$name),)*
                    _ => None,
                }
            }
        }
    };
}
