// A window on a drawing, which can be zoomed and dragged.

/** Puts the drawing below `bar`, and buttons for its size in that. It starts with `focusX` in view. */
function showCanvas(bar, drawing, { width, height, focusX = width / 2 }) {
  Object.assign(drawing.style, { width: `${width}px`, height: `${height}px` });
  const frame = div("", drawing);
  const canvas = html(
    "div",
    { class: "canvas scroll", tabindex: 0, role: "region", "aria-label": "Picture" },
    frame,
  );
  bar.after(canvas);

  let scale = 1;
  const zoom = (wanted) => {
    const [factor, { scrollLeft, scrollTop, clientWidth, clientHeight }] = [
      clamp(wanted, 0.02, 3) / scale,
      canvas,
    ];
    scale *= factor;
    drawing.style.scale = scale;
    Object.assign(frame.style, { width: `${width * scale}px`, height: `${height * scale}px` });
    canvas.scrollLeft = (scrollLeft + clientWidth / 2) * factor - clientWidth / 2;
    canvas.scrollTop = (scrollTop + clientHeight / 2) * factor - clientHeight / 2;
  };
  const fitting = () =>
    Math.min((canvas.offsetWidth - 4) / width, (canvas.offsetHeight - 4) / height, 1.3);
  bar.append(
    populate(
      button("−", "Zoom out", () => zoom(scale / 1.25)),
      { class: "end" },
    ),
    button("+", "Zoom in", () => zoom(scale * 1.25)),
    button("Fit", "Show all of it", () => zoom(fitting())),
  );
  // It starts whole, unless that would make it too small to read.
  zoom(fitting() >= 0.72 ? fitting() : clamp((canvas.offsetWidth - 20) / width, 0.72, 0.9));
  canvas.scrollTo(focusX * scale - canvas.clientWidth / 2, 0);

  canvas.addEventListener("pointermove", (event) => {
    const isDragging = event.buttons === 1 && event.pointerType === "mouse";
    if (isDragging) canvas.scrollBy(-event.movementX, -event.movementY);
  });
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(scale * Math.exp(-clamp(event.deltaY, -40, 40) / 200));
  });
}

/** Lights what stands for the lit place among the elements in `root`, and brings it into view. */
function relightIn(root) {
  for (const element of root.querySelectorAll("[data-place]")) {
    element.classList.toggle("lit", Number(element.dataset.place) === state.place);
  }
  const lit = [...root.querySelectorAll(".lit")];
  const { top, bottom } = root.querySelector(".scroll").getBoundingClientRect();
  const isInView = (element) =>
    element.getBoundingClientRect().top > top && element.getBoundingClientRect().bottom < bottom;
  (lit.find(isInView) ?? lit[0])?.scrollIntoView({
    block: lit.some(isInView) ? "nearest" : "center",
    inline: "nearest",
  });
}
