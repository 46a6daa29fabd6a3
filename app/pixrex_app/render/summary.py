"""A finished run's result as text."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from pixrex.arrays import Json
from pixrex.models.evaluation import wilson_interval
from pixrex.wording import counted
from pixrex_app.render.selection import selection_found
from pixrex_app.render.tables import plain_table
from pixrex_app.views.accuracy import accuracy_rows
from pixrex_app.views.escapes import escaped

SHOWN_PATTERNS = 10


def summary(result: Json) -> RenderableType:
    """The accuracy beside its baselines, and what was found."""
    headline = (
        f"{counted(result['generations'], 'generation')}, "
        f"{counted(result['evaluations'], 'evaluation')}, "
        f"{result['seconds']:.1f} s; "
        f"{result['n_train']:,} training and {result['n_test']:,} test rows"
    )
    if result["stop_reason"] not in ("generations", "complete"):
        headline += f"; ended by: {result['stop_reason']}"
    is_selection = result["kind"] == "select"
    found = (
        selection_found(result, plain_table()) if is_selection else _patterns(result["patterns"])
    )
    return Group(Text(headline), "", _accuracies(result), *_by_class(result), "", found)


def _accuracies(result: Json) -> Table:
    table = plain_table("features", "test accuracy", "95% interval", right=(1,))
    for index, (name, share) in enumerate(accuracy_rows(result)):
        if share is None:
            table.add_row(name, "skipped", "add --baselines to score it", style="dim")
        else:
            digits = 1 if result["n_test"] < 1000 else 2
            low, high = wilson_interval(share, result["n_test"])
            cells = f"{share:.{digits}%}", f"{low:.{digits}%} to {high:.{digits}%}"
            table.add_row(name, *cells, style="" if index else "bold")
    return table


def _by_class(result: Json) -> list[RenderableType]:
    """Balanced accuracy and the weakest classes, which plain accuracy can hide."""
    weakest = sorted(result["per_class"], key=lambda row: row["accuracy"])[:3]
    named = [
        f"{escaped(row['label'])} ({row['accuracy']:.0%} of {row['n_test']})"
        for row in weakest
        if row["accuracy"] < 1
    ]
    line = f"Balanced accuracy {result['balanced_accuracy']:.1%}."
    return ["", Text(f"{line} Weakest classes: {', '.join(named)}." if named else line)]


def _patterns(patterns: list[Json]) -> RenderableType:
    table = plain_table("regex", "scan", "fitness", right=(2,))
    for pattern in patterns[:SHOWN_PATTERNS]:
        table.add_row(Text(pattern["regex"], "cyan"), pattern["scan"], f"{pattern['fitness']:.3f}")
    more = len(patterns) - SHOWN_PATTERNS
    return Group(table, Text(f"and {more} more", "dim")) if more > 0 else table
