"""Uses the page of `sic explore` as a reader would. `.ci/browser` runs this."""

import json
import os
import re
import subprocess
import textwrap

from harness import DESKTOP, PHONE, PROJECTOR, main
from pages import (
    AFTER,
    BEFORE,
    EXAMPLES,
    PageTest,
    explore,
    naive,
    optimised,
    sudoku,
    written,
)


class Basics(PageTest):
    def test_an_s_expression_is_cut_into_the_tokens_of_scheme(self) -> None:
        self.browser.open(naive())
        line = json.dumps(r"  (set-car! is-null?.3 #\( -5)")
        tokens = self.browser.evaluate(f"tokenise({line}).map((it) => [it.text, it.kind])")
        self.assertEqual(
            [token for token in tokens if token[0].strip("() ")],
            [["set-car!", "keyword"], ["is-null?.3", ""], ["#\\(", "string"], ["-5", "number"]],
        )

    def test_arrows_step_through_the_passes_and_shift_skips_the_idle(self) -> None:
        self.browser.open(naive(), "#pass=uniquify")
        self.browser.press("ArrowDown")
        self.assertEqual(self.chosen_pass(), "type-check")
        self.browser.press("ArrowRight")
        self.assertEqual(self.text('.pass.idle[aria-current="true"] .name'), "check-returns")
        self.browser.press("ArrowDown", shift=True)
        self.assertEqual(self.chosen_pass(), "lower-updates")
        self.browser.press("ArrowUp", shift=True)
        self.assertEqual(self.chosen_pass(), "type-check")
        self.browser.press("End")
        self.assertEqual(self.chosen_pass(), "link")

    def found_passes(self, typed: str) -> set[str]:
        self.browser.press("Escape", "/")
        self.browser.type(typed)
        return {name.split(":")[0] for name in self.browser.texts(".pass .name")}

    def test_typing_finds_a_pass_by_any_of_its_names(self) -> None:
        self.browser.open(optimised())
        self.browser.press("h")
        for typed in ["licm", "LICM", "Loop invariant code-motion", "hoist inv"]:
            self.assertEqual(self.found_passes(typed), {"hoist-invariants"}, typed)
            self.assertRegex(self.chosen_pass(), "^hoist-invariants")
        self.assertIn("LICM", self.text("#heading .known-as"))
        for typed in ["gvn", "cse", "sccp", "dce", "mem2reg", "inlining", "register alloc"]:
            self.assertTrue(self.found_passes(typed), typed)
        self.assertEqual(self.found_passes("no such pass"), set())
        self.assertIn("No pass", self.text("#no-match"))

    def test_the_arrows_keep_to_the_found_passes_until_escape(self) -> None:
        self.browser.open(optimised())
        self.found_passes("number-values")
        self.browser.press(*["ArrowUp"] * len(self.browser.texts(".pass")), "Enter", "ArrowDown")
        self.assertEqual(self.chosen_pass(), "number-values:2")
        self.browser.press("Escape")
        self.assertIn("optimise", self.browser.texts(".group-head .title"))
        self.assertEqual(self.chosen_pass(), "number-values:2")

    def test_the_example_in_a_description_keeps_its_layout(self) -> None:
        explained = subprocess.check_output([os.environ["SIC"], "explain", "licm"], text=True)
        self.browser.open(optimised(), "#pass=hoist-invariants")
        self.browser.press("a")
        example = self.browser.texts("dialog pre")[0]
        self.assertIn(f"\n\n{textwrap.indent(example, '    ')}\n\n", explained)

    def test_only_what_changed_is_marked(self) -> None:
        self.browser.open(naive(), "#pass=lower-updates&function=collatz")
        self.assertRegex(self.text(f"{BEFORE} .removed"), r"^10 +steps\.2 \+= 1;$")
        self.assertRegex(self.text(f"{AFTER} .added"), r"^10 +steps\.2 = steps\.2 \+ 1;$")
        self.assertIn("steps.2", self.browser.texts(f"{AFTER} .marked"))
        self.assertNotIn("1", self.browser.texts(f"{AFTER} .marked"))
        self.assertNotIn("fib", self.text(AFTER))

    def test_a_link_keeps_the_place(self) -> None:
        self.browser.open(optimised())
        self.browser.press("f", "ArrowDown", "Enter", "3")
        self.found_passes("number-values:2")
        self.browser.press("Escape")
        self.browser.click("#source .line", "3 * n + 1")
        fragment = self.address()
        self.assertEqual(fragment, "#pass=number-values:2&view=flow&function=collatz&line=8")
        seen = self.text("#main")
        self.browser.open(optimised(), fragment)
        self.assertEqual(self.text("#main"), seen)
        self.assertIn("* 3", self.text(".block .lit"))

    def test_a_wrong_link_opens_the_start(self) -> None:
        self.browser.open(naive(), "#pass=no&view=no&function=no&line=999&step=-1&file=%")
        self.assertEqual(self.chosen_pass(), "input")

    def test_a_click_leads_from_source_to_assembly_and_back(self) -> None:
        self.browser.open(naive(), "#pass=emit-nasm")
        self.browser.click("#source .line", "n = n / 2")
        self.assertIn("idiv", self.text(f"{AFTER} .lit"))
        self.browser.click(f"{AFTER} .line", "imul")
        self.assertIn("n = 3 * n + 1;", self.text("#source .lit"))
        self.browser.press("2")
        self.assertLessEqual({"parse", "emit-nasm"}, set(self.browser.texts(".who b")))
        self.browser.press("k", "k")
        self.assertIn("n = n / 2;", self.text("#source .lit"))

    def test_the_stepper_goes_forward_and_back(self) -> None:
        self.browser.open(naive(), "#line=17")
        self.browser.press("7", "n")
        self.assertEqual(self.browser.texts(".stack th"), ["main", "fib"])
        self.assertRegex(self.text(".stack tr"), r"return address \(line 24\)")
        self.assertRegex(self.text(".stack tr"), r"…....1n\.1")
        self.assertRegex(self.text(".registers .changed"), r"^rax1$")
        there = self.text("#view")
        self.browser.press("ArrowRight", "ArrowRight")
        self.assertNotEqual(self.text("#view"), there)
        self.browser.press("ArrowLeft", "ArrowLeft")
        self.assertEqual(self.text("#view"), there)
        self.browser.press("End")
        self.assertEqual(self.text(".output"), "1\n2\n9\n5\n10\nThe program exits with status 0.")
        self.browser.press("Home")
        self.assertIn("Nothing", self.text(".output"))

    def test_it_opens_on_the_pass_and_function_at_fault(self) -> None:
        breaker = ["--check", "--insert-after", "enter-ssa=sed s/Add/Sub/"]
        self.browser.open(explore(EXAMPLES / "add.si", *breaker, status=3))
        self.assertEqual(self.chosen_pass(), "sed")
        self.assertEqual(self.browser.evaluate("document.getElementById('function').value"), "add")
        self.assertIn('it prints "-2\\n"', self.text("#failure"))
        self.assertEqual(self.browser.texts(f"{AFTER} .marked"), ["-"])
        self.browser.press("ArrowUp")
        self.assertEqual(self.text("#failure"), "")

    def test_it_opens_on_a_pass_that_made_nothing(self) -> None:
        page = explore(EXAMPLES / "add.si", "--replace", "flatten=false", status=3)
        self.browser.open(page)
        self.assertEqual(self.chosen_pass(), "flatten")
        self.assertIn("a.1 + b.2", self.text(BEFORE))

    def test_source_text_stays_text(self) -> None:
        nasty = "</script><img src=x onerror=alert(1)><!-- \u2028 &lt;"
        source = written("<b>&.si", f'// {nasty}\nfn main(): int {{ print("{nasty}"); return 0; }}')
        self.browser.open(explore(source, "--pipeline", "quick.ron"), "#pass=parse")
        self.assertEqual(self.text("#title"), "<b>&.si")
        self.assertEqual(self.text("#source").count(nasty), 2)
        self.assertIn("</script><img", self.text(AFTER))
        self.assertEqual(self.browser.evaluate("document.images.length"), 0)

    def test_tabs_stop_at_every_fourth_column_of_the_text(self) -> None:
        source = written("tabs.si", "fn main(): int {\n\treturn\t0;\n}")
        self.browser.open(explore(source, "--pipeline", "quick.ron"))
        self.assertEqual(self.text("body").count("    return  0;"), 2)

    def test_no_two_nodes_of_a_graph_overlap(self) -> None:
        overlaps = """{
            const nodes = [...document.querySelectorAll(".block, .node")];
            const boxes = nodes.map(node => node.getBoundingClientRect());
            const reaches = (a, b) => a.right > b.left && a.bottom > b.top;
            const overlaps = a => boxes.some(b => a !== b && reaches(a, b) && reaches(b, a));
            [boxes.length, boxes.filter(overlaps).length]
        }"""
        for view in ["flow", "interference"]:
            self.browser.open(optimised(), f"#pass=allocate-registers&view={view}")
            for name in ["collatz", "fib", "main"]:
                link = f"{view} of {name}"
                self.browser.evaluate(f"update({{ name: '{name}' }})")
                count, overlapping = self.browser.evaluate(overlaps)
                self.assertGreater(count, 3, link)
                self.assertEqual(overlapping, 0, link)

    def test_an_outside_allocator_that_gives_rivals_one_register_is_caught(self) -> None:
        edit = 's/"form": *"Var", *"value": *"[^"]*"/"form":"Reg","value":"rcx"/g'
        command = f"allocate-registers=sed '{edit}'"
        page = explore(EXAMPLES / "gcd.si", "--replace", command, "-S")
        self.browser.open(page, "#pass=allocate-registers&view=interference&function=gcd")
        self.assertEqual(set(self.browser.texts(".node small")), {"rcx"})
        self.assertTrue(self.browser.texts(".link.clash"))

    def test_a_tab_goes_to_a_stage_that_has_its_picture(self) -> None:
        self.browser.open(optimised(), "#function=collatz")
        self.browser.click("#tabs button", "Interference")
        self.assertEqual(self.chosen_pass(), "allocate-registers")
        self.assertIn("rax", self.browser.texts(".node small"))
        self.browser.click("#tabs button", "Live ranges")
        self.assertIn("n.1", self.browser.texts(".range text"))
        self.browser.click("#tabs button", "Frames")
        self.assertIn("return address", self.browser.texts(".region .content"))

    def test_every_view_of_every_language_of_a_c_program_draws(self) -> None:
        self.browser.open(explore(EXAMPLES / "primes.c"), "#line=10")
        blank = self.browser.evaluate("""views.flatMap(({ id }) => stages.filter(({ index }) => {
            // Of the passes that keep their language, every eighth will do.
            if (sizes[index].isIdle || (stages[index].keepsLanguage && index % 8)) return false;
            Object.assign(state, { stage: index, view: id });
            announce(["stage", "view"]);
            return !byId("view").textContent;
        }).map(stage => `${id} ${stage.id}`))""")
        self.assertEqual(blank, [])

    def test_a_long_program_has_elements_only_for_the_lines_in_view(self) -> None:
        body = "".join(f"    out({number});\n" for number in range(1000))
        source = written("long.si", f"fn main(): int {{\n{body}    return 0;\n}}\n")
        self.browser.open(explore(source, "--pipeline", "quick.ron"), "#pass=size-jumps&line=900")
        self.assertLess(len(self.browser.texts(".line")), 300)
        self.assertIn("898", self.text(f"{BEFORE} .lit"))
        self.assertIn("898", self.text(f"{AFTER} .lit"))

    def test_the_theme_follows_the_system_until_it_is_switched(self) -> None:
        def is_dark() -> bool:
            colour = self.browser.evaluate("getComputedStyle(byId('main')).backgroundColor")
            return int(colour.removeprefix("rgb(").split(",")[0]) < 128

        self.browser.prefer("dark")
        self.browser.open(naive())
        self.assertTrue(is_dark())
        self.browser.prefer("light")
        self.browser.open(naive())
        self.assertFalse(is_dark())
        self.browser.press("t")
        self.assertTrue(is_dark())


