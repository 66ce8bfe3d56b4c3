"""Makes the pages that the explorer's tests open, and says what those tests have in common."""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from browser import visible
from harness import BrowserTest

EXAMPLES = Path(__file__).resolve().parents[2] / "book" / "examples"
FOLDER = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, FOLDER)

AFTER = '[aria-label="After"]'
BEFORE = '[aria-label="Before"]'


def written(name: str, text: str) -> Path:
    (FOLDER / name).write_text(text, "utf-8")
    return FOLDER / name


@functools.cache
def explore(source: Path, *options: str, status: int = 0) -> Path:
    """The page for a program, which reads the `.in` file beside it if there is one."""
    page = FOLDER / f"{len(list(FOLDER.iterdir()))}.html"
    given = source.with_suffix(".in")
    ran = subprocess.run(
        [os.environ["SIC"], "explore", source, "-o", page, *options],
        input=given.read_bytes() if given.exists() else b"",
        capture_output=True,
        env={**os.environ, "TMPDIR": str(FOLDER)},
    )
    assert ran.returncode == status, ran.stderr
    return page


def optimised() -> Path:
    return explore(EXAMPLES / "collatz.si")


def naive() -> Path:
    return explore(EXAMPLES / "collatz.si", "--pipeline", "naive.ron")


def sudoku() -> Path:
    return explore(EXAMPLES / "sudoku.si")


class PageTest(BrowserTest):
    def chosen_pass(self) -> str:
        return self.text("#heading h2")

    def chosen_function(self) -> str:
        return str(self.browser.evaluate("byId('function').value"))

    def address(self) -> str:
        """The fragment, once the page has written it."""
        return str(self.browser.wait_for("!pending && location.hash === link() && location.hash"))

    def place(self) -> dict[str, str]:
        return dict(parse_qsl(self.address()[1:]))

    def each(self, selector: str, function: str) -> list[Any]:
        """What a function of JavaScript makes of each element that matches and takes room."""
        return list(self.browser.evaluate(f"{visible(selector)}.map({function})"))

    def width(self, selector: str) -> float:
        return float(self.each(selector, "e => e.getBoundingClientRect().width")[0])

    def assert_whole(self, selector: str) -> None:
        """Some elements match, and nothing of them lies past the side of what they scroll in."""
        cut_text = """e => {
            const box = e.parentElement.closest(".scroll, .panel"), own = e.getBoundingClientRect();
            const { left } = box.getBoundingClientRect();
            const isCut = own.left < left - 1 || own.right > left + box.clientWidth + 2;
            const overflows = e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1;
            return (isCut || overflows) && e.textContent + ".";
        }"""
        cut = self.each(selector, cut_text)
        self.assertTrue(cut, selector)
        self.assertEqual([text for text in cut if text], [], selector)
