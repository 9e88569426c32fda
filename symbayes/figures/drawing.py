"""Panels on matplotlib's axes. Only this module imports matplotlib.

Curves differ in dashes and in lightness as well as in hue, so they can be told apart in grey.
"""

from __future__ import annotations

import io
import logging
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.tri import Triangulation

from symbayes.figures.panels import Bars, Curve, Curves, Panel, Summary, Triangle
from symbayes.kernel.argument import Text
from symbayes.model.terms import Term

Typeset = Callable[[Term], str]

WIDTH = 5.8
"""Inches. At this width the lettering is that of a caption on the page."""
COLOURS = ("#16213e", "#d1603d", "#2b7bba", "#e3ab2f", "#6b2d84", "#5db58a", "#9c1c3c", "#8d99a6")
DASHES = (
    (),
    (5, 1.6),
    (1, 1.3),
    (),
    (6, 1.4, 1, 1.4),
    (2.6, 1.3),
    (6, 1.3, 1, 1.3, 1, 1.3),
    (10, 2),
    (1, 3),
    (3, 1.2, 1, 1.2),
    (9, 1.5, 3, 1.5),
    (3, 3.5),
)
_ROLES: dict[str, dict[str, Any]] = {
    "prior": {"color": COLOURS[2], "dashes": DASHES[1]},
    "likelihood": {"color": COLOURS[1], "dashes": DASHES[2], "linewidth": 1.7},
    "posterior": {"color": COLOURS[0], "linewidth": 1.7},
}
_FILLS = ("#27496d", "#f0c987", "#d1603d", "#d5e3ee", "#5db58a", "#16213e")
_TITLE_FONTS = ["STIXGeneral", "DejaVu Serif"]
_STYLE = {
    "font.family": ["cmr10", "STIXGeneral"],
    "font.size": 10,
    "text.hinting": "none",
    "mathtext.fontset": "cm",
    "axes.formatter.use_mathtext": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 7),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.titlesize": 10,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.handlelength": 3,
    "pdf.fonttype": 42,
    "svg.hashsalt": "symbayes",
}
# Computer Modern has other glyphs in the places of these, and $ would start a formula.
_LITERAL = str.maketrans(
    {sign: f"$\\{sign}$" for sign in "_{}"}
    | {sign: f"${sign}$" for sign in "<>|"}
    | {"$": r"\$", "\\": r"$\backslash$", '"': "''"}
)
_UNDATED: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "svg": {"Date": None, "Creator": None},
    "png": {"Software": None},
}


# The Computer Modern fonts that come with matplotlib have dates that fontTools complains of.
logging.getLogger("fontTools.ttLib.tables._h_e_a_d").addFilter(
    lambda record: "timestamp seems very low" not in record.getMessage()
)


@contextmanager
def _styled() -> Iterator[None]:
    """The same look whatever the user's matplotlibrc says, which is left as it was."""
    with matplotlib.style.context(["default", _STYLE]):
        yield


def encode(panels: Sequence[Panel], title: str, typeset: Typeset, format: str, dpi: int) -> bytes:
    buffer = io.BytesIO()
    with _styled():
        figure = draw(panels, title, typeset)
        figure.savefig(buffer, format=format, dpi=dpi, metadata=_UNDATED[format])
    return buffer.getvalue()


def draw(panels: Sequence[Panel], title: str, typeset: Typeset) -> Figure:
    def label(text: Text) -> str:
        return "".join(
            part.translate(_LITERAL) if isinstance(part, str) else f"${typeset(part)}$"
            for part in text
        )

    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    shaded = isinstance(panels[0], Triangle)
    height = rows * (2.9, 2.45, 2.05)[columns - 1] if shaded else 2.7 + 0.5 * (columns - 1)
    with _styled():
        figure = Figure((WIDTH, height + 0.3 * bool(title)), layout="constrained")
        for place, panel in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, place)
            if isinstance(panel, Triangle):
                _triangle(axes, panel, label, below=columns > 2)
            else:
                axes.set_xlabel(label((panel.variable,)))
                if isinstance(panel, Curves):
                    _curves(axes, panel, label, columns)
                else:
                    _bars(axes, panel, label)
        handles, labels = figure.axes[-1].get_legend_handles_labels()
        if handles and columns > 1:
            figure.axes[0].set_title("whole range")
            figure.axes[1].set_title("close-up")
            labels = [name.replace("\n", " ") for name in labels]
            figure.legend(handles, labels, loc="outside lower center", ncols=2)
        elif len(handles) == 1:
            figure.axes[0].set_title(labels[0])
        elif handles:
            figure.axes[0].legend(loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)
        if title:
            figure.suptitle(title, parse_math=False, family=_TITLE_FONTS)
    return figure