class Passes(PageTest):
    def phases(self) -> list[str]:
        return self.browser.texts(".phase-group > .group-head .title")

    def test_the_list_opens_as_a_few_phases_and_no_phase_is_much_longer_than_its_box(self) -> None:
        self.browser.open(optimised())
        self.assertEqual(self.phases(), ["si", "optimise", "x86", "link"])
        for phase in self.phases():
            self.browser.click(".phase-group > .group-head", phase)
            self.assertEqual(len(self.browser.texts(".phase-group > .members")), 1)
            self.assertLess(self.each("#passes", "e => e.scrollHeight / e.clientHeight")[0], 2.5)
        self.browser.click(".pass", "assemble")
        self.assertEqual(self.chosen_pass(), "assemble")

    def test_a_pipeline_of_ones_own_is_grouped_by_its_files_repeats_and_languages(self) -> None:
        written("tidy.ron", 'Pipeline(steps: [Pass("simplify-algebra"), Pass("merge-blocks")])')
        steps = """FrontEnds, Pass("enter-ssa"), Repeat(max: 4, steps: [Include("tidy.ron")]),
            Include("tidy.ron"), Pass("leave-ssa"), Pass("lower-checks"), Include("x86.ron")"""
        written("inner.ron", f"Pipeline(steps: [{steps}])")
        pipeline = written("outer.ron", 'Pipeline(steps: [Include("inner.ron")])')
        page = explore(EXAMPLES / "collatz.si", "--pipeline", str(pipeline))
        self.browser.open(page, "#pass=enter-ssa")
        self.assertEqual(self.phases(), ["si", "ssa", "tac", "x86"])
        self.assertEqual(self.browser.texts(".members .title"), ["repeat ×2", "tidy"])
        self.assertEqual(self.browser.texts(".members .name"), ["enter-ssa"])
        self.browser.press("ArrowDown")
        self.assertEqual(self.browser.texts(".iteration"), ["iteration 1", "iteration 2"])
        self.assertEqual(self.text('.pass[aria-current="true"] .name'), "simplify-algebra")

    def test_a_link_may_use_a_textbooks_name(self) -> None:
        self.browser.open(optimised(), "#pass=LICM")
        self.assertEqual(self.chosen_pass(), "hoist-invariants")

    def test_a_pass_that_left_the_function_alone_says_which_it_changed(self) -> None:
        self.browser.open(naive(), "#pass=lower-updates&function=fib")
        self.assertRegex(self.text(".elsewhere"), "left fib alone, and changed collatz")
        self.browser.click(".elsewhere .chip", "collatz")
        self.assertEqual((self.chosen_function(), self.text(".elsewhere")), ("collatz", ""))
        self.browser.open(naive(), "#pass=check-returns&function=fib")
        self.assertIn("nothing in the whole program", self.text(".elsewhere"))


