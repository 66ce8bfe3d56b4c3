// A window on a drawing, which can be zoomed and dragged.

/** A picture starts no smaller than this, at which its text can still be read. */
const LEAST_STARTING_SCALE = 0.88;
const ZOOM_STEP = 1.25;

/** For each view of each function, the reader's `zoom` (a scale, or "fit") and scroll `offsets`. */
const viewpoints = new Map();

function viewpointOf(name) {
  const key = `${state.view} ${stem(name ?? "")}`;
  return viewpoints.get(key) ?? viewpoints.set(key, {}).get(key);
}

/**
 * Lets the reader zoom and drag what `scroller` holds, and adds buttons for that to `bar`. The zoom
 * and the offsets last from pass to pass. `resize(scale)` draws it at a scale, `fitting()` is the
 * scale that shows all of it, and `start()` is the one to begin with.
 */
function makeZoomable(bar, scroller, { name, resize, fitting, start, focusX = 0 }) {
  const viewpoint = viewpointOf(name);
  let scale = 1;
  const percent = span("faint percent");
  const show = () => {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = scroller;
    const wanted = viewpoint.zoom === "fit" ? fitting() : (viewpoint.zoom ?? start());
    const factor = clamp(wanted, 0.02, 3) / scale;
    scale *= factor;
    resize(scale);
    fill(percent, `${Math.round(100 * scale)}%`);
    // The middle stays the middle, unless the view is at an edge.
    const moved = (offset, size) => offset && (offset + size / 2) * factor - size / 2;
    scroller.scrollTo(moved(scrollLeft, clientWidth), moved(scrollTop, clientHeight));
  };
  /** Multiplies the scale by a factor, or fits the picture if there is none. */
  const zoom = (factor) => {
    viewpoint.zoom = factor ? scale * factor : "fit";
    show();
  };
  const buttons = [
    button("−", "Zoom out ([)", () => zoom(1 / ZOOM_STEP)),
    button("+", "Zoom in (])", () => zoom(ZOOM_STEP)),
    button("Fit", "Show all of it (0)", () => zoom()),
  ];
  bar.append(span("zoom end", percent, buttons));
  show();
  const offsets = () => [scroller.scrollLeft, scroller.scrollTop];
  scroller.scrollTo(...(viewpoint.offsets ?? [focusX * scale - scroller.clientWidth / 2, 0]));
  const opening = String(offsets());

  scroller.addEventListener("pointermove", (event) => {
    const isDragging = event.buttons === 1 && event.pointerType === "mouse";
    if (isDragging) scroller.scrollBy(-event.movementX, -event.movementY);
  });
  scroller.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 200));
  });
  const leave = () => String(offsets()) !== opening && (viewpoint.offsets = offsets());
  return { zoom, leave };
}

const pictureScroller = (className, content) =>
  html(
    "div",
    { class: `${className} scroll`, tabindex: 0, role: "region", "aria-label": "Picture" },
    content,
  );

/** Puts the drawing of the function `name` below `bar`. It starts with `focusX` in view. */
function showCanvas(bar, drawing, { name, width, height, focusX = width / 2 }) {
  Object.assign(drawing.style, { width: `${width}px`, height: `${height}px` });
  const frame = div("", drawing);
  const canvas = pictureScroller("canvas", frame);
  bar.after(canvas);
  const resize = (scale) => {
    drawing.style.scale = scale;
    Object.assign(frame.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  };
  const fitting = () =>
    Math.min((canvas.offsetWidth - 4) / width, (canvas.offsetHeight - 4) / height, 1.3);
  // It starts whole, unless that would make it too small to read.
  const start = () =>
    fitting() >= LEAST_STARTING_SCALE
      ? fitting()
      : clamp((canvas.offsetWidth - SCROLLBAR_WIDTH - 2) / width, LEAST_STARTING_SCALE, 1);
  return makeZoomable(bar, canvas, { name, resize, fitting, start, focusX });
}

function isInView(element, root) {
  const { top, bottom } = root.querySelector(".scroll").getBoundingClientRect();
  const own = element.getBoundingClientRect();
  return own.top > top && own.bottom < bottom;
}

/** Lights what stands for the lit place among the elements in `root`, and brings it into view. */
function relightIn(root) {
  for (const element of root.querySelectorAll("[data-place]")) {
    element.classList.toggle("lit", Number(element.dataset.place) === state.place);
  }
  const lit = [...root.querySelectorAll(".lit")];
  const seen = lit.find((element) => isInView(element, root));
  (seen ?? lit[0])?.scrollIntoView({ block: seen ? "nearest" : "center", inline: "nearest" });
}

/** Moves the cursor among the lines of a picture, and lights the source of the one that it reaches. */
function pickIn(root, direction) {
  const lines = [...root.querySelectorAll("[data-place]")];
  const seen = lines.filter((line) => isInView(line, root));
  const here = [".picked", ".lit"].map((mark) => seen.find((it) => it.matches(mark))).find(Boolean);
  const next = here ? lines[lines.indexOf(here) + direction] : seen[0];
  if (!next) return;
  for (const line of lines) line.classList.toggle("picked", line === next);
  next.scrollIntoView({ block: "nearest", inline: "nearest" });
  lightFromCode(Number(next.dataset.place));
}
