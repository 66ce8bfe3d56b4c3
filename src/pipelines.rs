//! Embeds the folder `pipelines`. The playground includes this file too.

macro_rules! embed {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../pipelines/", $name)))),*] };
}

/// The name and the text of each built-in pipeline.
pub const ALL: &[(&str, &str)] = embed![
    "default.ron",
    "direct.ron",
    "quick.ron",
    "naive.ron",
    "optimise.ron",
    "simplify.ron",
    "x86-naive.ron",
    "x86.ron",
    "x86-code.ron",
    "link.ron",
    "encode.ron",
];
