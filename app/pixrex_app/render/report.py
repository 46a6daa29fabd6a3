"""A report as text."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.text import Text

from pixrex.models.card.table import sentence_lines
from pixrex.wording import listed
from pixrex_app.render.grids import GAP, Look, as_text, gallery, legend, shade_lines
from pixrex_app.render.plots import bar, line_plot
from pixrex_app.render.summary import block_text, summary
from pixrex_app.render.tables import plain_table
from pixrex_app.views.escapes import escaped
from pixrex_app.views.report import Report

SHOWN_CLASSES = 40
SHOWN_MISTAKES = 20
SHOWN_EXAMPLES = 10  # for each pattern, at most
SHOWN_FEATURES = 64
_PLOT_SIZE = (100, 11)  # at most

Section = tuple[str, RenderableType]


def report_text(report: Report, patterns: int, console: Console) -> list[RenderableType]:
    look, width = Look.of(console, report.shape), console.width
    sections = [
        (report.title, _overview(report)),
        *_card(report, width),
        *_curves(report, look, width),
        *_confusion(report, width),
        *_classes(report, look),
        *_weights(report, look),
        *_patterns(report, patterns, look, width),
        *_portraits(report, console),
    ]
    return [Group(Text(title, "bold underline"), body, "") for title, body in sections]


def _overview(report: Report) -> RenderableType:
    notes = [Text(f"note: {note}", "dim") for note in report.notes]
    if report.result is not None:
        return Group(summary(report.view), *notes)
    if report.view.card and report.view.kept:
        return Group(Text(report.how_far), *notes, "", *map(block_text, report.view.describe()))
    names = report.view.kept
    so_far = Text.assemble("So far: ", (listed(names, SHOWN_FEATURES), "cyan"))
    return Group(Text(report.how_far), *[so_far] * bool(names), *notes)


def _card(report: Report, width: int) -> Iterator[Section]:
    if (card := report.view.card) and card.sentences:
        yield "The rules in words", Text("\n".join(sentence_lines(card.sentences, width)))


def _portraits(report: Report, console: Console) -> Iterator[Section]:
    if portraits := report.portraits:
        from pixrex_app.render.portraits import portraits_text  # which imports the matcher

        drawn = portraits_text(portraits[:SHOWN_CLASSES], console)
        yield "The classes", Group(drawn, *_rest(len(portraits) - SHOWN_CLASSES))


def _curves(report: Report, look: Look, width: int) -> Iterator[Section]:
    for curve in report.curves:
        plot = line_plot(
            curve.series,
            min(width, _PLOT_SIZE[0]),
            _PLOT_SIZE[1],
            ascii=look.ascii,
            y_format=curve.y_format,
            marks=curve.marks,
        )
        yield curve.title, plot


def _confusion(report: Report, width: int) -> Iterator[Section]:
    """The matrix if it fits the width, and otherwise its largest mistakes."""
    confusion = report.confusion
    if not confusion.counts:
        return
    labels = list(map(escaped, confusion.labels))
    digits = len(str(max(confusion.counts.values())))
    widths = [max(digits, cell_len(label)) + 2 for label in labels]
    if sum(widths) + max(widths) <= width:
        table = plain_table("", *labels, right=tuple(range(1, len(labels) + 1)))
        for row, label in enumerate(labels):
            counts = (confusion.counts[row, column] for column in range(len(labels)))
            cells = [
                Text(str(count), "bold red" * (row != column)) if count else Text(".", "dim")
                for column, count in enumerate(counts)
            ]
            table.add_row(Text(label, "bold"), *cells)
        yield "Confusion matrix: labels down, predictions across", table
    elif mistakes := confusion.mistakes:
        table = plain_table("label", "prediction", "test rows", right=(2,))
        for truth, prediction, count in map(confusion.entry, mistakes[:SHOWN_MISTAKES]):
            table.add_row(str(truth), str(prediction), f"{count:,}")
        yield "Commonest confusions", Group(table, *_rest(len(mistakes) - SHOWN_MISTAKES))


def _classes(report: Report, look: Look) -> Iterator[Section]:
    if report.result is None:
        return
    table = plain_table("class", "test rows", "accuracy", "", right=(1, 2))
    shown = report.per_class(SHOWN_CLASSES)
    for row in shown:
        share = Text(bar(row.accuracy, 24, ascii=look.ascii), "cyan")
        table.add_row(escaped(row.label), f"{row.n_test:,}", f"{row.accuracy:.1%}", share)
    more = len(report.result.per_class) - len(shown)
    yield "Weakest classes" if more else "By class", Group(table, *_rest(more))


def _weights(report: Report, look: Look) -> Iterator[Section]:
    if (weights := report.pixel_weights) is not None:
        yield "Weights on the pixel grid", as_text(shade_lines(weights, look))


def _patterns(report: Report, count: int, look: Look, width: int) -> Iterator[Section]:
    if report.shape is None or not (entries := report.view.bank[:count]):
        return
    across = max(1, (width + GAP) // (look.size(report.shape)[0] + GAP))
    parts: list[RenderableType] = [legend(look)]
    for entry in entries:
        examples = report.examples(entry, min(SHOWN_EXAMPLES, max(2, across)))
        cards = [(f"{each.label}: {each.matches}", each.codes) for each in examples]
        name = Text(str(entry.pattern), "bold cyan")
        parts += ["", name, gallery(cards, look, width)]
    yield "Patterns on training images (class: matches)", Group(*parts)


def _rest(more: int) -> list[Text]:
    return [Text(f"and {more:,} more; --json gives all", "dim")] if more > 0 else []
