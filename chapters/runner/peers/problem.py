"""What a chapter's `peers.py` says about one op on one shape."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Shape = dict[str, Any]
Function = Callable[
    ..., Any
]  # From the inputs to a tensor, or to a tuple of them, or to an Encoded.


class NoPeerError(ValueError):
    """Raised in place of a problem, for a shape of the benchmark set that no peer can run."""


@dataclass
class Encoded:
    """What a function returns if its outputs are in a format or a layout of its own."""

    tensors: tuple[Any, ...]
    decode: Function  # From those to what the reference returns. It is not timed.


@dataclass
class Sample:
    """What a reference returns for an output of which it computes only a part."""

    index: Any  # The part is `output[index]`.
    values: Any
    slack: Any  # How far each element may be off, beyond its own rounding.


@dataclass
class Problem:
    inputs: tuple[Any, ...]  # Tensors, or None.
    ours: Function  # It takes a `stage` as well.
    reference: Function  # It is given the inputs in float32, and may return Samples.
    library: str
    version: str
    candidates: dict[str, Function]  # Every setting of the peer that is worth trying, by name.
    rewind: Callable[[], object] = lambda: None  # Puts back what the peer updates in place.
