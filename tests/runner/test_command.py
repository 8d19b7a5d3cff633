"""The command line, as a reader or a script meets it."""

import json
import os
import pty
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.support import BUILD, ROOT, check, run, tilebook

SAMPLE = {"TILEBOOK_CHAPTERS": BUILD / "lib/test-chapters"}


def listed(*selector):
    return json.loads(tilebook("list", *selector, "--json").stdout)


class List(unittest.TestCase):
    def test_the_stages_are_the_files_on_disk(self):
        suffixes = {"sm80": "sm_80", "sm90": "sm_90a", "sm100": "sm_100f"}
        files = [*ROOT.glob("kernels/*/[0-9]*.cu"), *ROOT.glob("kernels/*/best.cpp")]
        on_disk = {
            (
                file.parent.name,
                file.name.split(".")[0],
                suffixes.get(file.name.split(".")[1], "sm_75"),
            )
            for file in files
        }
        self.assertEqual({(row["op"], row["stage"], row["arch"]) for row in listed()}, on_disk)

    def test_every_stage_has_a_title_and_an_earlier_parent(self):
        rows = listed("gemm")
        for index, row in enumerate(rows):
            self.assertTrue(row["title"])
            self.assertEqual((row["chapter"], row["on"]), ("03_gemm", "sim"))
            if index > 0 and row["stage"] != "best":
                self.assertIn(row["parent"], [earlier["stage"] for earlier in rows[:index]])

    def test_selectors(self):
        for selector in [
            "gemm/09_tma",
            "gemm/tma",
            "gemm/9",
            "GEMM/09",
            "03_gemm/tma",
            "kernels/gemm/09_tma.sm90.cu",
        ]:
            self.assertEqual([row["stage"] for row in listed(selector)], ["09_tma"], selector)
        for selector in ["03_gemm", "3", "gemm/", "chapters/03_gemm/"]:
            self.assertEqual(listed(selector), listed("gemm"), selector)


class Check(unittest.TestCase):
    def test_odd_sizes_pass_or_name_the_limit(self):
        status, rows = check("gemm", "--shape", "m=35,n=79,k=19")
        self.assertEqual(status, 0)
        by_stage = {row["stage"]: row for row in rows}
        self.assertEqual(
            by_stage["best"],
            {
                "op": "gemm",
                "stage": "best",
                "shape": {"m": 35, "n": 79, "k": 19},
                "on": "sim",
                "status": "passed",
                "error": None,
            },
        )
        self.assertEqual(by_stage["09_tma"]["status"], "unsupported")
        self.assertEqual(by_stage["09_tma"]["error"], "k must be a multiple of 8, not 19")

    def test_a_shape_may_be_cut_up_by_the_shell_and_may_come_first(self):
        for words in [
            ["M=8,", "N=16,", "K=24"],
            ["8", "x", "16", "x", "24"],
            ["m", "=", "8,", "n", "=", "16", "k=24"],
        ]:
            _, rows = check("--shape", *words, "gemm/1")
            self.assertEqual([row["shape"] for row in rows], [{"m": 8, "n": 16, "k": 24}], words)

    def test_a_mistake_gets_one_line_with_the_cause_and_the_fix(self):
        mistakes = {
            "check gem": "did you mean 'gemm'?",
            "check gemm/wgma": "did you mean 'gemm/10_wgmma'?",
            "check gemm/split": "did you mean 'gemm/17_split_k'?",
            "check gemm --shape q=3": "there is no dimension 'q'",
            "check gemm/tma --shape 35x79x19": "k must be a multiple of 8, not 19. Try gemm/best",
            "check gemm --shape 4096^3": "--any-size",
            "check gemm --shape 1073741824^3 --any-size": "choose a smaller shape",
            "check gemm --gpu": "leave out --gpu",
            "check gemm --gpu --sim": "excludes",
            "check gemm --seed -1": "whole number",
            "check gemm --timeout 0": "whole number from 1",
            "check gemm --frobnicate": "see ./tilebook check --help",
            "bench gemm --save": "measured on a GPU",
            "bench gemm --shape 7x7x7": "nothing is recorded",
        }
        for call, message in mistakes.items():
            with self.subTest(call):
                result = tilebook(*call.split())
                self.assertEqual((result.returncode, result.stdout), (2, ""))
                self.assertEqual(result.stderr.count("\n"), 1)
                self.assertIn(message, result.stderr)

    def test_output_that_cannot_be_written_is_an_error(self):
        result = run("sh", "-c", '"$0" list --json >/dev/full', BUILD / "bin/tilebook")
        self.assertEqual(result.returncode, 1)
        self.assertIn("cannot write", result.stderr)

    def test_any_size_lifts_the_work_limit(self):
        arguments = ["gemm/best", "--shape", "1100x1024x1024"]
        self.assertEqual(tilebook("check", *arguments).returncode, 2)
        self.assertEqual(check(*arguments, "--any-size")[0], 0)

    def test_colour_is_for_terminals_that_want_it(self):
        def on_terminal(no_color):
            ours, theirs = pty.openpty()
            command = [BUILD / "bin/tilebook", "check", "gemm/1", "--sim", "--shape", "1x1x1"]
            environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
            subprocess.run(command, stdout=theirs, env=environment, check=True)
            text = os.read(ours, 4096).decode()
            os.close(ours)
            os.close(theirs)
            return text

        self.assertIn("\033[32mpassed", on_terminal(""))
        self.assertNotIn("\033", on_terminal("1"))
        self.assertNotIn("\033", tilebook("check", "gemm/1", "--shape", "1x1x1").stdout)


