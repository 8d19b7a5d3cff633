"""What `bench 08_moe --peers` rests on. Without a card, the peer runs on the CPU."""

import unittest
from importlib import import_module
from importlib.util import find_spec
from unittest import mock

if find_spec("torch") is None:
    raise unittest.SkipTest("PyTorch is not installed")

import torch

from chapters.runner.peers import card
from chapters.runner.peers.contest import Contest
from chapters.runner.peers.problem import NoPeerError

peers = import_module("chapters.08_moe.peers")

PROBLEMS = [
    ("grouped_gemm", "routing=equal"),
    ("grouped_gemm", "output=f32,margin=8"),
    ("grouped_gemm", "output=nvfp4"),
    ("moe_up", "activation=geglu,clamp=yes,keep=yes"),
    ("moe_up", "activation=swiglu,token_scale=yes,bias=yes,keep=yes,output=mxfp8,transposed=yes"),
    ("moe_up", "activation=relu2,output=nvfp4,transposed=yes"),
    ("moe_dact", "activation=geglu,clamp=yes,token_scale=yes"),
    ("moe_dact", "activation=relu2,output=mxfp8,transposed=yes"),
    ("moe_dact", "activation=swiglu,output=nvfp4,transposed=yes"),
]


def shape_of(options, **sizes):
    shape = {"experts": 3, "tokens": 288, "hidden": 16, "inner": 32, "routing": "uneven"}
    shape |= {"input": "bf16", "output": "bf16", "transposed": "no", "margin": "0"}
    return shape | sizes | dict(each.split("=") for each in options.split(","))


@unittest.skipUnless(torch.cuda.is_available(), "there is no GPU")
class Peer(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)
        compile_ = torch.compile

        def traced(function, options, **keywords):
            """Inductor's kernels for a CPU take long to build, and say nothing of a card's."""
            compile_(function, options=options, **keywords)  # It checks the options' names.
            return compile_(function, backend="aot_eager", **keywords)

        self.enterContext(mock.patch.object(torch, "compile", traced))

    def mistake(self, tensors, decode, expected):
        graph = card.Graph(None, [each.cpu() for each in tensors], decode)
        return card.TorchCard.mistake(None, graph, expected)

    def test_both_sides_pass_the_check_and_no_output_can_be_left_unwritten(self):
        for op, options in PROBLEMS:
            with self.subTest(op, options=options):
                problem = getattr(peers, op)(shape_of(options), "cpu")
                expected = card.TorchCard.reference(None, problem)
                self.assertEqual(len(problem.candidates), 4 if "equal" in options else 2)
                results = [each(*problem.inputs) for each in problem.candidates.values()]
                on_card = [each if each is None else each.cuda() for each in problem.inputs]
                for result in [*results, problem.ours(*on_card, stage="best")]:
                    self.assertEqual(self.mistake(result.tensors, result.decode, expected), "")
                    for place, tensor in enumerate(result.tensors):
                        self.assertTrue(tensor.is_contiguous())
                        tensors = [each.cpu().clone() for each in result.tensors]
                        tensors[place].fill_(torch.nan if tensor.is_floating_point() else 0x55)
                        self.assertNotEqual(self.mistake(tensors, result.decode, expected), "")

    def test_the_peer_rounds_to_the_nearest_e2m1_and_ties_to_even(self):
        ties = [0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5, 6]
        blocks = torch.tensor([[*ties, -0.3, -0.7, -1.3, -1.7, -2.6, -3.4, -5.1, -6]])
        with mock.patch.object(peers, "TENSOR_SCALE", 1):
            codes, _ = peers.to_nvfp4(blocks, torch.tensor([[6.0]]))
        self.assertEqual(bytes(codes[0].tolist()).hex(), "2042647699bbddff")

    def test_the_offsets_are_those_of_the_runner(self):
        shape = shape_of("routing=uneven", experts=8, tokens=32768)
        from_routing_cpp = [3712, 7696, 11024, 14976, 17616, 22560, 27488, 32768]
        self.assertEqual(peers.offsets_of(shape), from_routing_cpp)

    def test_a_shape_without_a_peer_is_named(self):
        for message, shape in {
            "routing=uneven": shape_of("routing=ragged"),
            "whole blocks": shape_of("output=mxfp8", inner=48),
            "multiple of 16 tokens": shape_of("output=nvfp4,transposed=yes", tokens=24),
        }.items():
            with self.subTest(message), self.assertRaisesRegex(ValueError, message):
                peers.grouped_gemm(shape, "cpu")
        # The benchmark set has such shapes.
        with self.assertRaisesRegex(NoPeerError, "input=bf16"):
            peers.grouped_gemm(shape_of("input=mxfp8"), "cpu")


@unittest.skipUnless(torch.cuda.is_available(), "there is no GPU")
class OnACard(unittest.TestCase):
    def test_contests(self):
        for op, options in PROBLEMS:
            with self.subTest(op, options=options):
                shape = shape_of(options, experts=4, tokens=2048, hidden=256, inner=256)
                answer = Contest(card.TorchCard(), getattr(peers, op)(shape)).run("best")
                self.assertEqual((answer.error, answer.baseline), ("", "PyTorch"))
                self.assertGreater(min(answer.us, answer.baseline_us), 0)
