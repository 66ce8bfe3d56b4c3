// Links the book's Si programs to the playground.

function playgroundLink(parameters, ...content) {
  const link = document.createElement("a");
  link.href = `${path_to_root}play/index.html#${new URLSearchParams(parameters)}`;
  link.append(...content);
  return link;
}

// A program that is shown whole travels in its link. One that needs other files, or a plugin, is
// marked `noplayground`.
for (const code of document.querySelectorAll("pre > code.language-si:not(.noplayground)")) {
  const paragraph = document.createElement("p");
  paragraph.style = "margin-top: -0.8em; text-align: right; font-size: 0.85em";
  paragraph.append(playgroundLink({ program: code.textContent }, "Open in the playground"));
  code.parentNode.after(paragraph);
}

// The four longer ones are only named, in a table, and the playground has them as examples.
if (document.querySelector("h1#four-programs")) {
  for (const cell of document.querySelectorAll("td:first-child")) {
    cell.append(playgroundLink({ example: cell.textContent }, ...cell.childNodes));
  }
}