class Links(PageTest):
    def test_back_returns_to_each_earlier_place_but_not_to_each_step_of_a_run(self) -> None:
        self.browser.open(naive(), "#pass=parse")
        self.browser.press("ArrowDown")
        self.browser.click("#source .line", "n = n / 2")
        self.browser.press("7", "ArrowRight", "ArrowRight")
        self.assertEqual(self.place()["step"], "2")
        self.browser.back()
        self.assertEqual(self.place(), {"pass": "uniquify", "line": "6"})
        self.browser.back(2)
        self.assertEqual((self.chosen_pass(), self.text(".lit")), ("parse", ""))
        self.browser.back(-3)
        self.assertRegex(self.text(".position"), "^step 2 ")

    def test_a_link_to_a_picture_with_all_functions_chosen_opens_that_picture(self) -> None:
        self.browser.open(optimised(), "#view=flow")
        drawn = set()
        for line in ["n = n / 2", "if (n < 2)", "out("]:
            self.browser.click("#source .line", line)
            self.browser.press("Escape")
            seen = self.text(".drawing")
            drawn.add(seen)
            self.browser.open(optimised(), self.address())
            self.assertEqual(
                (self.text(".drawing"), self.chosen_function()), (seen, "All functions")
            )
        self.assertEqual(len(drawn), 3)

    def test_a_view_with_no_pass_opens_at_one_that_has_its_picture(self) -> None:
        self.browser.open(optimised())
        parts = {"flow": ".block", "ranges": ".range", "interference": ".node", "frame": ".region"}
        for view, part in parts.items():
            self.browser.evaluate(f"location.hash = 'view={view}&function=fib'")
            self.browser.wait_for(f"state.view === '{view}'")
            self.assertTrue(self.browser.texts(part), view)

    def test_the_looks_of_the_page_outlast_a_reload(self) -> None:
        def looks() -> list[str]:
            return self.each(
                "#main", "e => (s => s.backgroundColor + s.fontSize)(getComputedStyle(e))"
            )

        self.browser.open(naive())
        usual, width = looks(), self.width("#main")
        self.browser.press("t", "+", "l", "s")
        chosen = looks()
        self.assertNotEqual(chosen, usual)
        self.browser.reload()
        self.assertEqual(looks(), chosen)
        self.assertGreater(self.width("#main"), width + 300)
        self.browser.click(".fold-panel", "Source")
        self.assertIn("fn collatz", self.text("#source .line"))


