"""`bench --peers` without a GPU: its method on a pretended card, and the command with a pretended
worker. The times are made up, and are saved only in temporary folders."""

import json
import shutil
import sys
import tempfile
import unittest
from itertools import count, pairwise
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from chapters.runner.peers.contest import FEWEST_ROUNDS, Answer, Contest, race
from chapters.runner.peers.problem import NoPeerError, Problem
from chapters.runner.peers.worker import answers
from docs.generator.context import Page
from docs.generator.results import BOOK_CARD
from docs.generator.tables import headline
from tests.support import BUILD, simulated, tilebook


class PretendedCard:
    """A launch returns its time and its output. The clock goes on only while a graph runs."""

    def __init__(self, slowdown=lambda seconds: 1):
        self.seconds = 0
        self.slowdown = slowdown
        self.replayed = []

    def now(self):
        return self.seconds

    def reference(self, problem):
        return problem.reference(*problem.inputs)

    def capture(self, launch):
        us, output = launch()
        return SimpleNamespace(us=us, result=output, output=None)

    def time_once(self, graph):
        us = graph.us * self.slowdown(self.seconds)
        self.seconds += us / 1e6
        self.replayed.append(graph.us)
        graph.output = graph.result
        return us

    def mistake(self, graph, expected):
        return "" if graph.output == expected else f"it is {graph.output}"


def problem(**times):
    """Doubling 21. A stage is named by its time, and what is called `wrong` is."""

    def ours(x, stage):
        return (1000, 0) if stage == "wrong" else (int(stage), 2 * x)

    def peer(name):
        return lambda x: (times[name], 0 if name == "wrong" else 2 * x)

    return Problem(
        (21,), ours, lambda x: 2 * x, "Peer", "1.2", {name: peer(name) for name in times}
    )


class Method(unittest.TestCase):
    def race(self, card, *times):
        return race(card, [card.capture(lambda us=us: (us, 0)) for us in times])

    def test_graphs_take_turns_for_the_warm_up_and_the_measurement(self):
        card = PretendedCard()
        self.assertEqual(self.race(card, 100, 300), [100, 300])
        self.assertTrue(all(a != b for a, b in pairwise(card.replayed)))
        self.assertAlmostEqual(card.seconds, 0.45, delta=0.001)

    def test_a_fast_start_and_outliers_do_not_count(self):
        burst = PretendedCard(lambda seconds: 0.01 if seconds < 0.05 else 1)
        self.assertEqual(self.race(burst, 1000), [1000])
        turns = count()
        hiccups = PretendedCard(lambda _: 5 if next(turns) % 3 == 0 else 1)
        self.assertEqual(self.race(hiccups, 1000), [1000])

    def test_a_slow_graph_still_gets_enough_rounds(self):
        card = PretendedCard()
        self.race(card, 1e6)
        self.assertEqual(len(card.replayed), 1 + FEWEST_ROUNDS)

    def test_the_fastest_candidate_is_the_baseline(self):
        contest = Contest(PretendedCard(), problem(a=900, b=800, c=500, d=700, wrong=600))
        self.assertEqual(contest.run("400"), Answer("", 400, 500, "Peer", "1.2", "c"))

    def test_what_is_wrong_gets_no_time(self):
        self.assertEqual(Contest(PretendedCard(), problem(a=900)).run("wrong"), Answer("it is 0"))
        with self.assertRaisesRegex(RuntimeError, "the baseline, wrong, is wrong: it is 0"):
            Contest(PretendedCard(), problem(a=900, wrong=600))

    def test_a_peer_that_works_in_place_is_checked_from_its_first_state(self):
        class Accumulating(PretendedCard):
            def time_once(self, graph):
                graph.result = total[0] = total[0] + 21
                return super().time_once(graph)

        total = [21]
        in_place = problem(a=900, b=800)
        with self.assertRaisesRegex(RuntimeError, "the baseline, b, is wrong"):
            Contest(Accumulating(), in_place)
        in_place.rewind = lambda: total.__setitem__(0, 21)
        self.assertEqual(Contest(Accumulating(), in_place).setting, "b")


class Worker(unittest.TestCase):
    def answers(self, *jobs):
        peers = SimpleNamespace(
            op=lambda shape: problem(**shape), narrow=mock.Mock(side_effect=NoPeerError)
        )
        jobs = [
            {"chapter": "99_x", "op": op, "shape": s, "stages": stages} for op, s, stages in jobs
        ]
        with mock.patch.dict(sys.modules, {"chapters.99_x.peers": peers}):
            given = answers(PretendedCard(), jobs, seed=lambda: None)
            return [(each.us, each.error[:10], each.ended_the_worker) for each in given]

    def test_it_goes_on_after_a_wrong_stage_and_an_op_without_a_peer(self):
        given = self.answers(("other", {}, ["1"]), ("op", {"a": 900}, ["wrong", "700"]))
        self.assertEqual(given, [(0, "", False), (0, "it is 0", False), (700, "", False)])

    def test_a_shape_without_a_peer_is_no_failure(self):
        given = self.answers(("narrow", {}, ["1", "2"]), ("op", {"a": 900}, ["700"]))
        self.assertEqual(given, [(0, "", False), (0, "", False), (700, "", False)])

    def test_it_ends_at_an_exception_and_says_so(self):
        fine = "op", {"a": 900}, ["700"]
        given = self.answers(("op", {"a": 900}, ["no number", "700"]), fine)
        self.assertEqual(given, [(0, "ValueError", True)])
        given = self.answers(("op", {"wrong": 900}, ["600", "700"]), fine)
        self.assertEqual(given, [(0, "RuntimeErr", False), (0, "RuntimeErr", True)])


