//! Lifetimes of stack objects, by which objects that never live at once can share their bytes.
//!
//! A front end counts the scopes that it enters and leaves, and gives each object the interval of
//! that count in which it lives:
//!
//! ```text
//! { char a[100];              lives 1..=3
//!   { char b[100]; } }        lives 2..=2
//! { char c[100]; }            lives 5..=5, and so may lie on `a` or `b`
//! ```
//!
//! No instruction marks the start or the end of a life, so none stands in the optimiser's way.
//! What a pass must respect is that a write to `c` may destroy what `a` holds. A pass from outside
//! cannot be expected to know that, so a dump has a digest of each function's memory accesses. If
//! it comes back with others, the lifetimes are forgotten and each object keeps its own bytes.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Function, InstKind, Object};

/// When a stack object is in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lifetime {
    /// Only the intervals of one timeline can be compared. Inlined code has timelines of its own,
    /// since nothing tells when in the caller's a call is made.
    pub timeline: u32,
    pub first: u32,
    pub last: u32,
    /// In a dump, the digest of the code that this is true of. Elsewhere it is 0.
    #[serde(default)]
    digest: u32,
}

impl Lifetime {
    /// From the time `first` to the time `last`, both included.
    pub fn new(timeline: u32, first: u32, last: u32) -> Lifetime {
        Lifetime { timeline, first, last, digest: 0 }
    }

    /// Whether the two objects never live at once, and so may share their bytes.
    pub fn is_disjoint(self, other: Lifetime) -> bool {
        self.timeline == other.timeline && (self.last < other.first || other.last < self.first)
    }
}

/// Gives lifetimes to the objects of the calls that are being inlined into one function. None of
/// those calls is under way during another, so they follow each other on new timelines.
pub(crate) struct InlinedLifetimes {
    timeline: u32,
    now: u32,
}

impl InlinedLifetimes {
    pub fn new(caller: &Function) -> InlinedLifetimes {
        let timelines = caller.objects.iter().filter_map(|it| Some(it.lifetime?.timeline));
        InlinedLifetimes { timeline: timelines.max().map_or(0, |last| last + 1), now: 0 }
    }

    /// Takes the objects of the next call, which have the lifetimes that they had in the callee.
    pub fn add_call(&mut self, objects: &mut [Object]) {
        let length = objects.iter().filter_map(|it| Some(it.lifetime?.last)).max().unwrap_or(0);
        let moved = |time: u32| self.now.saturating_add(time);
        for object in objects {
            object.lifetime = Some(match object.lifetime {
                Some(own) => {
                    let timeline = self.timeline + 1 + own.timeline;
                    Lifetime::new(timeline, moved(own.first), moved(own.last))
                }
                None => Lifetime::new(self.timeline, moved(0), moved(length)),
            });
        }
        self.now = moved(length).saturating_add(1);
    }
}

impl Function {
    /// Forgets each lifetime that is disjoint from no other, and so would save nothing.
    pub fn forget_useless_lifetimes(&mut self) {
        // For each timeline, the earliest end and the latest start.
        let mut extremes: FxHashMap<u32, (u32, u32)> = FxHashMap::default();
        for Lifetime { timeline, first, last, .. } in self.objects.iter().flat_map(|it| it.lifetime)
        {
            let (end, start) = extremes.entry(timeline).or_insert((last, first));
            (*end, *start) = (last.min(*end), first.max(*start));
        }
        for object in &mut self.objects {
            object.lifetime.take_if(|own| {
                let (end, start) = extremes[&own.timeline];
                own.first <= end && start <= own.last
            });
        }
    }

    fn has_lifetimes(&self) -> bool {
        self.objects.iter().any(|object| object.lifetime.is_some())
    }

    /// A hash of the lifetimes, and of the order in which the code may touch memory.
    fn digest(&self) -> u32 {
        let mut hasher = FxHasher::default();
        // A name is hashed as it is spelt, since loading may give it another number.
        let mut note = |name: &dyn ToString| name.to_string().hash(&mut hasher);
        for object in &self.objects {
            note(&format!("{} {:?}", object.name, object.lifetime.map(|it| it.to_string())));
        }
        for block in &self.blocks {
            note(&block.label);
            for inst in block.insts.iter().filter(|it| !matches!(it.kind, InstKind::Assign { .. }))
            {
                note(&inst.has_effect());
                inst.byte_ranges().for_each(|(address, _)| note(&address));
            }
            block.end.targets().for_each(|target| note(&target.label));
        }
        hasher.finish() as u32
    }
}

impl Serialize for Function {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !self.has_lifetimes() {
            return Function::serialize(self, serializer);
        }
        let (mut copy, digest) = (self.clone(), self.digest());
        copy.objects.iter_mut().flat_map(|it| &mut it.lifetime).for_each(|it| it.digest = digest);
        Function::serialize(&copy, serializer)
    }
}

impl<'de> Deserialize<'de> for Function {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Function, D::Error> {
        let mut function = Function::deserialize(deserializer)?;
        if function.has_lifetimes() {
            let digest = function.digest();
            for object in &mut function.objects {
                let trusted = object.lifetime.filter(|it| it.digest == digest);
                object.lifetime = trusted.map(|it| Lifetime { digest: 0, ..it });
            }
        }
        Ok(function)
    }
}