class Lines(PageTest):
    def test_a_click_on_a_lit_line_of_assembly_shows_the_source(self) -> None:
        self.browser.resize(*PHONE)
        self.browser.open(naive(), "#pass=emit-nasm&line=8")
        self.assertEqual(self.text("#source .line"), "")
        self.browser.click("#view .lit", "imul")
        self.assertIn("n = 3 * n + 1;", self.text("#source .lit"))
        self.assertIn("imul", self.text("#view .lit"))
        self.browser.click("#source .lit")
        self.assertEqual(self.text(".line.lit"), "")

    def test_a_comment_and_the_first_j_keep_the_chosen_function(self) -> None:
        self.browser.open(naive(), "#pass=parse&function=fib")
        self.browser.press("j")
        self.assertEqual(self.chosen_function(), "fib")
        self.assertIn("fn fib", self.text("#source .lit"))
        self.browser.evaluate("source.rows.scrollTo(0)")
        self.browser.click("#source .line", "// The steps")
        self.assertEqual(self.chosen_function(), "fib")
        self.browser.press("j")
        self.assertEqual(self.chosen_function(), "collatz")

    def test_n_and_p_start_from_where_the_reader_is(self) -> None:
        body = "".join(f"x += {n};\n" + "out(x);\n" * 60 for n in range(5))
        source = written("far.si", f"fn main(): int {{\nlet x = 0;\n{body}return 0;\n}}\n")
        self.browser.open(explore(source, "--stop-after", "lower-updates"), "#pass=lower-updates")
        self.assertIn("+= 0", self.text(f"{BEFORE} .picked"))
        self.browser.evaluate(
            f"document.querySelector('{AFTER}').scrollTop = 130 * measureCode().row"
        )
        self.browser.press("n")
        self.assertIn("+= 3", self.text(f"{BEFORE} .picked"))
        self.browser.evaluate("light(70)")
        self.browser.press("p")
        self.assertIn("+= 1", self.text(f"{BEFORE} .picked"))

    def test_keys_pick_a_line_of_assembly_in_every_view_of_code(self) -> None:
        self.browser.open(naive(), "#pass=lower-calls&function=collatz&line=8")
        for view in "1347":
            self.browser.press(view, *"JJJJ")
            self.browser.press("J", "K")
            [number] = self.browser.texts("#source .lit .gutter")
            self.assertEqual(self.each("#view .picked", "e => e.dataset.place")[-1], number, view)
            self.browser.press("Escape")
        self.browser.press("J", "s", "Enter")
        self.assertTrue(self.text("#source .lit"))


