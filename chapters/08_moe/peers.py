"""What `./tilebook bench 08_moe --peers` times the stages against.

That is `torch._grouped_mm`, or for equal groups `torch.bmm` too, and then one compiled function for
all that is element-wise. The peer has the benefit of every doubt. Its weights lie whichever way is
faster, its gates and values are the two halves of a row, it is told each token's expert, and it
keeps no margin. Its block scales lie row by row, and its transpose is not padded between experts.
"""

import math
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import torch
from torch.nn import functional

import tilebook
from chapters.runner.peers.problem import Encoded, Function, NoPeerError, Problem, Sample, Shape

LIMIT = 1.5  # That of clamp=yes in problem.cpp.
RUN = 8  # The gates or values that lie together in tilebook.
SLAB = 128  # Where tilebook pads an expert's tokens, it is to a multiple of this.
BLOCKS = {"mxfp8": 32, "nvfp4": 16}
TENSOR_SCALE = 256 / (6 * 448)  # Of NVFP4. No result is large enough to saturate.
E2M1 = [sign * size for sign in (1, -1) for size in (0, 0.5, 1, 1.5, 2, 3, 4, 6)]


def mixed(counter: int) -> int:
    """As in runner/problem/tensor.hpp."""
    z = (counter + 1) * 0x9E3779B97F4A7C15 % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def offsets_of(shape: Shape) -> list[int]:
    """As in routing.cpp."""
    experts, tokens = shape["experts"], shape["tokens"]
    if shape["routing"] == "equal":
        return [tokens * (expert + 1) // experts for expert in range(experts)]
    if shape["routing"] != "uneven":
        raise ValueError("peers are timed on routing=uneven and routing=equal only")
    shares = list(accumulate(0.5 + (mixed(expert) % 1024 + 1) / 1024 for expert in range(experts)))
    multiple = 16 if tokens // experts >= 64 else 1
    ends = [int(tokens * each / shares[-1]) // multiple * multiple for each in shares[:-1]]
    return [*ends, tokens]


def in_halves(runs: Any, axis: int = -1) -> Any:
    """From tilebook's order along an axis to all gates, and then all values."""
    halves = runs.movedim(axis, -1).unflatten(-1, (-1, 2, RUN)).transpose(-3, -2).flatten(-3)
    return halves.movedim(-1, axis).contiguous()


def in_runs(halves: Any) -> Any:
    """The inverse, along the last axis."""
    return halves.unflatten(-1, (2, -1, RUN)).transpose(-3, -2).flatten(-3)


def to_mxfp8(blocks: Any, amaxes: Any) -> tuple[Any, Any]:
    exponents = ((amaxes * (1 / 448)).view(torch.int32) + 0x7FFFFF) >> 23  # Rounded up.
    reciprocals = ((254 - exponents) << 23).view(torch.float32)
    return (blocks * reciprocals).to(torch.float8_e4m3fn), exponents.to(torch.uint8)


def to_nvfp4(blocks: Any, amaxes: Any) -> tuple[Any, Any]:
    scales = (amaxes * (1 / (6 * TENSOR_SCALE))).clamp(2**-9, 448).to(torch.float8_e4m3fn)
    scaled = blocks * (1 / (scales.float() * TENSOR_SCALE))
    # Hopper has no conversion to e2m1. A code is a concave function of a size, in straight pieces.
    sizes = scaled.abs()
    codes = (2 * sizes).minimum(sizes + 2).minimum(sizes / 2 + 4).clamp(max=7).round()
    # Inductor packs in a kernel of its own, so the codes should reach memory as bytes.
    pairs = torch.where(scaled < 0, codes + 8, codes).to(torch.uint8).view(torch.int16)
    return (pairs | pairs >> 4).to(torch.uint8), scales


def untiled(tiles: Any) -> Any:
    """Block scales row by row, from kernels/narrow/scale_tiles.hpp."""
    return tiles.unflatten(-1, (32, 4, 4)).permute(0, 3, 2, 1, 4).reshape(SLAB * len(tiles), -1)


def encoded(outputs: Any, decode: Function) -> Encoded:
    """Codes and scales are viewed as bytes, since PyTorch can do little with types of 8 bits."""
    tensors = outputs if isinstance(outputs, tuple) else (outputs,)
    return Encoded(tuple(x.view(torch.uint8) if x.itemsize == 1 else x for x in tensors), decode)


class Setup:
    """A shape, and what the problems of all three ops are made from."""

    def __init__(self, shape: Shape, device: str) -> None:
        self.shape, self.device, self.format = shape, device, shape["output"]
        self.experts, self.tokens, self.inner = shape["experts"], shape["tokens"], shape["inner"]
        self.activation = shape.get("activation")
        self.is_gated = self.activation in ("swiglu", "geglu")
        self.columns = 2 * self.inner if self.is_gated else self.inner
        self.limit = LIMIT if self.has("clamp") else math.inf
        self.block = BLOCKS.get(self.format, 0)
        self.is_transposed = self.block != 0 and self.has("transposed")
        if shape["input"] != "bf16":
            raise NoPeerError("peers are timed on input=bf16 only")
        if shape["hidden"] % 8 or self.inner % (self.block or 8):
            raise ValueError("peers need rows of whole blocks, and of a multiple of 16 bytes")
        if self.is_transposed and self.tokens % self.block:
            raise ValueError(f"peers transpose only a multiple of {self.block} tokens")
        ends = offsets_of(shape)
        self.spans = list(pairwise([0, *ends]))
        self.offsets = torch.tensor(ends, dtype=torch.int32, device=device)
        self.x = self.normal(self.tokens, shape["hidden"])
        self.token_scale = (
            torch.rand(self.tokens, device=device) if self.has("token_scale") else None
        )

    def has(self, option: str) -> bool:
        return self.shape.get(option) == "yes"

    def normal(self, *extents: int) -> Any:
        return torch.randn(extents, dtype=torch.bfloat16, device=self.device)

    def weights(self, rows: int) -> Any:
        """So small that their sums are about 1, by the power of two that problem.cpp takes."""
        hidden = self.shape["hidden"]
        return self.normal(self.experts, rows, hidden) / 2 ** int(math.log2(hidden) / 2 + 0.5)

    def for_peer(self, tensor: Any, axis: int = -1) -> Any:
        """A tensor with an axis of pre-activations, in the peer's order."""
        return in_halves(tensor, axis) if self.is_gated and tensor is not None else tensor

    def gate_and_value(self, sums: Any) -> tuple[Any, Any]:
        return tuple(sums.chunk(2, -1)) if self.is_gated else (sums, sums)

    def clamped(self, gate: Any, value: Any) -> tuple[Any, Any]:
        if self.limit == math.inf:
            return gate, value
        return gate.clamp(max=self.limit), value.clamp(-self.limit, self.limit)

    def of_gate(self, gate: Any) -> Any:
        if self.activation == "swiglu":
            return functional.silu(gate)
        return functional.gelu(gate, approximate="tanh") if self.is_gated else gate.relu().square()

    def scaled(self, y: Any) -> Any:
        return y if self.token_scale is None else y * self.token_scale[:, None]

    def activated(self, sums: Any) -> Any:
        gate, value = self.clamped(*self.gate_and_value(sums))
        return self.scaled(self.of_gate(gate) * value if self.is_gated else self.of_gate(gate))

    def derivative(self, outer: Any, kept: Any) -> Any:
        raw = self.gate_and_value(kept)
        (gate, value), outer = self.clamped(*raw), self.scaled(outer)
        if self.activation == "swiglu":
            by_gate = torch.ops.aten.silu_backward(outer * value, gate)
        elif self.activation == "geglu":
            by_gate = torch.ops.aten.gelu_backward(outer * value, gate, approximate="tanh")
        else:
            by_gate = 2 * gate.relu() * outer
        parts = [by_gate, outer * self.of_gate(gate)] if self.is_gated else [by_gate]
        if self.limit != math.inf:
            pairs = zip(parts, raw, (gate, value), strict=False)
            parts = [torch.where(before == after, part, 0) for part, before, after in pairs]
        return torch.cat([part.bfloat16() for part in parts], -1)

    def stored(self, y: Any) -> tuple[Any, ...]:
        """The outputs for a result, in the order of tilebook's."""
        if not self.block:
            return (y.float() if self.format == "f32" else y.bfloat16(),)
        y, outputs = y.bfloat16(), []
        quantise = to_mxfp8 if self.format == "mxfp8" else to_nvfp4
        for matrix in (y, y.T.contiguous()) if self.is_transposed else (y,):
            blocks = matrix.float().unflatten(-1, (-1, self.block))
            amaxes = blocks.abs().amax(-1, keepdim=True)
            outputs += [each.flatten(1) for each in quantise(blocks, amaxes)]
        return (*outputs, amaxes.amax()) if self.format == "nvfp4" else tuple(outputs)

    def compiled(self, function: Function) -> Function:
        torch.compiler.reset()  # It gives up on a function after a few shapes.
        # Short reductions along either axis are far from what Inductor's few defaults are for.
        options = {"coordinate_descent_tuning": self.block != 0}
        result: Function = torch.compile(function, fullgraph=True, dynamic=False, options=options)
        return result

    def candidates(self, w: Any, finish: Function | None, decode: Function) -> dict[str, Function]:
        """Each way to the sums of x and `w`, and then `finish`, from those to the outputs."""

        def grouped(b: Any) -> Any:
            return torch._grouped_mm(self.x, b, self.offsets)

        def batched(b: Any) -> Any:
            return torch.bmm(self.x.unflatten(0, (self.experts, -1)), b).flatten(0, 1)

        def candidate(multiply: Function, b: Any, *_inputs: Any) -> Encoded:
            sums = multiply(b)
            return encoded(sums if finish is None else finish(sums), decode)

        products = {"_grouped_mm": grouped}
        if self.shape["routing"] == "equal":
            products["bmm"] = batched
        layouts = {"": w.mT, " on transposed weights": w.mT.contiguous()}
        then = "" if finish is None else ", then torch.compile"
        return {
            name + layout + then: partial(candidate, multiply, b)
            for name, multiply in products.items()
            for layout, b in layouts.items()
        }

    # The rest is the check, which is not timed.

    def sums(self, x: Any, w: Any, bias: Any = None) -> Any:
        parts = [x[start:end] @ w[expert].T for expert, (start, end) in enumerate(self.spans)]
        if bias is not None:
            parts = [part + row for part, row in zip(parts, bias, strict=True)]
        return torch.cat(parts)

    def expected(self, y: Any, *more: Any) -> tuple[Sample, ...]:
        """What `decoded` should return for the result `y`, and for `more` outputs in bf16."""

        def rounded(values: Any, slack: Any = 0) -> Sample:
            # The peer rounds its sums, whose error a large gate or value then multiplies.
            typical = values.square().mean().sqrt()
            return Sample(..., values, slack + values.abs() / 64 + typical / 8)

        def quantised(values: Any) -> Sample:
            if self.format == "mxfp8":
                return rounded(values, values.abs() / 15)
            # The window holds an element's block, in either order of gates and values.
            nearby = functional.max_pool1d(values.abs(), 47, stride=1, padding=23)
            return rounded(values, nearby / 5)

        samples = [quantised(y) if self.block else rounded(y)]
        if self.is_transposed:
            samples.append(quantised(y.T.contiguous()))
        if self.format == "nvfp4":
            samples.append(rounded(y.abs().amax().reshape(1)))
        return *samples, *map(rounded, more)

    def dequantised(self, codes: Any, scales: Any) -> Any:
        """From bytes, with the scales row by row."""
        if self.format == "mxfp8":
            values, factors = codes.view(torch.float8_e4m3fn).float(), (scales.float() - 127).exp2()
        else:
            nibbles = torch.stack([codes % 16, codes // 16], -1).flatten(1)
            values = torch.tensor(E2M1, device=codes.device)[nibbles.int()]
            factors = scales.view(torch.float8_e4m3fn).float() * TENSOR_SCALE
        blocks = values.unflatten(-1, (-1, self.block))
        return (blocks * factors[: len(blocks), : blocks.shape[1], None]).flatten(1)

    def decoded(self, *outputs: Any, is_ours: bool) -> tuple[Any, ...]:
        """Either side's outputs in float32, without padding, and with each matrix as one tensor."""
        rest, matrices = list(outputs), []
        places: list[int] = []  # Of the tokens, where they are padded.
        for start, end in self.spans:
            first = -(-(places[-1] + 1) // SLAB) * SLAB if places else 0
            places += range(first, first + end - start)
        padded = torch.tensor(places, device=outputs[0].device)
        if self.block:
            codes, scales, *rest = rest
            matrices.append(self.dequantised(codes, untiled(scales)[padded] if is_ours else scales))
        if self.is_transposed:
            codes, scales, *rest = rest
            matrix = self.dequantised(codes, untiled(scales) if is_ours else scales)
            matrices.append(matrix[:, padded] if is_ours else matrix)
        return *matrices, *(torch.atleast_1d(each.float()) for each in rest)

    def problem(
        self,
        function: Function,
        own: tuple[Any, ...],
        reference: Function,
        candidates: dict[str, Function],
    ) -> Problem:
        """Tilebook's `function` and the `reference` take x, and then the op's `own` tensors."""
        is_nvfp4 = self.format == "nvfp4"
        shared = {
            "offsets": None if self.shape["routing"] == "equal" else self.offsets,
            "tensor_scale": torch.tensor(TENSOR_SCALE, device=self.device) if is_nvfp4 else None,
        }
        options = {
            "format": self.format,
            "return_transposed": self.is_transposed,
            "return_amax": is_nvfp4,  # As in problem.cpp.
            "margin": int(self.shape["margin"]),
        }
        if self.activation is not None:
            shared["token_scale"] = self.token_scale
            options |= {"activation": self.activation, "limit": self.limit}
        count = 1 + len(own)

        def ours(*inputs: Any, stage: str) -> Encoded:
            named = dict(zip(shared, inputs[count:], strict=True))
            outputs = function(*inputs[:count], **named, **options, stage=stage)
            return encoded(outputs, partial(self.decoded, is_ours=True))

        return Problem(
            inputs=(self.x, *own, *shared.values()),
            ours=ours,
            reference=lambda *inputs: reference(*inputs[:count]),
            library="PyTorch",
            version=str(torch.__version__),
            candidates=candidates,
        )


def grouped_gemm(shape: Shape, device: str = "cuda") -> Problem:
    setup = Setup(shape, device)
    w = setup.weights(setup.inner)

    def reference(x: Any, w: Any) -> tuple[Sample, ...]:
        return setup.expected(setup.sums(x, w))

    # `_grouped_mm` returns only its inputs' type, so float32 too takes a second kernel.
    finish = None if setup.format == "bf16" else setup.compiled(setup.stored)
    candidates = setup.candidates(w, finish, partial(setup.decoded, is_ours=False))
    return setup.problem(tilebook.grouped_gemm, (w,), reference, candidates)


def moe_up(shape: Shape, device: str = "cuda") -> Problem:
    setup = Setup(shape, device)
    w, keeps = setup.weights(setup.columns), setup.has("keep")
    bias = setup.normal(setup.experts, setup.columns) / 4 if setup.has("bias") else None
    bias_of_peer = setup.for_peer(bias)
    experts = [expert for expert, span in enumerate(setup.spans) for _ in range(*span)]
    expert_of_token = torch.tensor(experts, dtype=torch.int32, device=device)

    def ours(x: Any, w: Any, bias: Any, **keywords: Any) -> Any:
        return tilebook.moe_up(x, w, bias=bias, return_preactivation=keeps, **keywords)

    def reference(x: Any, w: Any, bias: Any) -> tuple[Sample, ...]:
        sums = setup.sums(x, w, bias)
        return setup.expected(setup.activated(setup.for_peer(sums)), *[sums] * keeps)

    @setup.compiled
    def epilogue(sums: Any) -> tuple[Any, ...]:
        sums = sums.float() if bias is None else sums.float() + bias_of_peer[expert_of_token]
        outputs = setup.stored(setup.activated(sums))
        return (*outputs, sums.bfloat16()) if keeps and bias is not None else outputs

    def finish(sums: Any) -> Any:  # Without a bias, the sums themselves are what is kept.
        return (*epilogue(sums), sums) if keeps and bias is None else epilogue(sums)

    def decode(*outputs: Any) -> tuple[Any, ...]:
        *first, last = setup.decoded(*outputs, is_ours=False)
        return *first, in_runs(last) if keeps and setup.is_gated else last

    candidates = setup.candidates(setup.for_peer(w, axis=1), finish, decode)
    return setup.problem(ours, (w, bias), reference, candidates)


def moe_dact(shape: Shape, device: str = "cuda") -> Problem:
    setup = Setup(shape, device)
    w, kept = setup.weights(setup.inner), setup.normal(setup.tokens, setup.columns)
    kept_by_peer = setup.for_peer(kept)

    def reference(x: Any, w: Any, kept: Any) -> tuple[Sample, ...]:
        _, backward = torch.func.vjp(lambda sums: setup.activated(setup.for_peer(sums)), kept)
        return setup.expected(*backward(setup.sums(x, w)))

    @setup.compiled
    def finish(outer: Any) -> tuple[Any, ...]:
        return setup.stored(setup.derivative(outer.float(), kept_by_peer.float()))

    def decode(*outputs: Any) -> tuple[Any, ...]:
        y, *more = setup.decoded(*outputs, is_ours=False)
        if setup.is_gated and setup.is_transposed:
            more[0] = in_runs(more[0].T).T
        return in_runs(y) if setup.is_gated else y, *more

    candidates = setup.candidates(w, finish, decode)
    return setup.problem(tilebook.moe_dact, (w, kept), reference, candidates)
