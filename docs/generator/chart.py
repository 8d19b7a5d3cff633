"""The ladder as a bar chart."""

from html import escape
from pathlib import Path
from statistics import median

from docs.generator import BookError
from docs.generator.context import Page
from docs.generator.results import Recorded, Row, op_of, rate, shape_label, unit

WIDTH, LEFT, LONGEST, TOP, PITCH = 820, 160, 480, 92, 22

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
KINDS = {
    ".cu": ("any GPU", "#e69f00"),
    ".sm80.cu": ("sm_80 and later", "#009e73"),
    ".sm90.cu": ("Hopper", "#0072b2"),
    ".cpp": ("the public entry", "#cc79a7"),
}


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y - 12:.0f}" width="{width:.1f}" height="15" fill="{colour}"/>'


def kind_of(root: Path, row: Row) -> tuple[str, str]:
    for suffix, kind in KINDS.items():
        if (root / "kernels" / row["op"] / f"{row['stage']}{suffix}").exists():
            return kind
    raise BookError(f"there are results for {row['op']}/{row['stage']}, but no such stage")


def draw(root: Path, rows: list[Row], title: str) -> str:
    """It has its own background, so that it reads on a light page and on a dark one."""
    bars = [(row["stage"], rate(row), kind_of(root, row)[1]) for row in rows]
    if raced := [row for row in rows if row["baseline_us"]]:
        baseline = median(rate(row, "baseline_us") for row in raced)
        bars.append((raced[0]["baseline"], baseline, "#777777"))
    scale = LONGEST / max(speed for _, speed, _ in bars)
    height = TOP + PITCH * len(bars)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="13" fill="#1f2328">',
        f"<title>{escape(title)}</title>",
        f'<rect width="{WIDTH}" height="{height}" rx="6" fill="#ffffff"/>',
        text(16, 26, title, ' font-size="15" font-weight="bold"'),
        text(WIDTH - 100, TOP - 20, unit(rows[0]), ' text-anchor="end" font-weight="bold"'),
        text(WIDTH - 16, TOP - 20, "speedup", ' text-anchor="end" font-weight="bold"'),
    ]
    for place, (label, colour) in enumerate(dict.fromkeys(kind_of(root, row) for row in rows)):
        parts += [bar(16 + 150 * place, 52, 15, colour), text(37 + 150 * place, 52, label)]
    for place, (name, speed, colour) in enumerate(bars):
        y = TOP + PITCH * place
        speedup = speed / bars[0][1]
        parts += [
            text(LEFT - 8, y, name, ' text-anchor="end"'),
            bar(LEFT, y, max(speed * scale, 1), colour),
            text(WIDTH - 100, y, f"{speed:.1f}", ' text-anchor="end"'),
            text(
                WIDTH - 16, y, f"{speedup:,.{0 if speedup >= 100 else 1}f}×", ' text-anchor="end"'
            ),
        ]
    return "\n".join([*parts, "</svg>\n"])


def chart(page: Page, op: str, shape: str, file: str) -> str:
    """Draws the ladder on one shape into `file`, and shows it."""
    rows = sorted(Recorded.load(page.root, op).select(shape=shape), key=lambda row: row["stage"])
    title = f"{op_of(op)} at {shape_label(shape)}, measured on an {rows[0]['device']}"
    page.figures[page.path.parent / file] = draw(page.root, rows, title)
    return f"![The speed of each stage of {op_of(op)} at {shape_label(shape)}]({file})"