class Sizes(PageTest):
    def test_a_changed_word_is_in_sight_on_any_screen(self) -> None:
        for size in [PROJECTOR, PHONE]:
            self.browser.resize(*size)
            self.browser.open(optimised(), "#pass=align-frames")
            self.assert_whole("#view .marked")
            self.assert_whole("#view .rows")
            self.assertEqual(len(self.browser.texts("#view .pane")), 1 if size == PHONE else 2)

    def test_lines_that_do_not_wrap_scroll_sideways_together_to_the_changed_word(self) -> None:
        self.browser.resize(*PROJECTOR)
        self.browser.open(optimised(), "#pass=align-frames")
        self.browser.press("w", "n")
        self.assert_whole(f"{AFTER} .picked .marked")
        before, after = self.each("#view .rows", "e => e.scrollLeft")
        self.assertTrue(before == after > 0, (before, after))
        self.browser.evaluate(f"document.querySelector('{BEFORE}').scrollLeft = 7")
        self.browser.wait_for(f"document.querySelector('{AFTER}').scrollLeft === 7")

    def test_all_lanes_of_a_large_function_show_on_a_projector(self) -> None:
        self.browser.resize(*PROJECTOR)
        self.browser.open(sudoku(), "#view=ranges&function=solve")
        self.assertGreater(len(self.browser.texts(".heads .key")), 12)
        self.assert_whole(".range-sheet")
        self.browser.press("]", "]")
        self.assertGreater(self.each(".range-sheet", "e => e.scrollWidth / e.clientWidth")[0], 1.3)

    def test_an_interference_graph_starts_readable_with_its_whole_legend(self) -> None:
        size = """e => parseFloat(getComputedStyle(e).fontSize)
            * e.getBoundingClientRect().height / e.offsetHeight"""
        for screen in [PROJECTOR, PHONE]:
            self.browser.resize(*screen)
            self.browser.open(sudoku(), "#view=interference&function=solve")
            self.assertGreater(min(self.each(".node small", size)), 10.5)
            self.assert_whole("#view .bar > *, .caption > *")
            self.assertEqual(self.each(".caption", "e => e.scrollHeight <= e.clientHeight"), [True])

    def test_the_zoom_lasts_from_pass_to_pass(self) -> None:
        self.browser.open(optimised(), "#pass=enter-ssa&view=flow&function=collatz")
        start = self.text(".percent")
        self.browser.click(".zoom button", "+")
        zoomed = self.text(".percent")
        self.browser.press("ArrowDown", shift=True)
        self.assertNotEqual(self.chosen_pass(), "enter-ssa")
        self.assertTrue(start != zoomed == self.text(".percent"))

    def test_no_view_cuts_its_text_or_scrolls_the_page(self) -> None:
        parts = {
            "1": ".line > .text",
            "2": ".card .text, .who",
            "4": ".line > .text",
            "6": ".region > *",
            "7": ".line > .text, .registers .scroll > *, .state, .stepper > *",
        }
        for size in [DESKTOP, PROJECTOR, PHONE]:
            self.browser.resize(*size)
            self.browser.open(
                sudoku(), "#pass=select-instructions&function=solve&line=54&step=3000"
            )
            for key, selector in parts.items():
                with self.subTest(size=size, view=key):
                    self.browser.press(key)
                    self.assert_whole(f"#view :is({selector})")
                    page = self.each("html", "e => [e.scrollWidth, e.scrollHeight]")
                    self.assertEqual(page, [list(size)])


