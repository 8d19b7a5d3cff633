"""Builds the site, and reads it in Chromium. `./tilebook test --full` installs what that needs."""

import json
import shutil
import tempfile
import time
import unittest
from functools import cache
from pathlib import Path

from tests.pictures.browser import Browser
from tests.support import BUILD, ROOT, run, tilebook

TOOLS = BUILD / "book-tools"
CHAPTERS = sorted(ROOT.glob("chapters/[0-9]*/README.md"))

needs_tools = unittest.skipUnless((TOOLS / "katex").exists(), "./tilebook book installs its tools")


def scratch():
    folder = Path(tempfile.mkdtemp(prefix="böok "))
    unittest.addModuleCleanup(shutil.rmtree, folder, ignore_errors=True)
    return folder


def python(*arguments):
    return run(TOOLS / "bin/python", "-B", *arguments)


def build(folder):
    return python("-m", "docs.book", folder, "--tilebook", BUILD / "bin/tilebook")


@cache
def built():
    folder = scratch()
    return folder, build(folder)


def page_of(path):
    words = str(path.relative_to(ROOT)).removesuffix("/README.md")
    return words.translate(str.maketrans("/_.", "---")) + ".html"


@needs_tools
class Building(unittest.TestCase):
    def test_there_is_no_warning_and_no_dead_link(self):
        _, result = built()
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_a_warning_is_reported(self):
        program = (
            "import sys; from pathlib import Path; from docs.book import doxygen, site;"
            "page = site.Page('index', 'A', header=Path('no/such.hpp'));"
            "print(doxygen.bind(site.Site(Path.cwd(), Path(sys.argv[1])), page, Path(sys.prefix)))"
        )
        self.assertIn("no/such.hpp", python("-c", program, scratch()).stdout)

    def test_a_folder_of_other_files_is_left_alone(self):
        notes = scratch() / "notes.txt"
        notes.touch()
        self.assertEqual(build(notes.parent).returncode, 2)
        self.assertTrue(notes.exists())

    def test_each_stage_has_a_diff_against_its_parent(self):
        folder, _ = built()
        for row in json.loads(tilebook("list", "--json").stdout):
            (source,) = ROOT.glob(f"kernels/{row['op']}/{row['stage']}.*")
            html = (folder / page_of(source)).read_text()
            self.assertEqual("<ins " in html, bool(row["parent"]), source)

    def test_the_playground_is_linked_or_said_to_be_missing(self):
        folder, _ = built()
        there = (folder / "playground/index.html").exists()
        expected = 'href="playground/index.html"' if there else "Emscripten was missing"
        self.assertIn(expected, (folder / "layout-playground.html").read_text())


@needs_tools
@unittest.skipUnless(shutil.which("chromium"), "there is no chromium")
class Reading(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser(scratch())
        cls.addClassCleanup(cls.browser.close)

    def open(self, name, width=1280):
        size = {"width": width, "height": 850, "deviceScaleFactor": 1, "mobile": False}
        self.browser.call("Emulation.setDeviceMetricsOverride", **size)
        self.browser.open(built()[0] / name)

    def each(self, selector, value="e.textContent"):
        return self.browser.evaluate(
            f"[...document.querySelectorAll('{selector}')].map(e => {value})"
        )

    def wait_for(self, script):
        deadline = time.monotonic() + 30
        while not self.browser.evaluate(f"Boolean({script})"):
            self.assertLess(time.monotonic(), deadline, script)
            time.sleep(0.1)

    def test_each_chapter_is_whole_and_fits_a_desk_and_a_phone(self):
        for chapter in CHAPTERS:
            text = chapter.read_text()
            for width in (1280, 390):
                with self.subTest(chapter=chapter.parent.name, width=width):
                    self.open(page_of(chapter), width)
                    self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
                    self.assertEqual(self.browser.seen("Network.loadingFailed"), [])
                    title = text.partition("\n")[0].removeprefix("# ")
                    self.assertEqual(self.each(".title")[0].split(), title.split())
                    self.assertNotIn("\\", "".join(self.each("h1, h2, #nav-tree")))
                    self.assertEqual(self.each(".katex-error, .math:not(:has(.katex))"), [])
                    self.assertEqual(len(self.each(".math.block")), text.count("$$") // 2)
                    self.assertNotIn(
                        "$", "".join(self.each(".book", "e.innerText")).replace("$ ", "")
                    )
                    self.assertNotIn(0, self.each(".book img", "e.naturalWidth"))
                    folded = self.each(".book details:not(.sections)", "e.open")
                    self.assertEqual(folded, [False] * text.count("<details>"))
                    excess = self.each("html, #doc-content, .book", "e.scrollWidth - e.clientWidth")
                    self.assertLessEqual(max(excess), 1)

    def test_the_chapters_follow_one_another(self):
        self.open(page_of(CHAPTERS[0]))
        self.assertEqual(self.each(".next a", "e.getAttribute('href')"), [page_of(CHAPTERS[1])])

    def test_a_listing_leads_to_its_first_line(self):
        self.open("chapters-03-gemm.html")
        listing = self.each("pre:has(+ p > sub > a)")[0]
        self.browser.follow("pre + p > sub > a")
        self.wait_for("document.querySelector('[data-margin]:target')")
        self.assertEqual(self.each(":target")[0].strip(), listing.splitlines()[0].strip())

    def test_the_text_can_be_searched(self):
        self.open("find.html")
        self.browser.evaluate("!document.getElementById('query').focus()")
        self.browser.call("Input.insertText", text="Hilbert CURVE")
        self.assertIn("3. Matrix multiplication", self.each("#found a")[0])

    def test_the_api_can_be_searched(self):
        self.open("index.html")
        self.wait_for("document.getElementById('MSearchField')")
        self.browser.evaluate("!document.getElementById('MSearchField').focus()")
        self.browser.call("Input.insertText", text="swizzle")
        self.browser.call("Input.dispatchKeyEvent", type="keyUp", key="e")
        self.wait_for("document.getElementById('MSearchResultsWindow').style.display == 'block'")
        self.assertEqual(self.browser.seen("Network.loadingFailed"), [])
