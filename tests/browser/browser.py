"""What a test can do with a browser's tab, whichever browser it is."""

import json
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 120


class Browser(ABC):
    """One tab. `errors` collects what scripts throw, and `requests` the addresses asked for."""

    def __init__(self) -> None:
        self.errors: list[str] = []
        self.requests: list[str] = []
        self._size: tuple[int, int] | None = None

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _reload(self) -> None: ...

    @abstractmethod
    def _resize(self, width: int, height: int) -> None: ...

    @abstractmethod
    def prefer(self, scheme: str) -> None:
        """Makes the system's colours "light" or "dark", for the pages that are opened next."""

    @abstractmethod
    def screenshot(self) -> bytes:
        """A PNG of the window."""

    @abstractmethod
    def _navigate(self, url: str) -> None:
        """Returns once the page has loaded."""

    @abstractmethod
    def evaluate(self, script: str) -> Any:
        """The value of a script, which must have a JSON form. A promise is awaited."""

    @abstractmethod
    def _press(self, key: str, modifiers: list[str]) -> None: ...

    @abstractmethod
    def _click(self, x: float, y: float) -> None: ...

    def open(self, page: Path | str, fragment: str = "") -> None:
        """Loads a file or an address afresh, even if only the fragment differs."""
        self._navigate("about:blank")
        self._navigate((page.as_uri() if isinstance(page, Path) else page) + fragment)
        self._wait_for_window()

    def reload(self) -> None:
        self._reload()
        self._wait_for_window()

    def resize(self, width: int, height: int) -> None:
        self._size = (width, height)
        self._resize(width, height)
        self._wait_for_window()

    def _wait_for_window(self) -> None:
        """A page may learn the size of its window late, and then draws itself again."""
        self.wait_for("document.readyState === 'complete'")
        if self._size:
            self.wait_for(f"innerWidth === {self._size[0]} && innerHeight === {self._size[1]}")
        self.settle()

    def back(self, entries: int = 1) -> None:
        """Goes back in the history of this page, or forward if `entries` is negative."""
        self.evaluate(f"""new Promise(done => {{
            addEventListener("popstate", () => done(), {{ once: true }});
            history.go({-entries});
        }})""")
        self.settle()

    def wait_for(self, script: str) -> Any:
        """The value of a script, once that is true."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (value := self.evaluate(script)):
            if time.monotonic() > deadline:
                raise TimeoutError(script)
            time.sleep(0.03)
        return value

    def settle(self) -> None:
        """Waits until the page has been drawn.

        That takes up to three frames, however slow the machine is: the page sees a new width in
        one, makes its lists again in the next, and fits them to their height in the third.
        """
        self.evaluate("""(async () => {
            for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
            await new Promise(done => setTimeout(done));
        })()""")

    def texts(self, selector: str) -> list[str]:
        """The text of each element that matches and takes room."""
        return list(self.evaluate(f"{visible(selector)}.map(e => e.textContent)"))

    def press(self, *keys: str, shift: bool = False, control: bool = False) -> None:
        """Presses keys, each named as by `KeyboardEvent.key`."""
        for key in keys:
            self._press(key, ["Shift"] * shift + ["Control"] * control)
        self.settle()

    def type(self, text: str) -> None:
        """Types characters, each of which the page's own key bindings see first."""
        self.press(*["Enter" if key == "\n" else key for key in text])

    def click(self, selector: str, holding: str = "") -> None:
        """Clicks with the mouse on the first element that matches and has that text in it."""
        element = f"{visible(selector)}.find(e => e.textContent.includes({json.dumps(holding)}))"
        # Scrolling makes a list replace its rows, so the element is looked for again, and counts
        # only if it has stayed in its place for a frame.
        x, y = self.wait_for(f"""(async () => {{
            const boxAfterFrame = async () => {{
                await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
                return {element}?.getBoundingClientRect();
            }};
            {element}?.scrollIntoView({{ block: "center", inline: "start" }});
            const [earlier, box] = [await boxAfterFrame(), await boxAfterFrame()];
            if (!box || JSON.stringify(box) !== JSON.stringify(earlier)) return null;
            return [box.left + Math.min(box.width / 2, 60), box.top + box.height / 2];
        }})()""")
        self._click(x, y)
        self.settle()


def visible(selector: str) -> str:
    """A script for the list of elements that match and take room."""
    return (
        f"[...document.querySelectorAll({json.dumps(selector)})].filter(e => e.checkVisibility())"
    )