class Frames(PageTest):
    def test_a_function_with_no_frame_yet_is_listed_with_the_way_to_its_frame(self) -> None:
        source = written(
            "two.si", "fn f(n: int): int { return n * n; }\nfn main(): int { return 0; }"
        )
        page = explore(source, "--pipeline", "naive.ron", "-S")
        self.browser.open(page, "#view=frame")
        self.browser.evaluate("""update({ stage: stages.findIndex(
            (stage) => pictured(stage, "frame", null).length === 1) })""")
        self.assertEqual(self.browser.texts(".card h3"), ["f", "main"])
        self.assertIn("no frame yet", self.text(".missing"))
        self.browser.click(".missing button")
        self.assertEqual((len(self.browser.texts(".regions")), self.text(".missing")), (2, ""))

    def test_an_array_is_one_region_with_its_name(self) -> None:
        text = "void use(int *); void f(void) { int digits[8] = {3, 1, 4, 1, 5, 9}; use(digits); }"
        self.browser.open(explore(written("array.c", text), "-S"), "#view=frame")
        [local] = self.browser.texts(".region.local")
        self.assertRegex(local, r"digits\.\d+?32 B$")


class Runs(PageTest):
    def test_space_plays_and_pauses_whatever_was_clicked_last(self) -> None:
        self.browser.open(naive(), "#view=run")
        for control, label in [(".stepper button", "End"), ("#tabs button", "Run"), ("#hide", "")]:
            self.browser.click(control, label)
            self.browser.press(" ")
            self.assertEqual(self.text("#play"), "Pause", control)
            self.browser.press(" ")
            self.assertEqual(self.text("#play"), "Play", control)
        self.assertTrue(self.browser.evaluate("byId('hide').checked"))

    def test_a_long_run_is_recorded_at_its_first_output_and_tells_the_rest(self) -> None:
        self.browser.open(sudoku(), "#view=run")
        self.browser.press("o")
        self.assertEqual(self.text(".output"), "2")
        self.assertRegex(self.text(".position"), r"step \d+,\d{3} of")
        self.browser.press("End")
        solved = re.escape((EXAMPLES / "sudoku.out").read_text())
        self.assertRegex(self.text(".output"), f"^{solved}The program .*exits with status 0")

    def test_a_run_says_where_it_starts_and_how_to_start_elsewhere(self) -> None:
        page = explore(EXAMPLES / "collatz.si", "--pipeline", "naive.ron", "--record-from", "fib")
        self.browser.open(page, "#view=run&line=8")
        self.assertEqual(self.text(".remark"), "Recorded from fib.")
        self.assertEqual(self.browser.texts(".stack th"), ["main", "fib"])
        self.browser.click("button", "Record from")
        self.assertRegex(self.text("dialog pre"), "collatz.si --record-from 8$")


class Hosts(PageTest):
    def test_new_data_keeps_the_place_and_a_failure_only_interrupts_it(self) -> None:
        broken = explore(written("bad.si", "fn main(): int { return true; }"), status=1)
        self.browser.open(naive(), "#pass=lower-calls&view=flow&function=fib&line=17")
        place = self.place()
        self.browser.evaluate("window.good = data; 0")
        text = broken.read_text().split('id="data">')[1].split("</script>")[0]
        self.browser.evaluate(f"loadExploration({text})")
        self.assertEqual(self.chosen_pass(), "type-check")
        self.browser.evaluate("loadExploration(good)")
        self.assertEqual(self.place(), place)


if __name__ == "__main__":
    main()
