// Colours a line of code. The rules are loose enough to suit languages that they have never seen.

const words = (text) => new Set(text.split(" "));
const KEYWORDS = words(
  "as break call case check code const continue data default do else enum export extern fn for global " +
    "goto if import in inline let load loop new object raw return section sizeof static store struct " +
    "switch typedef union unreachable volatile while",
);
const TYPES = words(
  "bool byte char double dword float int long near qword short signed single str unsigned void word",
);
const CONSTANTS = words("true false null NULL");
const REGISTER = /^([re]?([a-d]x|[sd]i|[sb]p)|[a-d]l|[sd]il|[sb]pl|r(8|9|1[0-5])[bwd]?|xmm\d+)$/;

const TOKEN = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*.*?(?:\*\/|$)|(?<=^| ); [^(){};]*$)/,
    /(?<string>"(?:\\.|[^"\\])*"|'(?:\\.[^']{0,3}|[^'\\])')/,
    /(?<number>\d\w*(?:\.\d+)?)/,
    /(?<word>(?:\.@|[#$])?[A-Za-z_][\w$]*)(?<suffix>\.\d+)?/,
    /(?<quote>`)/,
    /\s+|./,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gsu",
);

const LISP_TOKEN = new RegExp(
  [
    /(?<comment>;.*)/,
    /(?<string>"(?:\\.|[^"\\])*"|#\\.\w*)/,
    /(?<number>(?:-?\d+(?:\.\d+)?|#[tf])(?![^\s()[\]]))/,
    /(?<word>[^\s()[\]"';]+?)(?<suffix>\.\d+)?(?![^\s()[\]"';])/,
    /\s+|./,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gsu",
);

/** A statement of C may start with a parenthesis too, but does not end like an s-expression. */
const isLisp = (line) => /^\s*(#:\S+ )?['#]?\(/.test(line) && !/[;{,]$/.test(line);

/** Beyond this a line is plain text, and one token. */
const MOST_COLOURED = 1000;

/** The tokens of a line, each with its `text` and `kind`. A name's number is its `suffix`. */
function tokenise(line) {
  const tokens = [];
  const head = line.slice(0, MOST_COLOURED).replace(/[\ud800-\udbff]$/, "");
  const [token, classify] = isLisp(line) ? [LISP_TOKEN, kindOfSymbol] : [TOKEN, kindOfWord];
  for (const match of head.matchAll(token)) {
    const { word, suffix = "" } = match.groups;
    const kind = word
      ? classify(
          word,
          suffix,
          head.slice(0, match.index),
          head.slice(match.index + match[0].length),
        )
      : Object.keys(match.groups).find((group) => match.groups[group] !== undefined);
    tokens.push({ text: match[0], kind: kind ?? "", suffix });
  }
  if (line.length > head.length)
    tokens.push({ text: line.slice(head.length), kind: "", suffix: "" });
  return tokens;
}

function kindOfSymbol(word, suffix, before) {
  if (word.startsWith("#:")) return "type";
  return !suffix && /(?<!['#(])\($/.test(before) ? "keyword" : "";
}

function kindOfWord(word, suffix, before, after) {
  if (before === "" && /^(\(.*\))?:/.test(after)) return "label";
  if (suffix) return "";
  if (KEYWORDS.has(word) || word.startsWith("#")) return "keyword";
  if (TYPES.has(word) || /^[iuf](8|16|32|64)$/.test(word)) return "type";
  if (CONSTANTS.has(word)) return "number";
  if (REGISTER.test(word)) return "register";
  if (after.startsWith("(")) return "callee";
  // An indented line that starts with a word and is no statement holds an instruction.
  const isMnemonic =
    /^\s+$/.test(before) && /^($|[ -][\w[{.$*])/.test(after) && !/[;{]$/.test(after);
  return isMnemonic ? "keyword" : "";
}

/** How far the later rows of a wrapped line are indented. */
const hangingIndent = (text, columns) => Math.min(text.search(/\S|$/) + 2, Math.floor(columns / 3));

/** The offsets at which a line wraps: after a space if it can, or else after a comma or a bracket. */
function lineBreaks(text, columns) {
  const breaks = [];
  for (let start = 0, room = columns; text.length - start > room;) {
    const head = text.slice(start, start + room + 1);
    const lengths = [/^.*\S(?= )/s, /^.*[,([.](?=.)/s].map((it) => head.match(it)?.[0].length);
    start += lengths.find((length) => length > room / 3) ?? room;
    // Neither a space nor the second half of a character may start a row.
    while (/[ \udc00-\udfff]/.test(text.charAt(start))) start++;
    if (start < text.length) breaks.push(start);
    room = columns - hangingIndent(text, columns);
  }
  return breaks;
}

/**
 * An element for each token of a line that wraps at `columns`. Those for which `isMarked(position)`
 * holds are marked as changed.
 */
function coloured(tokens, isMarked = () => false, columns = Infinity) {
  const line = tokens.map((token) => token.text).join("");
  const breaks = lineBreaks(line, columns).reverse();
  const indent = `padding-left: ${hangingIndent(line, columns)}ch`;
  let offset = 0;
  const next = (length) => {
    const [parts, end] = [[], offset + length];
    while (breaks.at(-1) < end) {
      parts.push(line.slice(offset, breaks.at(-1)), html("br"), html("i", { style: indent }));
      offset = breaks.pop();
    }
    parts.push(line.slice(offset, end));
    offset = end;
    return parts;
  };
  return tokens.map(({ text, kind, suffix }, position) => {
    const parts = [
      next(text.length - suffix.length),
      suffix && span("suffix", next(suffix.length)),
    ];
    return span(isMarked(position) ? `${kind} marked` : kind, parts);
  });
}

const colouredText = (text, columns) => coloured(tokenise(text), undefined, columns);

/** Where room is short, one space is indentation enough, and two set off a comment. */
const squeezed = (text) => text.replace(/^\s+/, " ").replace(/ {3,}(?=; )/, "  ");

/** Neighbouring numbers get unlike hues. */
const hueOf = (number) => `--hue: ${Math.round(number * 137.5) % 360}`;

/** A line of code that stands for `place`. A click on it lights that place. */
function codeLine(place, className, ...content) {
  const isShown = Boolean(fileAt(place));
  const attributes = {
    class: `line ${className}${isShown && place === state.place ? " lit" : ""}`,
    "data-place": isShown && place,
  };
  return html("div", attributes, ...content);
}

/** The number of a source line, in its colour. */
function gutter(place) {
  const file = fileAt(place);
  if (!file) return span("gutter", " ");
  const title = `${file.name}, line ${lineNumber(place)}`;
  return html(
    "span",
    { class: "gutter hued", style: hueOf(place), title },
    String(lineNumber(place)),
  );
}

/** A line of code after the number of its source line. */
function numberedLine(place, className, content) {
  return codeLine(place, className, gutter(place), span("sign"), span("text", content));
}
