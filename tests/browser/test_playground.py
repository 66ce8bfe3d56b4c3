"""Tests the playground in real browsers. `.ci/playground --test` builds the site and runs this."""

import re
from urllib.parse import parse_qsl

from harness import DESKTOP, PHONE, PROJECTOR, main

from playground import AREA, BOOK, PlaygroundTest, book_address

SMALL = "fn main(): int {\n    out(40 + 2);\n    return 0;\n}\n"


def in_main(body: str) -> str:
    return f"fn main(): int {{ {body} }}"


class Playground(PlaygroundTest):
    def test_typing_changes_the_passes_and_the_output_and_marks_mistakes(self) -> None:
        self.open(program=SMALL)
        self.assertEqual(self.text("#heading h2"), "emit-nasm")
        self.assertEqual(self.text("#output"), "42\n")
        self.assertIn("C is left out", self.text("#no-c"))

        self.select("40")
        self.browser.type("nope")
        self.wait()
        self.assertEqual(self.text(".editor u.error"), "nope")
        self.assertIn("program.si:2:9", self.text("#messages"))

        self.select("nope")
        self.browser.type("775")
        self.wait()
        self.assertEqual((self.text("#output"), self.text("#messages")), ("777\n", ""))
        self.assertIn("777", self.text("#view"))
        self.assertTrue(self.browser.evaluate(f"document.activeElement === {AREA}"))

        self.browser.click(".editor .numbers .line", "2")
        self.assertIn("777", self.text("#view .lit"))

    def test_a_reload_and_a_link_keep_the_program_the_pipeline_and_the_place(self) -> None:
        self.open(program=SMALL, pipeline="naive.ron", skip="remove-jumps", view="frame")
        self.browser.click("#desk button", "Pipeline")
        self.paste(self.editor_text() + "// mine é")
        self.browser.click("#desk button", "Program")
        self.select("40")
        self.browser.type("7")
        self.browser.reload()
        self.wait()
        self.assertEqual(self.text("#output"), "9\n")

        self.browser.wait_for("location.hash.includes('typed=') && location.hash === link()")
        address = self.browser.evaluate(
            "localStorage.clear(), sessionStorage.clear(), location.href"
        )
        self.browser.open(address)
        self.wait()
        self.assertEqual(self.editor_text(), SMALL.replace("40", "7"))
        self.assertEqual(self.text("#tabs [aria-current=true]"), "Frames")
        self.assertIn("remove-jumps", self.text("#switched-off"))
        self.browser.click("#desk button", "Pipeline")
        self.assertTrue(self.editor_text().endswith("// mine é"))

        self.browser.evaluate("location.hash = 'example=add.si&pipeline=naive.ron&pass=flatten'")
        self.browser.wait_for("byId('output').textContent === '42\\n'")
        self.assertEqual(self.text("#heading h2"), "flatten")
        self.browser.evaluate("location.hash = 'typed=eJyrVio'")
        self.browser.wait_for("byId('messages').textContent.includes('cut short')")

    def test_a_pass_is_switched_off_at_a_cost_and_the_pipeline_is_type_checked(self) -> None:
        self.open(example="collatz.si", **{"pass": "allocate-registers"})
        self.browser.wait_for("byId('cost').textContent.includes('instructions')")
        foretold, before = self.text("#cost"), self.instructions()
        self.browser.click("#switch-off")
        self.wait()
        self.assertGreater(self.instructions(), before)
        self.assertTrue(foretold.startswith(f"+{self.instructions() - before:,} instructions"))
        self.assertIn(foretold, self.text("#switched-off"))
        self.browser.click("#check")
        self.browser.wait_for("byId('check-verdict').className === 'passed'")

        self.browser.click("#switched-off button")
        self.wait()
        self.assertEqual(self.instructions(), before)

        self.browser.click("#desk button", "Pipeline")
        self.paste(self.editor_text().replace('Pass("parse"),', ""))
        self.assertIn("but is given si-tokens", self.text("#messages"))
        self.assertEqual(self.text(".editor u.error"), '"uniquify"')

    def instructions(self) -> int:
        return int(re.sub(r"\D", "", self.text("#status").split(" ")[0]))

    def test_an_example_reads_its_input_and_assembly_is_stepped_through(self) -> None:
        self.open(example="words.si", pipeline="naive.ron")
        self.assertEqual(self.text("#output"), (BOOK / "examples/words.out").read_text())
        self.browser.click("#desk button", "Input")
        self.paste("zebra zebra")
        self.assertIn("zebra", self.text("#output"))
        self.browser.click("#tabs button", "Run")
        self.browser.wait_for("recording.steps.length > 100")

        self.browser.click("#desk button", "Program")
        self.choose("#examples", "factorial.s")
        self.assertIn("rax = 6", self.text("#status"))
        self.assertEqual(self.text("#tabs [aria-current=true]"), "Run")
        self.browser.evaluate("update({ step: 2 })")
        self.assertIn("callq factorial", self.text(".editor .backdrop .ran"))

        self.choose("#examples", "own")
        self.assertIn("zebra", self.text("#output"))

    def test_a_recording_starts_at_a_chosen_function_or_line(self) -> None:
        self.open(example="collatz.si", pipeline="naive.ron", view="run", function="fib", line="19")
        for start in ["fib", "line 19"]:
            self.browser.click(".stepper button", "Step")
            self.browser.click("button", "Record from…")
            self.browser.click("dialog button", f"Record from {start}")
            self.wait()
            self.assertEqual(self.text(".remark"), f"Recorded from {start}.")
            self.assertEqual(self.browser.texts(".stack th"), ["main", "fib"])

    def test_tab_indents_the_selected_lines_and_a_closing_brace_returns(self) -> None:
        self.open(program=SMALL, pipeline="naive.ron")
        self.select("2);\n    ret")
        self.browser.press("Tab")
        self.assertEqual(self.editor_text(), SMALL.replace("    ", " " * 8))
        self.browser.press("Tab", shift=True)
        self.assertEqual(self.editor_text(), SMALL)
        self.select("return 0;")
        self.browser.type("if (true) {\n")
        self.browser.press("}", shift=True)
        self.assertIn("    if (true) {\n    }\n", self.editor_text())
        self.browser.press("Escape", "Tab")
        self.assertFalse(self.browser.evaluate(f"document.activeElement === {AREA}"))
        self.wait()

    def test_a_program_in_c_is_told_that_c_is_left_out(self) -> None:
        self.open(program="#include <stdio.h>\nint main(void) {}")
        self.assertIn("looks like C", self.text("#messages"))

    def test_the_steppers_panes_do_not_overlap_on_a_phone(self) -> None:
        self.browser.resize(*PHONE)
        self.open(example="factorial.s")
        self.assertTrue(
            self.browser.evaluate("""[...document.querySelectorAll(".machine .pane")]
                .map(pane => pane.getBoundingClientRect())
                .every((box, at, all) => !at || box.top >= all[at - 1].bottom)""")
        )

    def test_work_without_end_gives_a_message_and_the_page_goes_on(self) -> None:
        self.open(program=SMALL, pipeline="naive.ron")
        nest = "(" * 9000 + "1" + ")" * 9000
        for program, where, words in [
            (in_main("while (true) {}"), "#status", "endless loop"),
            (in_main("return 1 + main();"), "#status", "overflows its stack"),
            (in_main("return len(new [long](2_000_000_000));"), "#status", "out of memory"),
            (in_main(f"return {nest};"), "#messages", "too deeply"),
        ]:
            self.paste(program)
            self.assertIn(words, self.text(where))
        self.paste(SMALL)
        self.assertEqual(self.text("#output"), "42\n")

        late = self.browser.evaluate("""import("./compiler.js").then(({ Compiler }) => {
            const run = { language: "asm", program: "main: jmp main", pipeline: "" };
            return new Compiler(0.001).ask({ run });
        })""")
        self.assertIn("was stopped after", late["failure"])

    def test_everything_fits_each_screen(self) -> None:
        self.open(example="add.si", pipeline="naive.ron", skip="remove-jumps")
        for width, height in [DESKTOP, PROJECTOR, PHONE]:
            self.browser.resize(width, height)
            self.browser.settle()
            for part in [".editor", "#view", "#check", "#copy-link", "#show-about", "#language"]:
                box = self.browser.evaluate(
                    f"document.querySelector('{part}').getBoundingClientRect().toJSON()"
                )
                with self.subTest(width=width, part=part):
                    self.assertGreater(box["height"], 100 if part in [".editor", "#view"] else 15)
                    self.assertLessEqual(box["right"], width)
                    self.assertLessEqual(box["bottom"], height)

    def test_every_program_that_the_book_links_to_runs(self) -> None:
        self.assertTrue((BOOK / "html/index.html").exists(), "run .ci/book first")
        script = "[...document.querySelectorAll('main a[href*=\"play/\"]')].map(a => a.hash)"
        links: list[dict[str, str]] = []
        for page in sorted((BOOK / "src").glob("*.md")):
            if "```si" in page.read_text() or page.stem == "programs":
                self.browser.open(f"{book_address()}/{page.stem}.html")
                links += [dict(parse_qsl(it[1:])) for it in self.browser.evaluate(script)]
        self.assertEqual(sum("example" in parts for parts in links), 4)
        programs = [parts.get("program", "").strip() for parts in links]
        self.assertIn((BOOK / "examples/add.si").read_text().strip(), programs)
        for parts in links:
            with self.subTest(**parts):
                self.open(**parts)
                self.assertIn("exits with status", self.text("#status"))
                self.assertEqual(self.text("#messages"), "")


if __name__ == "__main__":
    main()
