"""Charts as picture files. Matplotlib is an extra, and is imported only to draw one."""

import io
import math
import textwrap
import warnings
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from corras_cli.errors import InputError
from corras_cli.io.files.atomic import write_file
from corras_cli.io.files.kinds import PLOT
from corras_cli.report.blocks import printable
from corras_cli.report.charts.chart import MOST_MARKERS, Axis, Chart, Series

SUFFIXES = (".png", ".svg", ".pdf")
LEGEND_WIDTH, LABEL_WIDTH = 40, 50
"""In characters. A longer line would squeeze the plot beside it."""
_STYLE = {
    # A solver's name is text, whatever dollar signs it has.
    "text.parse_math": False,
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default. 42 is TrueType.
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "svg.hashsalt": "corras",
}


def check_plot(path: Path | None) -> None:
    if path and path.suffix.lower() not in SUFFIXES:
        raise InputError(f"--plot {path}: end the name in one of {', '.join(SUFFIXES)}.")
    if path and not find_spec("matplotlib"):
        raise InputError(
            "--plot needs matplotlib. In the corras checkout, run: pip install '.[plot]'"
        )


def _label(text: str, width: int = LABEL_WIDTH) -> str:
    # Matplotlib would hide a legend's entry that starts with an underscore.
    visible = f"\N{ZERO WIDTH SPACE}{text}" if text.startswith("_") else text
    return textwrap.fill(printable(visible), width)


def _draw_series(axes: Any, series: Series) -> Any:
    look = series.look
    style: dict[str, Any] = {"marker": look.marker, "fillstyle": "none" if look.hollow else "full"}
    if series.joined:
        style |= {"dashes": look.dashes, "linewidth": look.width, "markersize": 4}
        # On a long line, the markers are spaced evenly along it.
        style["markevery"] = None if len(series.x) <= MOST_MARKERS else 0.12
    else:
        style |= {"linestyle": "none", "alpha": 0.7, "markersize": 4 if len(series.x) > 1 else 8}
    return axes.plot(series.x, series.y, color=look.colour, **style)[0]


def _draw_ticks(drawn: Any, axis: Axis) -> None:
    from matplotlib.ticker import FixedLocator

    drawn.set_major_locator(FixedLocator(axis.ticks()))
    drawn.set_major_formatter("{x:,.6g}")
    drawn.set_minor_formatter("")


def _draw(axes: Any, chart: Chart) -> dict[str, Any]:
    """Return the legend's entries."""
    lines = {series: _draw_series(axes, series) for series in reversed(chart.series)}
    for name, axis in (("x", chart.across), ("y", chart.up)):
        axes.set(**{f"{name}scale": "log" if axis.logarithmic else "linear"})
        axes.set(**{f"{name}lim": axis.ends, f"{name}label": _label(axis.label)})
        _draw_ticks(getattr(axes, f"{name}axis"), axis)
    axes.set_title(_label(chart.title))
    return {_label(name, LEGEND_WIDTH): lines[series] for name, series in chart.legend.items()}


def write_plot(
    path: Path, charts: Sequence[Chart | None], columns: int = 1, panels: bool = False
) -> None:
    """Draw the charts row by row; None leaves a gap. `panels` are small, and share a legend."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    rows, shared = math.ceil(len(charts) / columns), dict[str, Any]()
    width, height = (max(4, 7 / columns), 2.9) if panels else (8, 4.5)
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")
        canvas = Figure(figsize=(width * columns, height * rows), layout="constrained")
        for place, chart in enumerate(charts, 1):
            if chart is None:
                continue
            legend = _draw(axes := canvas.add_subplot(rows, columns, place), chart)
            if panels:
                shared |= legend
            elif legend:
                beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
                axes.legend(legend.values(), legend, fontsize="small", handlelength=3, **beside)
        if shared:
            canvas.legend(
                shared.values(), shared, loc="outside lower center", ncols=3, handlelength=3
            )
        buffer = io.BytesIO()
        canvas.savefig(buffer, format=path.suffix[1:].lower(), dpi=110)
    write_file(path, buffer.getvalue(), PLOT)
