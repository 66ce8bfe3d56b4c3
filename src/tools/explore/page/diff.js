// Sets two texts side by side. An alignment is a list of pairs, in which null stands for a gap.

/** The most pairs that are weighed against each other at once. */
const MOST_CELLS = 60000;

/** The alignment in which the scores of the pairs have the greatest sum. 0 keeps two items apart. */
function bestAlignment(left, right, score) {
  const width = right.length + 1;
  const best = new Float32Array((left.length + 1) * width);
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      const at = i * width + j;
      best[at] = Math.max(best[at + width], best[at + 1], best[at + width + 1] + score(i, j));
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; i < left.length || j < right.length;) {
    const at = i * width + j;
    const gain = i < left.length && j < right.length ? score(i, j) : 0;
    if (gain > 0 && best[at] === Math.fround(best[at + width + 1] + gain))
      pairs.push([left[i++], right[j++]]);
    else if (i < left.length && best[at] === best[at + width]) pairs.push([left[i++], null]);
    else pairs.push([null, right[j++]]);
  }
  return pairs;
}

/** The longest list of `[i, j]`, out of some that rise in `i`, that rises in `j` too. */
function longestRising(matches) {
  const ends = [];
  for (const match of matches) {
    const low = partitionPoint(ends.length, (at) => ends[at].match[1] < match[1]);
    ends[low] = { match, before: ends[low - 1] };
  }
  const chain = [];
  for (let link = ends.at(-1); link; link = link.before) chain.push(link.match);
  return chain.reverse();
}

/** Pairs the first item on each side that has some key, and lets `between` align the rest. */
function alignByKey(left, right, key, between) {
  const firsts = new Map();
  right.forEach((item, j) => firsts.has(key(item)) || firsts.set(key(item), j));
  const matches = [];
  left.forEach((item, i) => {
    if (firsts.has(key(item))) matches.push([i, firsts.get(key(item))]);
    firsts.delete(key(item));
  });
  const parts = [];
  let [i, j] = [0, 0];
  for (const [nextI, nextJ] of longestRising(matches)) {
    parts.push(between(left.slice(i, nextI), right.slice(j, nextJ)), [[left[nextI], right[nextJ]]]);
    [i, j] = [nextI + 1, nextJ + 1];
  }
  parts.push(between(left.slice(i), right.slice(j)));
  return parts.flat();
}

const zipped = (left, right) =>
  Array.from({ length: Math.max(left.length, right.length) }, (_, at) => [
    left[at] ?? null,
    right[at] ?? null,
  ]);

/** Pairs lines that are the same, or else are alike or come from one source line. */
function alignAlike(left, right) {
  const wordsOf = (line) => [
    ...new Set(texts[line].slice(0, 200).match(/[A-Za-z_]+|\d+|[^\s\w.,`]/g)),
  ];
  const [ours, theirs] = [left.map(wordsOf), right.map((line) => new Set(wordsOf(line)))];
  const startsRun = (lines, at) => places[lines[at]] !== places[lines[at - 1]];
  const pairs = bestAlignment(left, right, (i, j) => {
    const place = places[left[i]];
    const areKin = place > 0 && place === places[right[j]];
    if (textIds[left[i]] === textIds[right[j]]) return areKin ? 2.5 : 2;
    let shared = 0;
    for (const word of ours[i]) shared += theirs[j].has(word);
    const likeness = (2 * shared) / (ours[i].length + theirs[j].size || 1);
    if (!areKin) return likeness >= 0.45 ? likeness : 0;
    // One line that has become several, none of them much like it, goes beside the first.
    return 0.4 + Math.max(likeness, startsRun(left, i) && startsRun(right, j) ? 0.55 : 0);
  });
  return closeGaps(pairs);
}

/** Where lines went and others came, sets them beside each other. */
function closeGaps(pairs) {
  const closed = [];
  let [went, came] = [[], []];
  const flush = () => {
    zipped(went, came).forEach((pair) => closed.push(pair));
    [went, came] = [[], []];
  };
  for (const [left, right] of pairs) {
    if (right === null) went.push(left);
    else if (left === null) came.push(right);
    else (flush(), closed.push([left, right]));
  }
  flush();
  return closed;
}

/** Aligns lines. Long texts are first cut at lines that match, then at places that do. */
function alignLines(left, right, keys = [(line) => textIds[line], (line) => places[line]]) {
  const isSame =
    left.length === right.length && left.every((line, at) => textIds[line] === textIds[right[at]]);
  if (isSame || !left.length || !right.length) return zipped(left, right);
  if (left.length * right.length <= MOST_CELLS) return alignAlike(left, right);
  if (!keys.length) return zipped(left, right);
  return alignByKey(left, right, keys[0], (ours, theirs) =>
    alignLines(ours, theirs, keys.slice(1)),
  );
}

/** Aligns two stages' chunks, function by function if both have functions. */
function alignChunks(before, after) {
  const linesOf = (list) => list.flatMap((chunk) => chunk.lines);
  const areDivided = [before, after].every((list) => list.some((chunk) => chunk.name !== null));
  if (!areDivided) return alignLines(linesOf(before), linesOf(after));
  const spaced = (left, right) => [...alignLines(linesOf(left), linesOf(right)), [null, null]];
  const byPlace = (left, right) =>
    alignByKey(left, right, (it) => places[it.lines[0]] || it, apart);
  const apart = (left, right) => [
    ...left.map((it) => [it, null]),
    ...right.map((it) => [null, it]),
  ];
  // A function keeps its name, or else its place.
  const pairs = alignByKey(before, after, (chunk) => chunk.name, byPlace);
  return pairs
    .flatMap(([left, right]) => spaced(left ? [left] : [], right ? [right] : []))
    .slice(0, -1);
}

/** Elements for two versions of a line, with the tokens that differ marked if the two are alike. */
function markedPair(leftText, rightText, columns) {
  const sides = [leftText, rightText].map(tokenise);
  const [left, right] = sides.map((tokens) => tokens.filter((token) => token.text.trim()));
  const isSmall = left.length * right.length <= MOST_CELLS;
  const pairs = isSmall
    ? bestAlignment(left, right, (i, j) => Number(left[i].text === right[j].text))
    : [];
  const kept = new Set(pairs.filter((pair) => !pair.includes(null)).flat());
  const areAlike = kept.size >= 0.3 * (left.length + right.length);
  return sides.map((tokens) => {
    const isNew = (at) => Boolean(tokens[at]?.text.trim()) && !kept.has(tokens[at]);
    const isBetweenNew = (at) => !tokens[at].text.trim() && isNew(at - 1) && isNew(at + 1);
    return coloured(tokens, (at) => areAlike && (isNew(at) || isBetweenNew(at)), columns);
  });
}
