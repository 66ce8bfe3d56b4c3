// Chooses what a picture is of, and says where to look if the chosen stage has none.

/** The chunks of a stage that have a picture of some kind. A pass's own sketches come first. */
function pictured(stage, kind) {
  const having = (list) =>
    (state.name === null ? list : named(list, state.name)).filter((it) => it.pictures[kind]);
  const sketched = having(stage.sketches);
  const names = new Set(sketched.map((chunk) => chunk.name));
  return [...sketched, ...having(stage.chunks).filter((chunk) => !names.has(chunk.name))];
}

/** The best stage to show a picture: the chosen one, or else one that sketched it, or else the nearest. */
function stageWithPicture(kind) {
  const having = stages.filter((stage) => pictured(stage, kind).length);
  if (having.includes(currentStage())) return currentStage();
  // A frame is of most interest once it is complete.
  if (kind === "frame") return having.at(-1);
  const distance = (stage) => Math.abs(stage.index - state.stage);
  const sketched = having.find((stage) => stage.sketches.some((it) => it.pictures[kind]));
  return sketched ?? having.sort((a, b) => distance(a) - distance(b))[0];
}

/** The function that was drawn last. It stays from pass to pass, though another may outgrow it. */
let lastDrawn = null;

const holdsLit = (chunk) =>
  state.place > 0 && chunk.lines.some((line) => places[line] === state.place);

/** Of several functions: the one that the lit line is in, or else the one with most to show. */
function likeliest(candidates, kind) {
  const isHome = (chunk) => isInside(state.place, chunk.name);
  const size = ({ pictures }) => (pictures[kind].blocks ?? pictures[kind].variables ?? []).length;
  const isSketch = (chunk) => currentStage().sketches.includes(chunk);
  const bySize = candidates.toSorted((a, b) => isSketch(b) - isSketch(a) || size(b) - size(a));
  const tests = [
    (it) => isHome(it) && holdsLit(it),
    holdsLit,
    isHome,
    (it) => it.name === lastDrawn,
  ];
  return tests.map((test) => bySize.find(test)).find(Boolean) ?? bySize[0];
}

/** A view of one kind of picture. `draw` gets one chunk, or all of them if it `showsAll`. */
function pictureView({ kind, noun, draw, showsAll }) {
  return (root) => {
    const candidates = pictured(currentStage(), kind);
    if (!candidates.length) {
      const stage = stageWithPicture(kind);
      const subject =
        state.name === null ? "This stage has" : `At this stage \`${state.name}\` has`;
      const go = stage && button(`Go to ${stage.id}`, "", () => update({ stage: stage.index }));
      fill(root, div("notice", html("p", { class: "faint" }, prose(`${subject} no ${noun}.`)), go));
      return {};
    }
    const chunk = likeliest(candidates, kind);
    if (!showsAll) lastDrawn = chunk.name;
    const bar = div(
      "bar",
      html("h3", {}, showsAll ? counted(candidates.length, noun) : chunk.name),
    );
    if (!showsAll && candidates.length > 1)
      bar.append(span("faint", `of ${candidates.length} functions ·`));
    fill(root, bar);
    const drawLit = draw(root, bar, showsAll ? candidates : chunk);
    const relight = () => {
      if (!root.querySelector(".scroll")) return;
      relightIn(root);
      drawLit?.();
    };
    relight();
    // A click in the picture must not swap it for another.
    const stays = () => showsAll || holdsLit(chunk) || likeliest(candidates, kind) === chunk;
    return { relight: () => (stays() ? relight() : announce(["view"])) };
  };
}
