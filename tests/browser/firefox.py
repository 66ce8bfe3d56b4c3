"""Drives headless Firefox through WebDriver BiDi, over a local WebSocket."""

import base64
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from browser import PATIENCE_SECONDS, Browser
from websocket import WebSocket

# WebDriver names the keys that are no characters by code points for private use.
KEYS = {
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Control": "\ue009",
    "Escape": "\ue00c",
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
    "Delete": "\ue017",
}

PREFERENCES = {
    # It is to reach nothing but this machine.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    # These save the time of starting processes and of drawing.
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.ipc.keepProcessesAlive.file": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "browser.newtabpage.enabled": False,
    "browser.sessionhistory.max_total_viewers": 0,
    "general.smoothScroll": False,
    "ui.prefersReducedMotion": 1,
}


def executable() -> str:
    """FIREFOX names the browser, if it is not on the path."""
    names = [os.environ["FIREFOX"]] if "FIREFOX" in os.environ else ["firefox-esr", "firefox"]
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise FileNotFoundError("install firefox-esr, or name a Firefox in FIREFOX")


class Firefox(Browser):
    def __init__(self) -> None:
        super().__init__()
        self._last_id = 0
        self._start("light")

    def _start(self, scheme: str) -> None:
        self._scheme = scheme
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        profile = Path(self._profile.name)
        preferences = {**PREFERENCES, "ui.systemUsesDarkTheme": int(scheme == "dark")}
        (profile / "user.js").write_text(
            "".join(f'user_pref("{key}", {json.dumps(it)});\n' for key, it in preferences.items())
        )
        flags = ["--headless", "--no-remote", "--remote-debugging-port=0"]
        self._process = subprocess.Popen(
            [executable(), *flags, "--profile", str(profile), "about:blank"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
        )
        try:
            self._socket = WebSocket(self._port(profile), "/session", PATIENCE_SECONDS)
            self.send("session.new", capabilities={})
            self.send("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"])
            self._tab = self.send("browsingContext.create", type="tab")["context"]
        except BaseException:
            self._process.kill()
            raise

    def _port(self, profile: Path) -> int:
        """Firefox chooses a free port, and writes it in its profile."""
        notice = profile / "WebDriverBiDiServer.json"
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (notice.exists() and notice.read_text().rstrip().endswith("}")):
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise TimeoutError("Firefox does not start")
            time.sleep(0.05)
        return int(json.loads(notice.read_text())["ws_port"])

    def close(self) -> None:
        self._socket.close()
        # Its other processes end with it, and the profile need not be saved.
        self._process.kill()
        self._process.wait()
        self._profile.cleanup()

    def send(self, method: str, **params: Any) -> Any:
        self._last_id += 1
        self._socket.send(json.dumps({"id": self._last_id, "method": method, "params": params}))
        while (message := json.loads(self._socket.receive())).get("id") != self._last_id:
            match message.get("method"), message.get("params"):
                case "log.entryAdded", {"level": "error", "text": complaint}:
                    self.errors.append(complaint)
                case "network.beforeRequestSent", {"request": {"url": url}}:
                    self.requests.append(url)
        if "error" in message:
            raise RuntimeError(f"{method}: {message['message']}")
        return message["result"]

    def _navigate(self, url: str) -> None:
        self.send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def _reload(self) -> None:
        self.send("browsingContext.reload", context=self._tab, wait="complete")

    def evaluate(self, script: str) -> Any:
        options = {"target": {"context": self._tab}, "awaitPromise": True}
        answer = self.send("script.evaluate", expression=script, **options)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{answer['exceptionDetails']['text']} in {script}")
        return plain(answer["result"])

    def _perform(self, device: str, actions: list[dict[str, Any]]) -> None:
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self._tab, actions=[source])

    def _press(self, key: str, modifiers: list[str]) -> None:
        keys = [KEYS.get(name, name) for name in [*modifiers, key]]
        down = [{"type": "keyDown", "value": it} for it in keys]
        self._perform("key", down + [{"type": "keyUp", "value": it} for it in reversed(keys)])

    def _click(self, x: float, y: float) -> None:
        press = [{"type": kind, "button": 0} for kind in ["pointerDown", "pointerUp"]]
        self._perform("pointer", [{"type": "pointerMove", "x": int(x), "y": int(y)}, *press])

    def _resize(self, width: int, height: int) -> None:
        viewport = {"width": width, "height": height}
        self.send("browsingContext.setViewport", context=self._tab, viewport=viewport)

    def prefer(self, scheme: str) -> None:
        # The protocol cannot change it, so it takes a new start.
        if scheme != self._scheme:
            self.close()
            self._start(scheme)
            if self._size:
                self.resize(*self._size)

    def screenshot(self) -> bytes:
        answer = self.send("browsingContext.captureScreenshot", context=self._tab)
        return base64.b64decode(answer["data"])


def plain(remote: dict[str, Any]) -> Any:
    """The protocol tags each value with its type."""
    match remote:
        case {"type": "array", "value": items}:
            return [plain(item) for item in items]
        case {"type": "object", "value": fields}:
            return {name: plain(value) for name, value in fields}
        case {"type": "number", "value": str(special)}:
            return float(special)
        case _:
            return remote.get("value")
