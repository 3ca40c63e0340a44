"""Figures for a paper: success by game, and success against cost. Importing this needs matplotlib."""

import io
import math
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib import font_manager, style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from gameeval._util.text import first_few
from gameeval.export.captions import boundary_notes, code_point, legend_name, mark, one_line
from gameeval.results.intervals import CONFIDENCE
from gameeval.results.metrics import Metrics
from gameeval.results.summary import Standing

# It comes with matplotlib, so that every machine draws the same.
_FONT = "DejaVu Sans"
_STYLE: dict[str, Any] = {
    "font.family": _FONT,
    "font.size": 8,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "grid.color": "0.9",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.handlelength": 1.2,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.5,
    "hatch.linewidth": 0.5,
    # Many publishers refuse the default, Type 3 fonts.
    "pdf.fonttype": 42,
    # Or the ids in an SVG file would be random.
    "svg.hashsalt": "gameeval",
}
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"]
_GREYS = {"random": "0.68", "noop": "0.82", "solver": "0.48", "fair": "0.3"}
_HATCHES = ["", "////", "....", "xxxx", "\\\\\\\\"]
_MARKERS = "osD^vPX<>"
_PALE = 0.3
_MOST_BARS_IN_A_PANEL = 42
_MOST_GAMES_IN_A_PANEL = 6
# About this many letters of a label fit in an inch.
_LETTERS_PER_INCH = 14


def render(draw: Callable[[Sequence[Standing]], Figure], rows: Sequence[Standing], kind: str) -> bytes:
    """A figure as an "svg" or "pdf" file. The same results give the same bytes, whatever the user's style."""
    file = io.BytesIO()
    with style.context(["default", _STYLE]):
        draw(rows).savefig(file, format=kind, metadata=_UNDATED[kind], bbox_inches="tight", pad_inches=0.03)
    return file.getvalue()


