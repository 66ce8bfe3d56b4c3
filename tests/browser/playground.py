"""Serves the built book on this machine, and works the playground in it."""

import functools
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from browser import PATIENCE_SECONDS
from harness import BrowserTest

BOOK = Path(__file__).parents[2] / "book"
AREA = "document.querySelector('.editor:not([hidden]) textarea')"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


@functools.cache
def book_address() -> str:
    handler = functools.partial(QuietHandler, directory=str(BOOK / "html"))
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


class PlaygroundTest(BrowserTest):
    def open(self, **parts: str) -> None:
        self.browser.open(f"{book_address()}/play/index.html", f"#{urlencode(parts)}")
        # The page gives up on a compiler that takes 20 seconds, which a busy machine may need.
        self.browser.evaluate(f"""{{
            const usual = setTimeout, patience = {1000 * PATIENCE_SECONDS};
            window.setTimeout = (act, delay) => usual(act, delay >= 20_000 ? patience : delay);
            null
        }}""")
        self.wait()

    def wait(self) -> None:
        """Waits until the draft has been compiled and run."""
        self.browser.wait_for("document.getElementById('console')?.ariaBusy === 'false'")

    def editor_text(self) -> str:
        return str(self.browser.evaluate(f"{AREA}.value"))

    def select(self, text: str) -> None:
        """Selects some text in the editor, so that typing replaces it."""
        start = self.editor_text().index(text)
        self.browser.evaluate(
            f"{AREA}.focus(), {AREA}.setSelectionRange({start}, {start + len(text)})"
        )

    def paste(self, text: str) -> None:
        """Replaces all that is in the editor, and waits for the result."""
        self.browser.evaluate(
            f"{AREA}.value = {json.dumps(text)}, {AREA}.dispatchEvent(new Event('input'))"
        )
        self.wait()

    def choose(self, menu: str, value: str) -> None:
        element = f"document.querySelector({json.dumps(menu)})"
        self.browser.evaluate(
            f"{element}.value = {json.dumps(value)}, {element}.dispatchEvent(new Event('change'))"
        )
        self.wait()
