"""A crossover and a mutation, drawn on the text of the genomes. Styles tell it without colour."""

from rich.text import Text

from pixrex_app.views.lineage import Crossing, Mutating, Pieces, Role

STYLES: dict[Role, str] = {
    "mother": "bold cyan",
    "father": "bold underline magenta",
    "plain": "",
    "unused": "dim",
    "cut": "bold yellow",
    "removed": "bold reverse red",
    "added": "bold reverse green",
}
LABEL_WIDTH = 8


def pieces_text(pieces: Pieces) -> Text:
    return Text.assemble(*(("│" if role == "cut" else text, STYLES[role]) for text, role in pieces))


def crossing_lines(crossing: Crossing) -> list[Text]:
    lines = [
        labelled("mother", pieces_text(crossing.mother)),
        labelled("father", pieces_text(crossing.father)),
        labelled("child", pieces_text(crossing.child)),
    ]
    return [*lines, labelled("tidied", crossing.tidied)] if crossing.tidied else lines


def mutating_lines(mutating: Mutating) -> list[Text]:
    before, after, _ = mutating
    return [labelled("before", pieces_text(before)), labelled("after", pieces_text(after))]


def labelled(label: str, text: Text | str) -> Text:
    return Text.assemble((f"{label:{LABEL_WIDTH}}", "dim"), text)
