"""The lines of the GEMM stages that can go without making a stage wrong, and why."""

import re

REASONS = {
    r"fence_proxy_async\(\);( // TMA sees the barriers.*)?$": (
        "`fence.proxy.async` after `mbarrier.init`. No ordinary write comes before it that TMA "
        "reads or overwrites, and CUTLASS's Hopper GEMM has none there. The stages keep it because "
        "the PTX ISA does not say through which proxy TMA signals."
    ),
    r"__syncwarp\(\); // And every lane knows it": (
        "`__syncwarp` between one lane's wait for TMA and the warp's `stmatrix` or `tcgen05.ld`. "
        "Those wait for all 32 lanes themselves, and overwriting what was read needs no release."
    ),
    r"__syncwarp\(\); // The idle lanes": (
        "`__syncwarp` after a role's one thread. It is there for speed, and orders no access."
    ),
    r"fence_proxy_async\(\); // That read comes before": (
        "`fence.proxy.async` after reading the answer of a `try_cancel`. The simulator asks for "
        "none after reads. The stage keeps it because the PTX ISA's example and CUTLASS have one."
    ),
    r"barrier_sync<1, kConsumers>": (
        "The wait that staggers two warpgroups. It is there for speed: they share only what the "
        "ring's barriers guard."
    ),
}


def why_unnecessary(code: str) -> str | None:
    return next((reason for line, reason in REASONS.items() if re.search(line, code)), None)
