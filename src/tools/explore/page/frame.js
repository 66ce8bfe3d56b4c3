// Draws stack frames, with high addresses at the top.

const PURPOSE_HUES = { argument: 150, return: 25, saved: 305, local: 245 };

function drawFrames(root, bar, framed) {
  const keys = Object.entries(PURPOSE_HUES).map(([purpose, hue]) =>
    html("span", { class: "key hued", style: `--hue: ${hue}` }, purpose),
  );
  const title = html("h3", {}, counted(framed.length, "frame"));
  populate(bar, {}, title, span("faint", "high addresses at the top"), span("keys end", keys));
  const all = shownChunks(currentStage(), state.name).filter((chunk) => chunk.name !== null);
  const cards = all.map(({ name }) => {
    const chunk = framed.find((it) => it.name === name);
    return chunk ? frameCard(chunk) : missingFrameCard(name);
  });
  root.append(pictureScroller("frames", cards));
  return {};
}

function frameCard({ name, pictures: { frame } }) {
  const bytes = frame.regions.reduce((sum, region) => sum + region.bytes, 0);
  const bar = div("bar", html("h3", {}, name), span("faint end", counted(bytes, "byte")));
  return div("card", bar, div("regions code", frame.regions.map(frameRegion)));
}

function missingFrameCard(name) {
  const next = stages.slice(state.stage).find((stage) => pictured(stage, "frame", name).length);
  const text = "It has no frame yet: not all of its values have been given a place.";
  return div(
    "card missing",
    div("bar", html("h3", {}, name)),
    notice(text, next && goToStage(next)),
  );
}

function frameRegion({ address, bytes, label, purpose }) {
  // A region grows with its size, but an array must not push the rest out of sight.
  const tall = clamp(0.2 + 0.6 * Math.log2(bytes), 1.4, 4);
  const style = `--hue: ${PURPOSE_HUES[purpose] ?? 0}; --tall: ${tall}`;
  const parts = [
    span("address register", address),
    span("content", label),
    span("faint", `${bytes} B`),
  ];
  return html("div", { class: `region hued ${purpose}`, style }, parts);
}
