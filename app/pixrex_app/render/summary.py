"""A finished run's result as text."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from pixrex.runs.store.result import Result
from pixrex.wording import counted
from pixrex_app.render.card import card_lines
from pixrex_app.render.tables import plain_table
from pixrex_app.views.accuracy import accuracy_table, early_end, line_figures, weakest_classes
from pixrex_app.views.blocks import Block, Paragraph, Preformatted
from pixrex_app.views.escapes import escaped
from pixrex_app.views.kinds import AnyRunView

SHOWN_CLASSES = 3


def summary(view: AnyRunView) -> RenderableType:
    """The accuracy beside its baselines, and what was found."""
    result = view.result
    assert result is not None
    headline = (
        f"{counted(result.generations, 'generation')}, "
        f"{counted(result.evaluations, 'evaluation')}, "
        f"{result.seconds:.1f} s; "
        f"{result.n_train:,} training and {result.n_test:,} test rows"
    )
    if cause := early_end(result):
        headline += f"; ended by: {cause}"
    found = map(block_text, view.describe())
    if figures := line_figures(result):
        headline += "\n\n" + "\n".join(figures)
    return Group(Text(headline), "", _accuracies(view), "", _by_class(result), "", *found)


def block_text(block: Block) -> RenderableType:
    if isinstance(block, Paragraph):
        words, names, ending = map(escaped, (block.words, block.names, block.ending))
        return Text.assemble(words, (names, "cyan"), ending, style="dim" * block.faint)
    if isinstance(block, Preformatted):
        return Text("\n").join(card_lines(block.lines))
    table = plain_table(*block.headings, right=block.right)
    for place, row in enumerate(block.rows):
        cells = (Text(escaped(cell), "cyan" * (at == block.names)) for at, cell in enumerate(row))
        table.add_row(*cells, style="bold" * (place == block.chosen))
    return table


def _accuracies(view: AnyRunView) -> Table:
    """Where the classes are uneven, balanced accuracy comes first."""
    accuracies = accuracy_table(view)
    uneven = any(accuracy and accuracy.balanced for accuracy in accuracies.values())
    headings = "features", *["balanced accuracy"] * uneven, "test accuracy", "95% interval"
    table = plain_table(*headings, right=(1, 1 + uneven))
    for index, (name, accuracy) in enumerate(accuracies.items()):
        if accuracy is None:
            table.add_row(
                name, *[""] * uneven, "skipped", "add --baselines to score it", style="dim"
            )
        else:
            cells = *[accuracy.balanced] * uneven, accuracy.share
            interval = f"{accuracy.low} to {accuracy.high}"
            table.add_row(name, *cells, interval, style="" if index else "bold")
    return table


def _by_class(result: Result) -> Text:
    """Balanced accuracy and the weakest classes, which plain accuracy can hide."""
    named = [
        f"{escaped(each.label)} ({each.accuracy:.0%} of {each.n_test})"
        for each in weakest_classes(result, SHOWN_CLASSES)
        if each.accuracy < 1
    ]
    sentences = [] if result.majority else [f"Balanced accuracy {result.balanced_accuracy:.1%}."]
    if named:
        sentences.append(f"Weakest classes: {', '.join(named)}.")
    return Text(" ".join(sentences))
