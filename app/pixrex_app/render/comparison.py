"""The outcome of a sweep or a study as text."""

import math

from rich.console import Console
from rich.table import Table
from rich.text import Text

from pixrex.runs.sweeps.comparison import Comparison, Estimate, Metric, Unit
from pixrex_app.render.intervals import interval_plot
from pixrex_app.render.tables import plain_table

_PLOT_WIDTH = 78
# What a figure is multiplied by, and how its mean and its interval's half are written.
_FORMATS: dict[Unit, tuple[int, str, str]] = {
    "share": (100, "{:.2f}%", "{:.2f}"),
    "points": (100, "{:+.2f}", "{:.2f}"),
    "count": (1, "{:,.1f}", "{:,.1f}"),
    "seconds": (1, "{:,.2f}", "{:,.2f}"),
}


def comparison_table(comparison: Comparison) -> Table:
    """A line for each row. The seeds get a column only if some rows lack some."""
    rows, metrics = comparison.rows, comparison.metrics
    is_ragged = any(row.seeds < len(comparison.about["seeds"]) for row in rows)
    labels = list(rows[0].labels)
    headings = [*labels, *(metric.heading for metric in metrics), *["seeds"] * is_ragged]
    table = plain_table(*headings, right=tuple(range(len(labels), len(headings))))
    for row in rows:
        table.add_row(
            *(Text(str(value) or "unset") for value in row.labels.values()),
            *(_written(row.estimates[key], unit) for key, _, unit in metrics),
            *[str(row.seeds)] * is_ragged,
        )
    return table


def table_key(comparison: Comparison) -> Text:
    count = len(comparison.about["seeds"])
    key = f"Means of {count} seeds, with 95% intervals." if count > 1 else "One seed: no intervals."
    return Text(key, "dim")


def _written(estimate: Estimate | None, unit: Unit) -> Text:
    if estimate is None:
        return Text()
    mean, low, high = estimate
    if unit == "rate":
        reach = "" if low is None else f" ({low:.0%}-{high:.0%})"
        return Text.assemble(f"{mean:.0%}", (reach, "dim"))
    factor, of_mean, of_reach = _FORMATS[unit]
    sign = "+-" if Console().options.ascii_only else "±"
    reach = "" if high is None else f" {sign}{of_reach.format(factor * (high - mean))}"
    return Text.assemble(of_mean.format(factor * mean), (reach, "dim"))


def comparison_plot(comparison: Comparison, metric: Metric) -> Text:
    """One metric's mean and interval, for each row."""
    console = Console()
    found = [(row.labels, row.estimates[metric.key]) for row in comparison.rows]
    is_number = metric.unit in ("count", "seconds")
    return interval_plot(
        [(list(map(str, labels.values())), estimate) for labels, estimate in found if estimate],
        min(_PLOT_WIDTH, console.width),
        ascii=console.options.ascii_only,
        value_format=",.1f" if is_number else ".1%",
        limits=(-1 if metric.unit == "points" else 0, math.inf if is_number else 1),
    )
