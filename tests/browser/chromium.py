"""Drives headless Chromium through its DevTools protocol, over a pair of pipes."""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
from typing import Any

from browser import PATIENCE_SECONDS, Browser

KEY_CODES = {
    "Backspace": 8,
    "Tab": 9,
    "Enter": 13,
    "Escape": 27,
    " ": 32,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
    "Delete": 46,
}
MODIFIERS = {"Control": 2, "Shift": 8}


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
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
        "--no-first-run",
    ]
    # Chromium's sandbox refuses to start as root.
    return [found, *flags, *(["--no-sandbox"] if os.geteuid() == 0 else [])]


class Chromium(Browser):
    def __init__(self) -> None:
        super().__init__()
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

    def _load(self, method: str, **params: Any) -> None:
        self._is_loaded = False
        self.send(method, **params)
        while not self._is_loaded:
            self._receive()

    def _navigate(self, url: str) -> None:
        self._load("Page.navigate", url=url)

    def _reload(self) -> None:
        self._load("Page.reload")

    def evaluate(self, script: str) -> Any:
        answer = self.send(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["result"].get("description", script))
        return answer["result"].get("value")

    def _press(self, key: str, modifiers: list[str]) -> None:
        is_letter = len(key) == 1 and key.isascii() and key.isalpha()
        event = {
            "key": key,
            "windowsVirtualKeyCode": ord(key.upper()) if is_letter else KEY_CODES.get(key, 0),
            "modifiers": sum(MODIFIERS[name] for name in modifiers),
        }
        text = "\r" if key == "Enter" else key
        is_typed = len(text) == 1 and "Control" not in modifiers
        self.send("Input.dispatchKeyEvent", type="keyDown", text=text * is_typed, **event)
        self.send("Input.dispatchKeyEvent", type="keyUp", **event)

    def _click(self, x: float, y: float) -> None:
        for kind in ["mousePressed", "mouseReleased"]:
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def _resize(self, width: int, height: int) -> None:
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **metrics)

    def prefer(self, scheme: str) -> None:
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.send("Emulation.setEmulatedMedia", features=features)

    def screenshot(self) -> bytes:
        return base64.b64decode(self.send("Page.captureScreenshot")["data"])
