// Groups the passes as their pipeline does, so that a list of hundreds can be folded to a few rows.
//
// A *node* is a stage or a *group*. A group has a `kind`, a `title`, its `stages`, and `children`
// that are nodes. Each file that the pipeline includes once is a phase, and passes outside any such
// file make phases by their languages. Within a phase, what is repeated is a group: a `Repeat`, or
// a file that is included several times.

/** So many idle passes in a row are folded into one. */
const LEAST_IDLE_FOLDED = 3;

const isGroup = (node) => "children" in node;
const stagesOf = (node) => (isGroup(node) ? node.stages : [node]);

function group(kind, title, children, about = "") {
  const own = children.flatMap(stagesOf);
  return { kind, title, about, children, stages: own, key: `${kind} ${title} ${own[0].id}` };
}

/** The nodes for stages that lie in the same `depth` outermost parts of the pipeline. */
function nest(list, depth) {
  return runsOf(list, (stage) => stage.parts[depth]).flatMap((run) => {
    const part = run[0].parts[depth];
    if (!part) return run;
    if (part.file === null) return repeatGroup(run, depth);
    const title = baseName(part.file).replace(/\.ron$/, "");
    return group(part.isRepeated ? "repeat" : "file", title, nest(run, depth + 1), part.about);
  });
}

function repeatGroup(list, depth) {
  const level = list[0].parts.slice(0, depth).filter((part) => part.file === null).length;
  // A pass that failed has not said which iteration it was in.
  const iterationOf = (stage) =>
    stage.iterations[level] ?? stages[stage.index - 1].iterations[level];
  const iterations = runsOf(list, iterationOf).map((run, at) =>
    group("iteration", `iteration ${at + 1}`, nest(run, depth + 1)),
  );
  const about = "Runs until an iteration changes nothing, or up to its limit.";
  const children = iterations.length > 1 ? iterations : iterations[0].children;
  return group("repeat", `repeat ×${iterations.length}`, children, about);
}

const isFile = (node) => node.kind === "file";

/** A file that a phase includes once is no repetition, so its passes are the phase's own. */
const withoutFiles = (nodes) =>
  nodes.flatMap((node) => {
    if (!isGroup(node)) return node;
    const children = withoutFiles(node.children);
    return isFile(node) ? children : { ...node, children };
  });

/** A file that includes several others is a whole pipeline, and those are the phases. */
const withoutPipelines = (nodes) =>
  nodes.flatMap((node) =>
    isFile(node) && node.children.filter(isFile).length > 1
      ? withoutPipelines(node.children)
      : node,
  );

/** Languages whose names agree up to a hyphen are one family. */
const familyOf = (node) => stagesOf(node).at(-1).language.split("-")[0];

/** The whole build: its input, and then its phases. */
function phases() {
  const nodes = withoutPipelines(nest(stages.slice(1), 0));
  const phase = (run) => {
    const [first] = run;
    if (isFile(first))
      return group("phase", first.title, withoutFiles(first.children), first.about);
    const children = withoutFiles(run);
    return children.length > 1 ? group("phase", familyOf(first), children) : children;
  };
  return [
    stages[0],
    ...runsOf(nodes, (node) => (isFile(node) ? node : familyOf(node))).flatMap(phase),
  ];
}

/** Makes a group of each long run of nodes in which every pass is idle. */
function withIdleFolded(nodes, isIdle) {
  const folds = (node) =>
    !["phase", "iteration"].includes(node.kind) && stagesOf(node).every(isIdle);
  return runsOf(nodes, folds).flatMap((run) => {
    if (!folds(run[0])) {
      return run.map((it) =>
        isGroup(it) ? { ...it, children: withIdleFolded(it.children, isIdle) } : it,
      );
    }
    const count = run.flatMap(stagesOf).length;
    const isLong = run.length > 1 && count >= LEAST_IDLE_FOLDED;
    return isLong ? group("idle", `${count} idle`, run, "They changed nothing here.") : run;
  });
}
