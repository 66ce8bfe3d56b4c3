// Chooses what a picture is of, and says where to look if the chosen stage has none.

/** The chunks of a stage that have a picture of some kind. A pass's own sketches come first. */
function pictured(stage, kind, name) {
  const having = (list) =>
    (name === null ? list : named(list, name)).filter((it) => it.pictures[kind]);
  const sketched = having(stage.sketches);
  const names = new Set(sketched.map((chunk) => chunk.name));
  return [...sketched, ...having(stage.chunks).filter((chunk) => !names.has(chunk.name))];
}

/** The best stage to show a picture: `near` itself, or else one that sketched it, or else the nearest. */
function stageWithPicture(kind, near, name) {
  const having = stages.filter((stage) => pictured(stage, kind, name).length);
  if (having.includes(near)) return near;
  // A frame is of most interest once it is complete.
  if (kind === "frame") return having.at(-1);
  const distance = (stage) => Math.abs(stage.index - near.index);
  const sketched = having.find((stage) => stage.sketches.some((it) => it.pictures[kind]));
  return sketched ?? having.sort((a, b) => distance(a) - distance(b))[0];
}

const holdsLit = (chunk) =>
  state.place > 0 && chunk.lines.some((line) => places[line] === state.place);

/**
 * Of several functions: the one that was drawn last, though another may outgrow it, or else the one
 * that the lit line is in, or else the one with most to show.
 */
function likeliest(candidates, kind) {
  const isHome = (chunk) => isInside(state.place, chunk.name);
  const size = ({ pictures }) => (pictures[kind].blocks ?? pictures[kind].variables ?? []).length;
  const isSketch = (chunk) => currentStage().sketches.includes(chunk);
  const bySize = candidates.toSorted((a, b) => isSketch(b) - isSketch(a) || size(b) - size(a));
  const tests = [
    (it) => it.name === state.picture,
    (it) => isHome(it) && holdsLit(it),
    holdsLit,
    isHome,
  ];
  return tests.map((test) => bySize.find(test)).find(Boolean) ?? bySize[0];
}

// A line that is lit in another function asks for that one's picture. A link says which it means.
watch(["place"], (changed) => {
  if (changed.includes("picture")) return;
  const isInFunction = [...functions.keys()].some((name) => isInside(state.place, name));
  const isDrawn = (chunk) => chunk.name === state.picture && holdsLit(chunk);
  const { chunks, sketches } = currentStage();
  const isInPicture =
    isInside(state.place, state.picture) || [...chunks, ...sketches].some(isDrawn);
  if (isInFunction && !isInPicture) state.picture = null;
});

const goToStage = (stage) => button(`Go to ${stage.id}`, "", () => update({ stage: stage.index }));

/** The name of the function that is drawn, or a menu if there are others. */
function pictureTitle(chunk, candidates) {
  if (candidates.length === 1) return html("h3", {}, chunk.name);
  const onchange = ({ target }) => update({ picture: candidates[target.selectedIndex].name });
  const option = (it) => html("option", { selected: it === chunk }, it.name);
  return html(
    "select",
    { "aria-label": "The function that is drawn", onchange },
    candidates.map(option),
  );
}

/**
 * A view of one kind of picture. `draw` gets one chunk if the view `isOfOne`, and else all of them.
 * It returns what a view does.
 */
function pictureView({ kind, noun, draw, isOfOne }) {
  return (root) => {
    const candidates = pictured(currentStage(), kind, state.name);
    if (!candidates.length) {
      const stage = stageWithPicture(kind, currentStage(), state.name);
      const subject =
        state.name === null ? "This stage has" : `At this stage \`${state.name}\` has`;
      fill(root, notice(`${subject} no ${noun}.`, stage && goToStage(stage)));
      return {};
    }
    const bar = div("bar");
    fill(root, bar);
    if (!isOfOne) return draw(root, bar, candidates);

    const chunk = likeliest(candidates, kind);
    const isChoice = state.name === null || candidates.length > 1;
    state.picture = chunk.name;
    bar.append(pictureTitle(chunk, candidates));
    const drawn = draw(root, bar, chunk);
    if (!root.querySelector(".scroll")) return {};
    const relight = () => (relightIn(root), drawn.relight?.());
    relight();
    return {
      ...drawn,
      relight: () => (isChoice && state.picture === null ? announce(["view"]) : relight()),
      pick: (direction) => pickIn(root, direction),
    };
  };
}
