"""Every `./tilebook` command that the book prints, run as by a reader without a GPU."""

import re
import shlex
import shutil
import tempfile
import unittest
from itertools import takewhile
from pathlib import Path

from docs.generator.pages import pages
from tests.support import BUILD, ROOT, run

FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
IN_A_BLOCK = re.compile(r"^(?:\$ )?(?:\w+=\S+ )*\./tilebook (.*)", re.MULTILINE)
IN_A_LINE = re.compile(r"`\./tilebook ([^`]*)`")

# The pages call a reader's own program by these names, and ask about its line 12.
PROGRAMS = ["main.cu", "mine.cu", "program.cu"]
PROGRAM = """\
#line 12
__global__ void count(int* out) { out[threadIdx.x] = threadIdx.x; }

int main() {
  int* out;
  cudaMalloc(&out, 32 * sizeof(int));
  count<<<1, 32>>>(out);
  return cudaFree(out);
}
"""


def words_of(line):
    return tuple(takewhile(lambda word: word != "&&", shlex.split(line, comments=True)))


def commands_in(text):
    """What follows `./tilebook`, in blocks and sentences; forms such as `run FILE.cu` aside."""
    shell = [block for kind, block in FENCE.findall(text) if kind in ("sh", "console")]
    in_blocks = [words_of(line) for block in shell for line in IN_A_BLOCK.findall(block)]
    in_lines = [words_of(line) for line in IN_A_LINE.findall(FENCE.sub("", text))]
    placeholder = re.compile(r"\[.*|[A-Z_]{2,}(\.\w+)?")
    return in_blocks + [
        words for words in in_lines if not any(map(placeholder.fullmatch, words)) and words[1:]
    ]


def printed_commands():
    """Each command once, with the first page that prints it."""
    found = {}
    for page in pages(ROOT):
        for words in commands_in(page.read_text()):
            found.setdefault(words, page.relative_to(ROOT))
    return found


def cannot_run_here(words):
    """What the script does by itself, what never ends, and a stage yet to be written."""
    return words[0] in ("test", "book", "build") or "--watch" in words or "gemm/30" in words


def refusal_of(words):
    """What a command that needs a card must say without one, or None if it must succeed."""
    if words[0] == "tune" or not {"--gpu", "--save", "--tuned"}.isdisjoint(words):
        return "GPU"
    return None


class Reading(unittest.TestCase):
    def test_commands_are_found_wherever_a_page_prints_them(self):
        page = (
            "Try `./tilebook layout '(4,8):(1,4)'`, or `./tilebook run FILE.cu`.\n"
            "```sh\nA=1 ./tilebook list 3  # a comment\n./tilebook build x && x\n```\n"
            "```console\n$ ./tilebook check\nsome output\n```\n"
            "```text\n./tilebook quoted in a message\n```\n"
        )
        self.assertEqual(
            commands_in(page),
            [("list", "3"), ("build", "x"), ("check",), ("layout", "(4,8):(1,4)")],
        )


class Running(unittest.TestCase):
    def setUp(self):
        self.home = Path(tempfile.mkdtemp(prefix="a réader "))
        self.addCleanup(shutil.rmtree, self.home)
        for folder in ("chapters", "kernels", "tests"):
            (self.home / folder).symlink_to(ROOT / folder)
        for name in PROGRAMS:
            (self.home / name).write_text(PROGRAM)
        (self.home / "more.cu").write_text("__global__ void idle() {}\n")

    def tilebook(self, words):
        return run(
            BUILD / "bin/tilebook",
            *words,
            cwd=self.home,
            CUDA_VISIBLE_DEVICES="",
            TILEBOOK_WORKSPACE=self.home / "my-exercises",
        )

    def test_each_target_exists(self):
        listed = run("cmake", "--build", BUILD, "--target", "help").stdout
        printed = {
            word for words in printed_commands() if words[0] == "build" for word in words[1:]
        }
        self.assertIn("09_launching", printed)
        # The script adds the binding to a build that lacks it.
        self.assertEqual(printed - set(re.split(r"[\s:]+", listed)) - {"tilebook_python"}, set())

    def test_each_succeeds_or_says_that_it_needs_a_gpu(self):
        commands = printed_commands()
        self.assertIn(("check", "transpose"), commands)
        for words, page in commands.items():
            if cannot_run_here(words):
                continue
            with self.subTest(f"{page}: ./tilebook {shlex.join(words)}"):
                result = self.tilebook(words)
                said = result.stdout + result.stderr
                if refusal := refusal_of(words):
                    self.assertEqual((result.returncode, refusal in result.stderr), (2, True), said)
                else:
                    self.assertEqual(result.returncode, 0, said)
