"""Where the Evolve tab's panels go, by their ids."""

import math
from dataclasses import replace
from typing import NamedTuple

from textual.geometry import Region, Size

from pixrex_app.explorer.state.appearance import Appearance
from pixrex_app.explorer.widgets.image_grid import MOST_FITTED
from pixrex_app.render.grids import GAP

Places = dict[str, Region]

_FRAME = Size(3, 2)  # with the column of the scroll bar
_PLOT_WIDTH = 33  # at least
_PLOT_HEIGHT, _LIST_HEIGHT, _POPULATION_WIDTH = 8, 7, 38  # likewise
_WORDS_HEIGHT = 2
_USUAL_SHAPE = (8, 8)  # until the data has been read


class Contents(NamedTuple):
    """What there is to lay out."""

    appearance: Appearance
    shape: tuple[int, int] | None
    images: int  # to show; none of a table
    has_regions: bool  # in which patterns are counted apart
    is_validated: bool
    in_population: bool  # whether the user is looking through it


def small_views(stage: Region, contents: Contents) -> list[Places]:
    """Accuracy leads, beside the kept rules or patterns and the images."""
    left, right = stage.split_vertical(
        max(min(_PLOT_WIDTH, stage.width // 2), stage.width * 2 // 5)
    )
    above, images = _with_images(right, contents, _LIST_HEIGHT)
    plot, parents = left.split_horizontal(-min(3 if stage.height < 26 else 6, left.height // 2))
    first = {"validation": plot, "parents": parents, "bank": above, **images}
    if contents.has_regions:
        shape, room = contents.shape or _USUAL_SHAPE, Size(plot.width, plot.height // 2) - _FRAME
        _, height = contents.appearance.fitting(shape, room, 1, 0).size(shape)
        first["validation"], first["where"] = plot.split_horizontal(-min(height, room.height) - 2)
    lists, images = _with_images(stage, contents, _LIST_HEIGHT)
    return [
        _led(first, contents),
        _stacked(stage, "fitness", "diversity"),
        _abreast(lists, "population", "lineage") | images,
        {"islands": stage},
    ]


def roomy_views(stage: Region, contents: Contents) -> list[Places]:
    """Accuracy and the images above, and the rest below."""
    top, bottom = stage.split_horizontal(stage.height // 2)
    shared = {"validation": top}
    if contents.images:
        wanted = _images_size(contents, Size(stage.width - _PLOT_WIDTH, stage.height * 3 // 5 - 1))
        top, bottom = stage.split_horizontal(max(wanted.height + _WORDS_HEIGHT, top.height))
        plot, images = top.split_vertical(-max(wanted.width, stage.width // 2))
        shared = {"validation": plot, **_under_words(images)}
    rest, population = bottom.split_vertical(-max(_POPULATION_WIDTH, bottom.width * 5 // 16))
    bank, plots = rest.split_horizontal(-max(_PLOT_HEIGHT, rest.height * 4 // 9))
    first = {"bank": bank, "population": population}
    if contents.has_regions:
        first["bank"], first["where"] = bank.split_vertical(-max(_PLOT_WIDTH, bank.width // 3))
    plots, first["parents"] = plots.split_vertical(-(plots.width // 3))
    first |= (
        {"lineage": plots} if contents.in_population else _abreast(plots, "fitness", "diversity")
    )
    return [
        _led(shared | first, contents),
        _abreast(top, "validation", "fitness", "diversity") | {"islands": bottom},
    ]


def _led(places: Places, contents: Contents) -> Places:
    """In a run without validation rows, fitness takes the leading place."""
    if contents.is_validated:
        return places
    swapped = {"validation": "fitness", "fitness": "validation"}
    return {swapped.get(name, name): place for name, place in places.items()}


def _with_images(region: Region, contents: Contents, spared: int) -> tuple[Region, Places]:
    """Images take the bottom of a region, but leave some lines: what is left, and their places."""
    if not contents.images:
        return region, {}
    most = max(region.height // 2, region.height - spared)
    wanted = _images_size(contents, Size(region.width, most - _WORDS_HEIGHT))
    rest, images = region.split_horizontal(-min(most, max(12, wanted.height + _WORDS_HEIGHT)))
    return rest, _under_words(images)


def _images_size(contents: Contents, most: Size) -> Size:
    """That of a panel around as many images, and as large ones, as fit."""
    shape, room = contents.shape or _USUAL_SHAPE, most - _FRAME
    count = min(contents.images, MOST_FITTED)
    # Panels do not make way for 0s and 1s, so that the key for those is answered at once.
    look = replace(contents.appearance, literal=False).fitting(shape, room, count)
    across, down = look.capacity(shape, room, 1)
    if not across * down:
        return most
    rows, (width, height) = math.ceil(count / across), look.size(shape)
    across = math.ceil(count / rows)
    return Size(across * (width + GAP) - GAP, min(rows, down) * (height + 1)) + _FRAME


def _under_words(region: Region) -> Places:
    words, images = region.split_horizontal(min(_WORDS_HEIGHT, region.height))
    return {"words": words.shrink((0, 1, 0, 1)), "matches": images}


def _abreast(region: Region, *names: str) -> Places:
    places = {}
    for left, name in zip(range(len(names), 0, -1), names, strict=True):
        places[name], region = region.split_vertical(region.width // left)
    return places


def _stacked(region: Region, upper: str, lower: str) -> Places:
    return dict(
        zip((upper, lower), region.split_horizontal(-(region.height * 4 // 9)), strict=True)
    )