class AnotherOp(unittest.TestCase):
    def test_two_outputs_a_workspace_a_type_and_three_launches(self):
        status, rows = check("centre", **SAMPLE)
        self.assertEqual(status, 1)
        self.assertEqual(rows[1]["shape"], {"rows": 4, "cols": 70, "dtype": "bf16"})
        self.assertEqual(
            [row["status"] for row in rows], ["passed"] * 3 + ["unsupported"] + ["failed"] * 4
        )
        self.assertEqual(rows[3]["error"], "dtype must be f32")
        self.assertIn("centred[0][0] is nan", rows[4]["error"])
        self.assertIn("means[6][0] was never written", rows[6]["error"])

    def test_its_own_dimensions_are_read(self):
        self.assertEqual(check("centre/1", "--shape", "9x33", **SAMPLE)[0], 0)
        self.assertIn(
            "rows x cols", tilebook("check", "centre", "--shape", "2x2x2", **SAMPLE).stderr
        )


class Bench(unittest.TestCase):
    def test_without_a_gpu_it_shows_recorded_times_and_says_so(self):
        result = tilebook("bench", "gemm")
        self.assertEqual(result.returncode, 0)
        self.assertIn("gemm recorded on NVIDIA H100", result.stdout)
        self.assertIn("recorded, not measured now", result.stdout)

    def test_every_benchmark_entry_has_a_recorded_time_beside_the_baseline(self):
        rows = json.loads(tilebook("bench", "--recorded", "--json").stdout)
        rows = [row for row in rows if "H100" in row["device"]]  # A reader's card may have gaps.
        recorded = set()
        for row in rows:
            self.assertEqual(row["source"], "recorded")
            self.assertGreater(row["us"], 0)
            if row["op"] not in ("gemm_mxfp8", "gemm_nvfp4"):  # They have no baseline.
                self.assertGreater(row["baseline_us"], 0)
            shape = ",".join(f"{name}={size}" for name, size in row["shape"].items())
            recorded.add(f"{row['op']}/{row['stage']}/{shape}/iterations:1/manual_time")
        entries = run(BUILD / "bin/tilebook-benchmarks", "--benchmark_list_tests").stdout.split()
        stages = {(row["op"], row["stage"]) for row in rows}
        stage_of = {entry: tuple(entry.split("/")[:2]) for entry in entries}
        self.assertEqual({each for each in entries if stage_of[each] in stages} - recorded, set())
        everything = json.loads(tilebook("list", "--json").stdout)
        untimed = {row["arch"] for row in everything if (row["op"], row["stage"]) not in stages}
        self.assertEqual(untimed, {"sm_100f"})
        self.assertEqual(set(stage_of.values()), {(row["op"], row["stage"]) for row in everything})

    def test_a_stage_has_no_time_until_a_second_card_brings_one(self):
        h100 = ROOT / "docs/results/nvidia-h100-80gb-hbm3/gemm.json"
        row = json.loads(h100.read_text())["results"][0]
        row |= {"stage": "22_launch_control", "device": "NVIDIA B200"}
        untimed = "  gemm/22_launch_control, which needs sm_100f\n"
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(h100.parent, Path(folder, h100.parent.name))
            recorded = ("--recorded", "--results", folder)
            self.assertIn(untimed, tilebook("bench", "gemm", *recorded).stdout)
            alone = tilebook("bench", "gemm/22", *recorded)
            self.assertEqual(alone.returncode, 2)
            self.assertIn(untimed, alone.stderr)

            file = Path(folder, "nvidia-b200", "gemm.json")
            file.parent.mkdir()
            file.write_text(json.dumps({"version": 1, "results": [row]}))
            text = tilebook("bench", "gemm", *recorded).stdout
        self.assertRegex(text, r"(?s)on NVIDIA B200.*22_launch_control .*on NVIDIA H100")
        self.assertNotIn(untimed, text)
        self.assertIn("gemm/21_two_sms, which needs", text)

    def test_a_damaged_file_is_named(self):
        with tempfile.TemporaryDirectory(prefix="é ") as folder:
            file = Path(folder, "card", "gemm.json")
            file.parent.mkdir()
            file.write_text('{"version": 1, "results": [')
            result = tilebook("bench", "--results", folder)
        self.assertEqual(result.returncode, 2)
        self.assertIn(f"{file}: it is not JSON", result.stderr)