def _ticks(axes: Axes, low: float, high: float, room: int, whole: bool) -> None:
    """As many ticks as fit in `room` characters. Close to a large number, each is long."""
    size = math.log10(max(abs(low), abs(high), 1))
    decimals = 0 if whole else max(0, 1 - math.floor(math.log10(high - low)))
    length = size + decimals + 1 if high - low < abs(low) else min(size + decimals, 6) + 1
    most = max(2, min(12 if whole else 7, int(room / (length + 2.5))))
    axes.xaxis.set_major_locator(MaxNLocator(most, integer=whole, steps=[1, 2, 5, 10]))


def _curves(axes: Axes, panel: Curves, label: Callable[[Text], str], columns: int) -> None:
    axes.set(xlim=panel.window, ylim=(0, panel.top), ylabel="density")
    _ticks(axes, *panel.window, room=50 // columns, whole=False)
    # Set apart from the axes, a curve that runs along one of them stays visible.
    axes.spines[["left", "bottom"]].set_position(("outward", 4))
    written: list[float] = []
    for place, curve in enumerate(panel.curves):
        style = _ROLES.get(curve.role) or {
            "color": COLOURS[place % len(COLOURS)],
            "dashes": DASHES[place],
        }
        line = _below(curve, panel.top)
        x, y = zip(*line, strict=True) if line else ((), ())
        axes.plot(x, y, label=label(curve.label), clip_on=False, **style)
        for where, height in curve.peaks:
            exits = [place for place, level in line if level == panel.top]
            tip = min(exits, key=lambda place: abs(place - where), default=where)
            axes.plot(tip, panel.top, "^", color=style["color"], markersize=4, clip_on=False)
            if math.isfinite(height) and curve.role != "likelihood":
                _peak(axes, panel, where, height, written)
    if panel.summary:
        _summary(axes, panel.curves[-1], panel.summary, panel.top)


def _below(curve: Curve, top: float) -> list[tuple[float, float]]:
    """The line, cut where it crosses the top of the frame."""
    line: list[tuple[float, float]] = []
    for place, (x, y) in enumerate(curve.points):
        before, was = curve.points[max(place - 1, 0)]
        if (was > top) != (y > top):
            line.append((before + (x - before) * (top - was) / (y - was), top))
        line.append((x, y if y <= top else math.nan))
    return line


def _peak(axes: Axes, panel: Curves, where: float, height: float, written: list[float]) -> None:
    low, high = panel.window
    share = (where - low) / (high - low)
    row = sum(abs(share - other) < 0.25 for other in written)
    written.append(share)
    axes.annotate(
        f"peak {height:,.0f}" if height >= 100 else f"peak {height:.3g}",
        (where, panel.top),
        xytext=(-7 if share > 0.6 else 7, -3 - 10 * row),
        textcoords="offset points",
        ha="right" if share > 0.6 else "left",
        va="center",
        fontsize=8,
    )


def _summary(axes: Axes, curve: Curve, summary: Summary, top: float) -> None:
    (low, _), (high, _) = summary.interval
    decimals = max(0, 2 - math.floor(math.log10(high - low)))

    def number(x: float) -> str:
        return f"${x:.{decimals}f}$"

    x, y = zip(*[point for point in curve.points if low <= point[0] <= high], strict=True)
    name = f"{100 * summary.mass:g}% interval\n[{number(low)}, {number(high)}]"
    for label, point, marker, face in (
        ("mean", summary.mean, "o", COLOURS[0]),
        ("mode", summary.mode, "D", "white"),
    ):
        if point:
            where, height = point[0], min(point[1], top)
            axes.vlines(where, 0, height, colors=COLOURS[0], linewidth=0.6)
            style: dict[str, Any] = {
                "color": COLOURS[0],
                "markerfacecolor": face,
                "markersize": 4.5,
                "zorder": 5,
            }
            level = 0 if label == "mean" else height
            axes.plot(
                where, level, marker, label=f"{label} {number(where)}", clip_on=False, **style
            )
    axes.fill_between(x, y, color="#d9e2ec", linewidth=0, label=name, zorder=0)


def _bars(axes: Axes, panel: Bars, label: Callable[[Text], str]) -> None:
    count = len(panel.series)
    for place, series in enumerate(panel.series):
        name = label(series.label)
        fill = _FILLS[place % len(_FILLS)]
        if len(panel.values) * count > 130:
            style = {"color": COLOURS[place], "dashes": DASHES[place], "label": name}
            axes.step(panel.values, series.heights, where="mid", **style)  # type: ignore[arg-type]
            axes.fill_between(panel.values, series.heights, step="mid", color=fill, alpha=0.3, lw=0)
        else:
            width = 0.8 / count
            x = [value + width * (place - (count - 1) / 2) for value in panel.values]
            edge = {"edgecolor": COLOURS[0], "linewidth": 0.4}
            axes.bar(x, series.heights, width, color=fill, label=name, **edge)  # type: ignore[arg-type]
    axes.set(ylabel="probability", ylim=(0, None))
    axes.margins(x=0.02)
    _ticks(axes, panel.values[0], panel.values[-1], room=50, whole=True)


def _triangle(axes: Axes, panel: Triangle, label: Callable[[Text], str], below: bool) -> None:
    side, rise = 1 - sum(panel.floors), math.sqrt(3) / 2
    shares = [[(p[k] - panel.floors[k]) / side for k in range(3)] for p in panel.places]
    mesh = Triangulation([s[1] + s[2] / 2 for s in shares], [s[2] * rise for s in shares])
    levels = MaxNLocator(8, steps=[1, 2, 2.5, 5, 10]).tick_values(0, panel.top)
    # A constant density must not straddle a level by its rounding errors.
    heights = [float(f"{height:.7g}") for height in panel.heights]
    if min(heights) == max(heights):
        levels = [heights[0] * (k + 0.5) / 4 for k in range(8)]
    extend = "max" if panel.unbounded else "neither"
    shading = axes.tricontourf(mesh, heights, levels=levels, cmap="Blues", extend=extend)
    if min(heights) < max(heights):
        axes.tricontour(mesh, heights, levels=levels[1:], colors=COLOURS[0], linewidths=0.25)
    axes.fill([0, 1, 0.5], [0, 0, rise], fill=False, edgecolor=COLOURS[0], linewidth=0.7)
    corners = ((0, -0.035, "top"), (1, -0.035, "top"), (0.5, rise + 0.025, "bottom"))
    for k, (x, y, align) in enumerate(corners):
        if side == 1:
            name = label((panel.variable[k + 1],)) + " = 1"
        else:
            entries = (floor + side * (j == k) for j, floor in enumerate(panel.floors))
            name = f"({', '.join(f'{entry:.10g}' for entry in entries)})"
        axes.text(x, y, name, ha=("left", "right", "center")[k], va=align, fontsize=8)
    axes.set(aspect="equal", xlim=(-0.02, 1.02), ylim=(-0.13, rise + 0.12))
    axes.set_title(label(panel.label) + ("" if side == 1 else ", close-up"))
    axes.set_axis_off()
    box = (0.1, -0.07, 0.8, 0.04) if below else (1.05, 0.13, 0.04, 0.75)
    bar = axes.figure.colorbar(
        shading,
        cax=axes.inset_axes(box),
        orientation="horizontal" if below else "vertical",
        ticks=heights[:1] if min(heights) == max(heights) else levels[::2],
        format="{x:,.6g}",
    )
    bar.set_label("density", fontsize=8)
    bar.ax.tick_params(labelsize=8)
    bar.ax.spines["outline"].set_linewidth(0.4)
