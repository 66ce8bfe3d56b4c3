// What a page that is built around this one can add to it, as the playground does.
//
// Such a host starts from `empty_page` in html.rs, sets any of these hooks, and calls
// `loadExploration` for each compilation. It may fill `#host-tools` and `#host-passes`.

const host = {
  /** `() => [[key, value], ...]`: its own parts of the address. `saveLink` asks for them again. */
  linkParts: null,
  /** `(parameters) => ...`: hears of a fragment that the reader has typed or pasted. */
  onLink: null,
  /** `(stage) => element`: a control for the heading of a pass, or null. */
  passControl: null,
  /** `(from) => ...`: records the run again, from what `--record-from` would take, or from null. */
  record: null,
  /** `({ lit, running, reveal }) => ...`: hears of lines in the first file, where 0 is none. */
  showLine: null,
};
