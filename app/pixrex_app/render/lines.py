"""A line as it was cut, with the reading of each character."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.console import Console, Group, RenderableType
from rich.text import Text

from pixrex.lines.reader import LineExplanation
from pixrex.models.doubt import DOUBTFUL
from pixrex_app.render.grids import Look, as_text, grey_lines, side_by_side
from pixrex_app.views.escapes import escaped
from pixrex_app.views.lines import character_images, cut_line


def line_explanations(
    names: Sequence[str], found: Sequence[LineExplanation], console: Console
) -> Iterator[RenderableType]:
    for index, (name, why) in enumerate(zip(names, found, strict=True)):
        text, probability = why.reading
        verdict = f"{text}, with probability {probability:.3f}" if text else "nothing to read"
        parts: list[RenderableType] = [Text(escaped(f"{name}: {verdict}."), "bold")]
        if text and why.chosen is not None:
            whole, cards = cut_line(why.chosen), character_images(why.chosen)
            look = Look.of(console, whole.shape)
            if look.pixels != "art":
                look = replace(
                    look, pixels="compact", stride=max(1, whole.shape[1] / console.width)
                )
            captions = (
                Text(escaped(f"{each.text} {each.probability:.0%}"), _style(each.probability))
                for each in why.characters
            )
            drawn = [grey_lines(image, look) for image in cards]
            parts += ["", "The cuts:", as_text(grey_lines(whole, look)), ""]
            parts.append(side_by_side(list(zip(captions, drawn, strict=True)), console.width))
        if why.rival and probability < DOUBTFUL:
            parts.append(Text(escaped(f"Cut another way, it reads {why.rival}.")))
        yield Group(*[""] * bool(index), *parts)


def _style(probability: float) -> str:
    return "bold" if probability >= DOUBTFUL else "bold red"
