"""Recorded rates under an H100's roof, on logarithmic axes."""

import math
from dataclasses import dataclass
from pathlib import Path

from docs.generator.chart import kind_of
from docs.generator.picture import FAINT, LINE, Picture, legend
from docs.generator.results import H100_TERABYTES_PER_SECOND, H100_TFLOPS, Row, rate, unit

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 820, 520, 76, 630, 92, 470

# The cited peaks in TFLOP/s, for the ops that do not multiply dense bf16. An H100 has no
# product for MXFP8 or NVFP4, which it would have to widen to bf16.
PEAKS = {"gemm_tf32": 495, "gemm_int8": 1979, "gemm_fp8": 1979, "gemm_sparse": 1979}


@dataclass
class Axis:
    """Places the powers of ten from `low` to `high` between two coordinates."""

    low: int
    high: int
    start: float
    end: float

    @classmethod
    def around(cls, values: list[float], start: float, end: float) -> "Axis":
        low, high = math.log10(min(values) / 1.2), math.log10(max(values) * 1.2)
        return cls(math.floor(low), math.ceil(high), start, end)

    def __call__(self, value: float) -> float:
        share = (math.log10(value) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[float]:
        return [10.0**power for power in range(self.low, self.high + 1)]


def across(row: Row) -> float:
    """Operations for each byte or, for an op that counts no operations, its megabytes."""
    return float(row["flops"] / row["bytes"] or row["bytes"] / 1e6)


def peak(row: Row) -> float:
    """In the row's unit."""
    if not row["flops"]:
        return H100_TERABYTES_PER_SECOND * 1e3
    return PEAKS.get(row["op"], H100_TFLOPS)


def draw_axes(picture: Picture, x: Axis, y: Axis, row: Row) -> None:
    for tick in x.ticks():
        picture.line(x(tick), TOP, x(tick), BOTTOM, "#e1e5e9")
        picture.text(x(tick), BOTTOM + 14, f"{tick:,g}")
    for tick in y.ticks():
        picture.line(LEFT, y(tick), RIGHT, y(tick), "#e1e5e9")
        picture.text(LEFT - 8, y(tick), f"{tick:,g}", "end")
    words = "operations for each byte" if row["flops"] else "megabytes moved"
    picture.text((LEFT + RIGHT) / 2, BOTTOM + 34, words)
    picture.text(LEFT - 8, TOP - 18, unit(row), "end")


def draw_roof(picture: Picture, x: Axis, y: Axis, row: Row) -> None:
    top, corner = peak(row), float(LEFT)
    if row["flops"]:
        corner = x(top / H100_TERABYTES_PER_SECOND)
        foot = max(x.ticks()[0], y.ticks()[0] / H100_TERABYTES_PER_SECOND)
        picture.line(x(foot), y(foot * H100_TERABYTES_PER_SECOND), corner, y(top))
    picture.line(corner, y(top), RIGHT, y(top))
    picture.text(RIGHT - 4, y(top) - 11, f"{top:,.0f} {unit(row)}", "end")


def draw(root: Path, ladder: list[Row], others: list[Row], title: str) -> str:
    """The ladder's stages are named. The others, `best` on other shapes, are grey."""
    first, rows = ladder[0], ladder + others
    ridge = [peak(first) / H100_TERABYTES_PER_SECOND] if first["flops"] else []
    x = Axis.around([*map(across, rows), *ridge], LEFT, RIGHT)
    y = Axis.around([*map(rate, rows), peak(first)], BOTTOM, TOP)
    picture = Picture(title, WIDTH, HEIGHT)
    draw_axes(picture, x, y, first)
    draw_roof(picture, x, y, first)

    kinds = dict(kind_of(root, row) for row in ladder)
    if others:
        kinds["best, other shapes"] = FAINT
    legend(picture, 48, *((16 + 150 * n, kinds[kind], kind) for n, kind in enumerate(kinds)))
    for row in others:
        picture.dot(x(across(row)), y(rate(row)), FAINT)

    # A name stands level with its point, unless the names above or below leave it no room.
    height = -math.inf
    for place, row in enumerate(sorted(ladder, key=rate, reverse=True)):
        point = x(across(row)), y(rate(row))
        height = min(max(point[1], height + LINE), BOTTOM - LINE * (len(ladder) - 1 - place))
        picture.line(*point, RIGHT + 20, height, FAINT)
        picture.text(RIGHT + 24, height, row["stage"], "start")
    for row in ladder:
        picture.dot(x(across(row)), y(rate(row)), kind_of(root, row)[1])
    return picture.svg()
