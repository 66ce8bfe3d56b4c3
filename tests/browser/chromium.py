"""Drives headless Chromium through its DevTools protocol, over a pair of pipes."""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 120
KEY_CODES = {"Enter": 13, "Escape": 27, " ": 32, "Tab": 9, "ArrowUp": 38, "ArrowDown": 40}
SHIFT = 8


def command_line(profile: str) -> list[str]:
    """CHROMIUM names the browser, if it is not on the path."""
    found = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if found is None:
        raise FileNotFoundError("install chromium, or name it in CHROMIUM")
    flags = [
        "--headless",
        "--remote-debugging-pipe",
        f"--user-data-dir={profile}",
        "--disable-gpu",
        "--disable-quic",
        "--disable-sync",
        "--disable-extensions",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-first-run",
    ]
    # Chromium's sandbox refuses to start as root.
    return [found, *flags, *(["--no-sandbox"] if os.geteuid() == 0 else [])]


class Browser:
    """One tab. `errors` collects what scripts throw and what the browser complains of."""

    def __init__(self) -> None:
        self.errors: list[str] = []
        self.requests: list[str] = []
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # It reads commands from descriptor 3, and answers on 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 0</dev/null 1>&2', "sh"]
            + command_line(self._profile.name),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._unread = b""
        self._last_id = 0
        self._is_loaded = False
        self._address: dict[str, str] = {}
        tab = self.send("Target.createTarget", url="about:blank")
        self._address = self.send("Target.attachToTarget", **tab, flatten=True)
        for domain in ["Page", "Runtime", "Log", "Network"]:
            self.send(f"{domain}.enable")
        self.resize(1280, 720)

    def close(self) -> None:
        # It ends when its pipes do.
        self._process.communicate(timeout=PATIENCE_SECONDS)
        self._profile.cleanup()

    def send(self, method: str, **params: Any) -> Any:
        assert self._process.stdin
        self._last_id += 1
        message = {"id": self._last_id, "method": method, "params": params, **self._address}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (answer := self._receive()).get("id") != self._last_id:
            pass
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return answer["result"]

    def _receive(self) -> Any:
        assert self._process.stdout
        while b"\0" not in self._unread:
            if not select.select([self._process.stdout], [], [], PATIENCE_SECONDS)[0]:
                raise TimeoutError("Chromium does not answer")
            if not (more := os.read(self._process.stdout.fileno(), 1 << 20)):
                raise EOFError("Chromium has ended")
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        match message.get("method"), message.get("params"):
            case "Runtime.exceptionThrown", {"exceptionDetails": details}:
                self.errors.append(details.get("exception", {}).get("description", str(details)))
            case "Log.entryAdded", {"entry": {"level": "error", "text": complaint}}:
                self.errors.append(complaint)
            case "Network.requestWillBeSent", {"request": {"url": url}}:
                self.requests.append(url)
            case "Page.loadEventFired", _:
                self._is_loaded = True
        return message

    def open(self, page: Path, fragment: str = "") -> None:
        """Loads a file afresh, even if only the fragment differs."""
        for url in ["about:blank", page.as_uri() + fragment]:
            self._is_loaded = False
            self.send("Page.navigate", url=url)
            while not self._is_loaded:
                self._receive()
        self.settle()

    def evaluate(self, script: str) -> Any:
        answer = self.send(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["result"].get("description", script))
        return answer["result"].get("value")

    def settle(self) -> None:
        """Waits until the page has been drawn."""
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def texts(self, selector: str) -> list[str]:
        """The text of each element that matches and takes room."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return list(
            self.evaluate(f"{found}.filter(e => e.checkVisibility()).map(e => e.textContent)")
        )

    def press(self, *keys: str, shift: bool = False) -> None:
        for key in keys:
            code = KEY_CODES.get(key, 0)
            for kind in ["keyDown", "keyUp"]:
                self.send(
                    "Input.dispatchKeyEvent",
                    type=kind,
                    key=key,
                    windowsVirtualKeyCode=code,
                    modifiers=SHIFT if shift else 0,
                )
        self.settle()

    def type(self, text: str) -> None:
        """Types characters, each of which the page's own key bindings see first."""
        for key in text:
            self.send("Input.dispatchKeyEvent", type="keyDown", key=key, text=key)
            self.send("Input.dispatchKeyEvent", type="keyUp", key=key)
        self.settle()

    def click(self, selector: str, holding: str = "") -> None:
        """Clicks with the mouse on the first element that matches and has that text in it."""
        element = f"""[...document.querySelectorAll({json.dumps(selector)})]
            .find(e => e.textContent.includes({json.dumps(holding)}))"""
        self.evaluate(f"{element}.scrollIntoView({{ block: 'center', inline: 'start' }})")
        # Scrolling makes a list replace its rows.
        self.settle()
        box = self.evaluate(f"{element}.getBoundingClientRect().toJSON()")
        x, y = box["left"] + min(box["width"] / 2, 60), box["top"] + box["height"] / 2
        for kind in ["mousePressed", "mouseReleased"]:
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.settle()

    def resize(self, width: int, height: int) -> None:
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **metrics)

    def prefer(self, scheme: str) -> None:
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.send("Emulation.setEmulatedMedia", features=features)

    def screenshot(self) -> bytes:
        return base64.b64decode(self.send("Page.captureScreenshot")["data"])
