// Draws stack frames, with high addresses at the top.

const PURPOSE_HUES = { argument: 150, return: 25, saved: 305, local: 245 };

function drawFrames(root, bar, shown) {
  const keys = Object.entries(PURPOSE_HUES).map(([purpose, hue]) =>
    html("span", { class: "key hued", style: `--hue: ${hue}` }, purpose),
  );
  bar.append(span("faint", "high addresses at the top"), span("end"), ...keys);
  root.append(html("div", { class: "frames scroll", tabindex: 0 }, shown.map(frameCard)));
}

function frameCard({ name, pictures: { frame } }) {
  const bytes = frame.regions.reduce((sum, region) => sum + region.bytes, 0);
  const bar = div("bar", html("h3", {}, name), span("faint end", counted(bytes, "byte")));
  return div("card", bar, div("regions code", frame.regions.map(frameRegion)));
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