class Book(unittest.TestCase):
    def test_a_block_quotes_the_peer_or_the_baseline(self):
        shape = {"rows": 2, "cols": 3, "dtype": "bf16", "values": "normal"}
        row = {"op": "softmax", "stage": "best", "shape": shape, "us": 1, "device": "H100"}
        with tempfile.TemporaryDirectory() as folder:
            page = Page(Path(folder), Path(folder, "README.md"))
            card = page.root / "docs/results" / BOOK_CARD
            card.mkdir(parents=True)
            for name, baseline, us in ("softmax", "copy", 0.9), ("softmax.peers", "Peer", 3):
                rows = [row | {"baseline": baseline, "baseline_us": us}]
                (card / f"{name}.json").write_text(json.dumps({"version": 1, "results": rows}))
                text = headline(page, name, "2x3")
                self.assertRegex(text, f"^`softmax/best` against {baseline} .*{us:.2f}×")


PRETENDED_PYTHON = """
import json, os, sys
def send(error="", baseline=""):
    times = {"us": 10, "baseline_us": 30, "baseline_version": "1.2", "baseline_setting": "eager"}
    answer = {"error": error, "baseline": baseline, "ended_the_worker": False, **times}
    os.write(3, json.dumps(answer).encode() + b"\\n")
send(os.environ.get("COMPLAINT", ""))
for job in json.loads(sys.argv[-1])["jobs"]:
    print(job["chapter"], job["op"], job["shape"]["rows"], *job["stages"], flush=True)
    for stage in job["stages"]:
        if job["shape"]["rows"] == 13:
            sys.exit(5)
        send(baseline="" if job["op"] == "swiglu" else "Peer")
"""


class Command(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="peers é "))
        self.addCleanup(shutil.rmtree, self.folder)
        python = self.folder / "python3"
        python.write_text(f"#!{sys.executable}\n{PRETENDED_PYTHON}")
        python.chmod(0o755)
        self.results = "--results", self.folder / "results"

    def bench(self, *arguments, **environment):
        """The simulator is there only so that the command finds a card."""
        command = BUILD / "bin/tilebook", "bench", "--peers", *arguments, *self.results
        return simulated(*command, PATH=self.folder, **environment)

    def test_peers_are_saved_beside_the_baseline_and_shown_before_it(self):
        result = self.bench("rmsnorm/best", "--shape", "4x64", "--save")
        self.assertEqual(result.returncode, 0, result.stderr)
        (file,) = self.folder.glob("results/*/*")
        self.assertEqual(file.name, "rmsnorm.peers.json")
        (row,) = json.loads(file.read_text())["results"]
        self.assertEqual((row["us"], row["baseline_us"], row["bytes"]), (10, 30, 2 * 9 * 64))
        copy = {"version": 1, "results": [row | {"baseline": "device copy", "baseline_us": 9}]}
        file.with_name("rmsnorm.json").write_text(json.dumps(copy))

        self.bench("rmsnorm/best", "--shape", "4x64", "--save")
        recorded = "bench", "rmsnorm/best", "--recorded", *self.results
        self.assertRegex(tilebook(*recorded).stdout, r"(?s)vs Peer.*3\.00x.*vs device copy.*0\.90x")
        for flags, baselines in ([], ["Peer", "device copy"]), (["--peers"], ["Peer"]):
            rows = json.loads(tilebook(*recorded, *flags, "--json").stdout)
            self.assertEqual([row["baseline"] for row in rows], baselines)

    def test_a_problem_is_made_once_for_all_the_stages_that_the_card_runs(self):
        result = self.bench("softmax", "--shape", "4x64", "--shape", "5x64")
        for rows in 4, 5:
            self.assertRegex(result.stderr, rf"02_norms softmax {rows} 01_naive .*cluster best\n")
        self.assertRegex(result.stderr, "softmax/.*sectors is not timed.*needs sm_100f")

    def test_a_crash_costs_one_case(self):
        result = self.bench("softmax/best", "--shape", "13x64", "--shape", "5x64", "--json")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "FAILED at --shape rows=13,cols=64:\n.*status 5")
        self.assertEqual([row["shape"]["rows"] for row in json.loads(result.stdout)], [5])

    def test_an_op_without_a_peer_is_not_timed(self):
        result = self.bench("swiglu/best", "--shape", "4x64", "--json")
        self.assertEqual(json.loads(result.stdout), [])
        self.assertIn("its op has no peer in Python", result.stderr)

    def test_a_wrong_call_names_the_fix(self):
        for result, message in [
            (self.bench("transpose"), "transpose has no peers in Python: leave out --peers"),
            (self.bench("softmax", COMPLAINT="no torch"), "PyTorch for CUDA 13.*failed: no torch"),
            (tilebook("bench", "softmax", "--peers", *self.results), "`bench --peers --save`"),
        ]:
            self.assertEqual(result.returncode, 2)
            self.assertRegex(result.stderr, message)
