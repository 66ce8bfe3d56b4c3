"""Measures how long after a key the playground shows a program of 50 lines again.

`.ci/playground --bench` runs this. It prints times, and judges none.
"""

import statistics

from harness import BROWSERS, DESKTOP, chosen_browsers

from playground import AREA, BOOK, PlaygroundTest

KEYS = 15
# From the key's event until the frame that shows the new passes has been drawn.
STOPWATCH = f"""{{
    let start = 0;
    window.times = [];
    {AREA}.addEventListener("keydown", (event) => (start = event.timeStamp));
    const stop = () => times.push(performance.now() - start);
    watch(["data"], () => requestAnimationFrame(() => setTimeout(stop)));
}}"""


def program() -> str:
    """Two of the book's examples as one: loops, recursion, structs, arrays and a closure."""
    collatz, tour = [(BOOK / "examples" / name).read_text() for name in ["collatz.si", "tour.si"]]
    text = collatz[: collatz.index("fn main")] + "// A list of numbers.\n" + tour
    return text.replace(
        "    return 0;",
        "    for (i in 1..6) {\n        out(collatz(i) + fib(i));\n    }\n    return 0;",
    )


def measure(page: PlaygroundTest, pipeline: str) -> str:
    page.open(program=program(), pipeline=pipeline)
    page.browser.evaluate(STOPWATCH)
    digit = "6"
    for count in range(1, KEYS + 1):
        page.select(f"{digit}) {{\n        out")
        digit = "7" if digit == "6" else "6"
        page.browser.evaluate(f"{AREA}.selectionEnd = {AREA}.selectionStart + 1")
        page.browser.type(digit)
        times = page.browser.wait_for(f"times.length == {count} && times")
        page.wait()
    median = statistics.median(times)
    return f"first {times[0]:.0f} ms, median {median:.0f} ms, slowest {max(times):.0f} ms"


def main() -> None:
    page = PlaygroundTest()
    print(f"{len(program().splitlines())} lines, {KEYS} keys")
    for name in chosen_browsers():
        page.browser = BROWSERS[name]()
        page.browser.resize(*DESKTOP)
        for pipeline in ["default.ron", "naive.ron"]:
            print(f"{name:<9} {pipeline:<12} {measure(page, pipeline)}")
        page.browser.close()


if __name__ == "__main__":
    main()
