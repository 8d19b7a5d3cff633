"""The parts of the site that need neither Doxygen nor a library."""

import shutil
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from docs.book import charts, roofline
from docs.book.doxygen import quoted
from docs.book.links import dead_links
from docs.book.site import Site
from docs.generator.results import H100_TERABYTES_PER_SECOND
from tests.support import ROOT


class Scratch(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="böok ")).resolve()
        self.addCleanup(shutil.rmtree, self.folder)
        self.site = Site(ROOT, self.folder)


class Links(Scratch):
    def test_a_markdown_link_leads_to_the_page_of_its_file(self):
        for target, expected in {
            "#the-problem": "chapters-03-gemm.html#chapters-03-gemm_the-problem",
            "../02_norms/README.md": "chapters-02-norms.html",
            "../02_norms": "chapters-02-norms.html",
            "../../README.md#limits": "index.html#index_limits",
            "../../kernels/gemm": "kernels-gemm-folder.html",
            "gemm.cpp#L7": "chapters-03-gemm-gemm-cpp.html#L7",
            "figures/ladder.svg": "figures/chapters/03_gemm/figures/ladder.svg",
            "https://example.org/a.md": "https://example.org/a.md",
            "missing.md": "missing.md",
        }.items():
            self.assertEqual(
                self.site.follow(ROOT / "chapters/03_gemm/README.md", target), expected
            )

    def test_what_would_not_work_offline_is_dead(self):
        self.site.write("b.html", '<p id="here">')
        for html, dead in {
            '<a href="../b.html#here">': False,
            '<a href="https://example.org">': False,
            "<script>'<a href=\"c.html\">'</script>": False,
            '<a class="x" href="b.html">': True,
            '<a href="../b.html#there">': True,
            '<a href="#here">': True,
            f'<a href="{ROOT}/README.md">': True,
            '<img src="c.svg">': True,
            '<script src="https://example.org/a.js"></script>': True,
        }.items():
            self.site.write("under/a.html", html)
            self.assertEqual(len(dead_links(self.folder)), dead, html)

    def test_a_title_holds_no_command(self):
        self.assertEqual(quoted("3. a<b> @c.d"), "3.\N{NO-BREAK SPACE}" + r"a\<b\> \@c.d")


class Charts(Scratch):
    def test_only_a_stage_with_a_time_has_a_point(self):
        charts.sections(self.site, "gemm")
        svg = ElementTree.parse(self.folder / "charts/gemm-roofline.svg")
        words = set(svg.getroot().itertext())
        self.assertIn("01_naive", words)
        self.assertNotIn("18_tcgen05", words)

    def test_every_op_has_both_charts_with_or_without_a_baseline(self):
        ops = [path.parent.name for path in ROOT.glob("kernels/*/best.cpp")]
        self.assertLessEqual({"gemm", "gemm_nvfp4"}, set(ops))
        for op in ops:
            self.assertEqual(len(charts.sections(self.site, op)), 2, op)
            svg = ElementTree.parse(self.folder / f"charts/{op}-speedup.svg")
            self.assertIn("best", set(svg.getroot().itertext()), op)

    def test_an_op_with_no_times_has_no_chart(self):
        (section,) = charts.sections(self.site, "unheard_of")
        self.assertIn("No time is recorded", section.html)

    def test_no_recorded_product_is_above_its_roof(self):
        for op in ["gemm", *roofline.PEAKS]:
            results, _ = charts.ladder_of(ROOT, op)
            for row in results.rows:
                roof = min(roofline.peak(row), roofline.across(row) * H100_TERABYTES_PER_SECOND)
                self.assertLess(roofline.rate(row), roof, row)
