//! Writes graphs in Graphviz's DOT language.

use super::{Chunk, FlowBlock, Picture, Storage, Variable};
use crate::framework::Printer;

/// A kind of graph that pictures hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Graph {
    /// From [`Picture::Flow`].
    Flow,
    /// From [`Picture::Variables`].
    Interference,
}

impl Graph {
    /// Whether a chunk has such a graph.
    pub fn is_in(self, chunk: &Chunk) -> bool {
        chunk.pictures.iter().any(|picture| match picture {
            Picture::Flow { .. } => self == Graph::Flow,
            Picture::Variables { .. } => self == Graph::Interference,
            Picture::Frame { .. } => false,
        })
    }
}

/// One graph with a cluster for each of `chunks` that has such a picture, if any has.
pub fn dot(graph: Graph, chunks: &[Chunk]) -> Option<String> {
    let mut out = Printer::default();
    out.indented(|out| {
        for (id, chunk) in chunks.iter().enumerate() {
            for picture in &chunk.pictures {
                match (graph, picture) {
                    (Graph::Flow, Picture::Flow { blocks }) => {
                        cluster(id, chunk, out, |out| flow(id, chunk, blocks, out));
                    }
                    (Graph::Interference, Picture::Variables { variables }) => {
                        cluster(id, chunk, out, |out| interference(id, variables, out));
                    }
                    _ => {}
                }
            }
        }
    });
    let head = match graph {
        Graph::Flow => "digraph cfg {\n    node [shape=box, fontname=monospace];",
        Graph::Interference => "graph interference {\n    node [style=filled, fillcolor=white];",
    };
    let clusters = out.finish();
    (!clusters.is_empty()).then(|| format!("{head}\n{clusters}}}\n"))
}

fn cluster(id: usize, chunk: &Chunk, out: &mut Printer, inside: impl FnOnce(&mut Printer)) {
    out.line(format_args!("subgraph cluster_{id} {{"));
    out.indented(|out| {
        let name = chunk.function.map_or("", |name| name.as_str());
        out.line(format_args!("label=\"{}\";", escaped(name)));
        inside(out);
    });
    out.line("}");
}

fn flow(id: usize, chunk: &Chunk, blocks: &[FlowBlock], out: &mut Printer) {
    for (from, FlowBlock { lines: [start, end], edges }) in blocks.iter().enumerate() {
        let lines = chunk.lines.get(*start..*end).unwrap_or_default();
        // `\l` ends a line, and sets it flush left.
        let label: String = lines.iter().map(|line| escaped(&line.text) + "\\l").collect();
        out.line(format_args!("n{id}_{from} [label=\"{label}\"];"));
        for edge in edges {
            let label = match edge.when.as_str() {
                "" => String::new(),
                when => format!(" [label=\"{}\"]", escaped(when)),
            };
            out.line(format_args!("n{id}_{from} -> n{id}_{}{label};", edge.to));
        }
    }
}

fn interference(id: usize, variables: &[Variable], out: &mut Printer) {
    for (node, Variable { name, storage, neighbours, move_related, .. }) in
        variables.iter().enumerate()
    {
        let name = escaped(name);
        let looks = match storage {
            None => format!("label=\"{name}\""),
            Some(Storage::Spilled) => format!("label=\"{name}\\nspilled\", shape=box"),
            Some(Storage::Register { name: register, number }) => {
                // Steps of seven sixteenths give neighbouring registers unlike hues.
                let hue = f32::from(number % 16 * 7 % 16) / 16.0;
                format!("label=\"{name}\\n{}\", fillcolor=\"{hue:.3} 0.4 1\"", escaped(register))
            }
        };
        out.line(format_args!("n{id}_{node} [{looks}];"));
        for neighbour in neighbours {
            out.line(format_args!("n{id}_{neighbour} -- n{id}_{node};"));
        }
        for related in move_related {
            out.line(format_args!("n{id}_{related} -- n{id}_{node} [style=dashed];"));
        }
    }
}

/// Text for the inside of a quoted label. Graphviz reads entities such as `&lt;` there too.
fn escaped(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    text.replace(char::is_control, " ")
}
