//! Finds the calls that could be inlined, how often each runs, and the order to visit them in.

use rustc_hash::FxHashSet;

use crate::analysis::{DependencyGraph, Dominators, Loops};
use crate::lang::tac::{Expr, ExternAttributes, Function, Inst, InstKind, Ssa, Var};

/// The bounds on a call's frequency. An estimate is too rough to be trusted beyond them: one case
/// of a large switch may well be the usual one.
const FREQUENCIES: (f32, f32) = (0.5, 64.0);

/// A recursion among a few functions is treated like a loop with this many iterations.
const RECURSION_TRIP_COUNT: f32 = 8.0;
/// A cycle of more functions than this says little of how often any one of them runs.
const MAX_RECURSION: usize = 4;

/// A call site: a place where one function calls another.
pub struct Site {
    /// Its position among the caller's [callees](Function::callees).
    pub position: usize,
    /// The callee's position in the module.
    pub callee: usize,
    /// Each argument, if it is a constant.
    pub args: Vec<Option<i64>>,
    /// Whether an argument is the address of a function, or of a new object, which a closure is.
    pub may_pass_function: bool,
    pub frequency: f32,
    pub is_cold: bool,
}

impl Site {
    /// The size of the call: moves of the arguments and of the result, and the call itself.
    pub fn size(&self) -> usize {
        2 + self.args.len()
    }
}

/// For each function, its calls of those that `is_eligible` accepts, the most frequent first.
pub fn call_sites(
    functions: &[Ssa],
    graph: &DependencyGraph,
    externs: &ExternAttributes,
    is_eligible: impl Fn(usize) -> bool,
) -> Vec<Vec<Site>> {
    let node = |symbol| graph.node(symbol).filter(|&node| is_eligible(node));
    let mut repeats = vec![1.0; functions.len()];
    for component in graph.components() {
        if component.is_cycle && component.nodes.len() <= MAX_RECURSION {
            component.nodes.iter().for_each(|&node| repeats[node] = RECURSION_TRIP_COUNT);
        }
    }
    let sites_in = |caller: &Function, repeats: f32| {
        let mut sites = Vec::new();
        if !caller.callees().any(|callee| node(callee).is_some()) {
            return sites;
        }
        let cfg = caller.cfg();
        let frequencies = caller.frequencies(&cfg, &Loops::new(&cfg, &Dominators::new(&cfg)));
        let insts =
            cfg.blocks().flat_map(|id| caller.blocks[id].insts.iter().map(move |it| (id, it)));
        let makes_function = |inst: &Inst| match inst.kind {
            InstKind::Assign { value: Expr::Address { symbol }, .. } => {
                graph.node(symbol).is_some()
            }
            _ => externs.allocation(inst).is_some(),
        };
        let made = insts.clone().filter(|(_, inst)| makes_function(inst));
        let made: FxHashSet<Var> = made.filter_map(|(_, inst)| Some(inst.result()?.0)).collect();
        for (position, (id, call)) in insts.filter(|(_, it)| it.callee().is_some()).enumerate() {
            if let (Some(callee), InstKind::Call { args, .. }) =
                (call.callee().and_then(node), &call.kind)
            {
                sites.push(Site {
                    position,
                    callee,
                    args: args.iter().map(|arg| arg.value.constant()).collect(),
                    may_pass_function: args
                        .iter()
                        .filter_map(|arg| arg.value.var())
                        .any(|var| made.contains(&var)),
                    frequency: (repeats * frequencies[id]).clamp(FREQUENCIES.0, FREQUENCIES.1),
                    is_cold: frequencies.is_cold(id),
                });
            }
        }
        sites.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
        sites
    };
    functions.iter().zip(repeats).map(|(function, repeats)| sites_in(function, repeats)).collect()
}

/// The functions, each after its callees, except along a call that closes a cycle. The search
/// starts from the exported ones, so that it enters a cycle where the program does.
pub fn postorder(functions: &[Ssa], graph: &DependencyGraph) -> Vec<usize> {
    let callees = |node: usize| functions[node].callees().filter_map(|it| graph.node(it));
    let exported = (0..functions.len()).filter(|&node| functions[node].exported);
    let (mut order, mut is_seen) = (Vec::new(), vec![false; functions.len()]);
    for root in exported.chain(0..functions.len()) {
        if std::mem::replace(&mut is_seen[root], true) {
            continue;
        }
        let mut path = vec![(root, callees(root))];
        while let Some((node, rest)) = path.last_mut() {
            match rest.find(|&next| !is_seen[next]) {
                Some(next) => {
                    is_seen[next] = true;
                    path.push((next, callees(next)));
                }
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
    }
    order
}
