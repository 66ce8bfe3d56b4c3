"""Bootstraps the compiler in book/examples/selfhost, and compares the result with sic.

sic builds the first compiler, the first builds the second, and the second builds the third, which
must be the same bytes. The third is then given the repository's programs, random programs, and
copies of the former with one token changed. It must refuse what sic refuses, at a place that sic
reports, and whatever else it compiles must do what it does when sic compiles it.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

ROOT = Path(__file__).resolve().parents[2]
MAIN = "book/examples/selfhost/main.si"
FOLDERS = ["tests/programs", "book/assignments", "book/examples"]
# These are no whole programs.
PARTS = {"lib", "selfhost", "count.si", "digits.si", "hex.si"}
TOKEN = re.compile(r"""//.*|"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|\w+|[-+*/%&|^<>=!.]+|\S""")
SECONDS = 120

Case = TypeVar("Case")


class Run(NamedTuple):
    status: int
    output: bytes
    errors: str


class Difference(Exception):
    """The two compilers disagree."""


def run(*command: str | Path, stdin: bytes = b"") -> Run:
    ran = subprocess.run(command, input=stdin, capture_output=True, cwd=ROOT, timeout=SECONDS)
    return Run(ran.returncode, ran.stdout, ran.stderr.decode(errors="replace"))


def output_of(*command: str | Path) -> bytes:
    ran = run(*command)
    if ran.status != 0 or ran.errors:
        raise Difference(f"{' '.join(map(str, command))} ends with {ran.status}:\n{ran.errors}")
    return ran.output


def bootstrap(sic: Path, work: Path) -> Path:
    """Builds the three compilers, and gives the last."""
    first, second, third = (work / name for name in ["first", "second", "third"])
    output_of(sic, MAIN, "-o", first)
    assembly = work / "selfhost.asm"
    texts = []
    for builder, built in [(first, second), (second, third)]:
        texts.append(output_of(builder, MAIN))
        assembly.write_bytes(texts[-1])
        output_of(sic, assembly, "-o", built)
    if texts[0] != texts[1] or second.read_bytes() != third.read_bytes():
        raise Difference("the second and the third compiler differ")
    print("the second and the third compiler are the same bytes")
    return third


@dataclass
class Compilers:
    sic: Path
    selfhost: Path
    work: Path

    def compare_verdicts(self, source: Path) -> None:
        ours = run(self.selfhost, source)
        theirs = run(self.sic, source, "--stop-after", "evaluate-constants")
        if ours.status == theirs.status == 0:
            return
        place = ours.errors.partition(": error: ")[0]
        is_same_place = f"--> {place}\n" in theirs.errors
        if ours.status == theirs.status == 1 and is_same_place and not ours.output:
            return
        raise Difference(f"selfhost says ({ours.status}) {ours.errors}sic says {theirs.errors}")

    def compare_runs(self, source: Path, assembly: bytes, stdin: bytes) -> Run:
        with tempfile.NamedTemporaryFile(dir=self.work, suffix=".asm") as file:
            file.write(assembly)
            file.flush()
            ours = run(self.sic, "run", file.name, stdin=stdin)
        theirs = run(self.sic, "run", source, "--pipeline", "quick.ron", stdin=stdin)
        if ours != theirs:
            raise Difference(f"selfhost gives {ours!r:.500}\nsic gives {theirs!r:.500}")
        return ours

    def check_file(self, source: Path) -> None:
        stdin, expected = (ROOT / source.with_suffix(suffix) for suffix in [".in", ".out"])
        ours = run(self.selfhost, source)
        if ours.status != 0 and not expected.exists():
            return self.compare_verdicts(source)
        if ours.status != 0:
            raise Difference(f"selfhost refuses it: {ours.errors}")
        ran = self.compare_runs(source, ours.output, stdin.read_bytes() if stdin.exists() else b"")
        if expected.exists() and ran.output != expected.read_bytes():
            raise Difference(f"it does not print {expected.name}")

    def check_random(self, seed: int) -> None:
        """One program in five keeps to the core of Si."""
        generator = "si" if seed % 5 else "si-core"
        source = self.work / f"{generator}-{seed}.si"
        options = ["--generator", generator, "--seed", str(seed)]
        source.write_bytes(output_of(self.sic, "fuzz", "--print", *options))
        self.compare_runs(source, output_of(self.selfhost, source), b"12 -7 some input\n")

    def check_mutant(self, seed: int, texts: Sequence[str]) -> None:
        """Deletes one token of a program, or puts another before it or in its place."""
        chance = random.Random(seed)
        text = chance.choice(texts)
        tokens = [it for it in TOKEN.finditer(text) if not it[0].startswith("//")]
        old = chance.choice(tokens)
        # A word in the place of a word is what most often gets past the parser.
        alike = [it for it in tokens if it[0].isalnum() == old[0].isalnum()]
        other = chance.choice(alike)[0]
        new = chance.choice(["", f"{other} {old[0]}", other, other, other])
        source = self.work / f"mutant-{seed}.si"
        source.write_text(text[: old.start()] + new + text[old.end() :])
        self.compare_verdicts(source)


def count_failures(title: str, check: Callable[[Case], None], cases: Sequence[Case]) -> int:
    def fails(case: Case) -> bool:
        try:
            check(case)
        except (Difference, subprocess.TimeoutExpired) as difference:
            print(f"{title}: {case}: {difference}\n", file=sys.stderr)
            return True
        return False

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = sum(pool.map(fails, cases))
    print(f"{title}: {len(cases) - failures} of {len(cases)} agree with sic", flush=True)
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sic", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--random", type=int, default=1000, help="how many random programs")
    parser.add_argument("--mutants", type=int, default=500, help="how many changed programs")
    args = parser.parse_args()

    found = (path.relative_to(ROOT) for it in FOLDERS for path in (ROOT / it).rglob("*.si"))
    files = sorted(path for path in found if not PARTS & set(path.parts))
    tests = [(ROOT / path).read_text() for path in files if path.parts[0] == "tests"]
    texts = [text for text in tests if "\nimport " not in text]
    assert texts, "the test programs are missing"
    with tempfile.TemporaryDirectory() as folder:
        sic, work = args.sic.resolve(), Path(folder)
        both = Compilers(sic, bootstrap(sic, work), work)
        randoms, mutants = (range(args.seed, args.seed + it) for it in [args.random, args.mutants])
        failures = count_failures("the repository's programs", both.check_file, files)
        failures += count_failures("random programs", both.check_random, randoms)
        failures += count_failures("mutants", lambda seed: both.check_mutant(seed, texts), mutants)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
