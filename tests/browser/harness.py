"""Runs one set of tests in each browser. BROWSERS names those to use, with spaces between."""

import atexit
import functools
import os
import subprocess
import sys
import unittest
from collections.abc import Callable
from urllib.parse import urlsplit

from browser import Browser
from chromium import Chromium
from firefox import Firefox

BROWSERS: dict[str, Callable[[], Browser]] = {"chromium": Chromium, "firefox": Firefox}
DESKTOP, PROJECTOR, PHONE = (1440, 900), (1024, 768), (390, 844)


def chosen_browsers() -> list[str]:
    return os.environ.get("BROWSERS", "").split() or list(BROWSERS)


@functools.cache
def shared_browser() -> Browser:
    browser = BROWSERS[chosen_browsers()[0]]()
    atexit.register(browser.close)
    return browser


class BrowserTest(unittest.TestCase):
    """A test that also fails if a script throws, or the page asks another machine for anything."""

    def setUp(self) -> None:
        self.browser = shared_browser()
        self.browser.errors.clear()
        self.browser.requests.clear()
        self.browser.resize(*DESKTOP)

    def tearDown(self) -> None:
        self.browser.evaluate("try { localStorage.clear(); } catch {}")
        self.assertEqual(self.browser.errors, [])
        hosts = {urlsplit(url).hostname for url in self.browser.requests}
        self.assertLessEqual(hosts, {None, "localhost", "127.0.0.1"})

    def text(self, selector: str) -> str:
        return "\n".join(self.browser.texts(selector))


def main() -> None:
    """Runs the tests of the main file. Several browsers work side by side, a process for each."""
    names = chosen_browsers()
    if len(names) == 1:
        unittest.main()
    runs = [
        subprocess.Popen(
            [sys.executable, "-B", *sys.argv],
            env={**os.environ, "BROWSERS": name},
            stderr=subprocess.PIPE,
            text=True,
        )
        for name in names
    ]
    for name, run in zip(names, runs, strict=True):
        print(f"In {name}:\n{run.communicate()[1]}", file=sys.stderr)
    sys.exit(any(run.returncode for run in runs))