def success_by_game(rows: Sequence[Standing]) -> Figure:
    """A group of bars for each game, in as many panels as it takes."""
    games = list(dict.fromkeys(game.label for row in rows for game in row.games))
    most = min(max(_MOST_BARS_IN_A_PANEL // (len(rows) + 1), 1), _MOST_GAMES_IN_A_PANEL)
    panels = math.ceil(len(games) / most)
    per_panel = math.ceil(len(games) / panels)
    width = 6.5 if per_panel * (len(rows) + 1) > 12 or per_panel > 3 else 3.4
    figure = Figure(figsize=(width, 0.3 + 1.7 * panels), layout="constrained")
    looks = _bar_looks(rows)
    for panel, axes in enumerate(figure.subplots(panels, squeeze=False)[:, 0]):
        shown = games[panel * per_panel : (panel + 1) * per_panel]
        for place, (row, look) in enumerate(zip(rows, looks, strict=True)):
            played = {game.label: game for game in row.games}
            for slot, game in enumerate(shown):
                x = slot + (place + 1) / (len(rows) + 1) - 0.5
                _draw_bar(axes, x, 0.9 / (len(rows) + 1), played.get(game), look)
        letters = int((width - 0.6) / per_panel * _LETTERS_PER_INCH)
        axes.set_xticks(range(len(shown)), [textwrap.fill(_drawable(one_line(it)), letters) for it in shown])
        axes.set_xlim(-0.5, per_panel - 0.5)
        axes.tick_params(axis="x", length=0)
        _success_axis(axes)
    _legend(figure, rows, [Patch(**look) for look in looks])
    notes = [f"Dots: success in the scored episodes, with {CONFIDENCE:.0%} intervals."]
    if any(len(row.games) < len(games) for row in rows):
        notes.append("×: not in the run.")
    _footnote(figure, notes, rows)
    return figure


def success_by_cost(rows: Sequence[Standing]) -> Figure:
    """A point for each agent whose cost is known. A note names the others."""
    figure = Figure(figsize=(3.4, 2.5), layout="constrained")
    axes = figure.subplots()
    shown: list[Standing] = []
    handles, costs = [], []
    for row, look in zip(rows, _bar_looks(rows), strict=True):
        if (cost := row.mean_cost) is None:
            continue
        colour, ends = look["facecolor"], row.success_range
        if row.unscored:
            axes.vlines(cost, ends.low, ends.high, color=colour, alpha=_PALE, linewidth=8)
        point = {"marker": _MARKERS[len(shown) % len(_MARKERS)], "markersize": 5, "color": colour}
        _draw_estimate(axes, cost, row, point)
        shown.append(row)
        handles.append(Line2D([], [], linestyle="", **point))
        costs.append(cost)
    _success_axis(axes)
    _cost_axis(axes, costs)
    _legend(figure, shown, handles)
    notes = [f"Whiskers: {CONFIDENCE:.0%} intervals."] if shown else []
    if left_out := [one_line(row.label) for row in rows if row.mean_cost is None]:
        notes.append(f"Left out, with no known cost: {first_few(left_out, 12)}.")
    _footnote(figure, notes, shown)
    return figure


def _bar_looks(rows: Sequence[Standing]) -> list[dict[str, Any]]:
    """Each row's colour and hatching. The baselines are grey, and a colour that comes again is hatched."""
    colours: list[str] = []
    looks = []
    for place, row in enumerate(rows):
        others = sum(not earlier.baseline for earlier in rows[:place])
        colour = _GREYS.get(row.baseline or "", _COLOURS[others % len(_COLOURS)])
        hatch = _HATCHES[colours.count(colour) % len(_HATCHES)]
        colours.append(colour)
        looks.append({"facecolor": colour, "hatch": hatch, "edgecolor": "white", "linewidth": 0})
    return looks


def _draw_bar(axes: Axes, x: float, width: float, metrics: Metrics | None, look: dict[str, Any]) -> None:
    """A bar that is solid as far as success is certain, and pale across its range."""
    if metrics is None:
        axes.text(x, 0.02, "×", ha="center", color="0.4")
        return
    low, high = metrics.success_range.low, metrics.success_range.high
    axes.bar(x, low, width, **look)
    if metrics.unscored:
        axes.bar(x, high - low, width, bottom=low, alpha=_PALE, **look)
    _draw_estimate(axes, x, metrics, {"marker": "o", "markersize": 2.2, "color": "0.1"})
    if sign := mark(metrics):
        axes.text(x, 1.04, sign, ha="center")


def _draw_estimate(axes: Axes, x: float, metrics: Metrics, point: dict[str, Any]) -> None:
    if success := metrics.success:
        whisker = {"color": point["color"], "linewidth": 0.7, "marker": "_", "markersize": 3}
        axes.plot(
            [x, x], [success.low or 0, success.high or 0], markeredgewidth=0.7, clip_on=False, **whisker
        )
        axes.plot(x, success.value, clip_on=False, zorder=3, **point)


def _success_axis(axes: Axes) -> None:
    axes.set_ylim(0, 1)
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylabel("Success")
    axes.grid(axis="y")


def _cost_axis(axes: Axes, costs: Sequence[float]) -> None:
    """An axis from zero, or a logarithmic one where the costs differ tenfold."""
    least, most = min(costs, default=0), max(costs, default=0)
    if least > 0 and most >= 10 * least:
        axes.set_xscale("log")
        axes.set_xlim(least / 2, most * 2)
        axes.xaxis.set_major_locator(LogLocator(subs=[1] if most > 100 * least else [1, 3]))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_xlim(0, most * 1.15 or 1)
        axes.locator_params(axis="x", nbins=4)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda cost, _: f"{cost:,.10f}".rstrip("0").rstrip(".")))
    axes.set_xlabel("Cost per episode (US$)")


def _legend(figure: Figure, rows: Sequence[Standing], handles: Sequence[Artist]) -> None:
    """Name the rows above the figure, in as many columns as fit."""
    if not rows:
        return
    names = [_drawable(legend_name(row)) for row in rows]
    fitting = int(figure.get_figwidth() * _LETTERS_PER_INCH) // (max(map(len, names)) + 5)
    # The names are set afterwards, because a legend may drop one that starts with an underscore.
    legend = figure.legend(
        handles, ["name"] * len(names), loc="lower center", bbox_to_anchor=(0.5, 1), ncols=max(fitting, 1)
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)


def _footnote(figure: Figure, notes: Sequence[str], rows: Sequence[Standing]) -> None:
    ranges = ["Pale: from every unscored episode lost to every one won."] * any(row.unscored for row in rows)
    text = _drawable(" ".join([*notes, *ranges, *boundary_notes(rows)]))
    letters = int(figure.get_figwidth() * _LETTERS_PER_INCH * 1.35)
    figure.text(0.01, -0.01, textwrap.fill(text, letters), va="top", size=6.5, color="0.3")


def _drawable(text: str) -> str:
    """Text with each character that the font cannot draw given by its number."""
    font = font_manager.get_font(font_manager.findfont(_FONT))
    return "".join(it if it.isprintable() and font.get_char_index(ord(it)) else code_point(it) for it in text)
