"""What an explanation says for a label, and what for the runner-up."""

from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from pixrex.arrays import Array, Floats

if TYPE_CHECKING:
    from pixrex.matching.scans import Pattern
    from pixrex.models.explanation import Evidence, Explanation
    from pixrex.models.model import Model
    from pixrex.models.patterns import PatternFeatures


class Side(NamedTuple):
    """What counted one way."""

    evidence: "list[Evidence]"  # the strongest first
    pixels: Floats | None  # [row, column]: up to 1, and above 0 where a pixel counted this way

    def strongest_pixels(self, most: int) -> list[tuple[int, int]]:
        """Their rows and columns."""
        if self.pixels is None:
            return []
        order = np.argsort(-self.pixels, axis=None, kind="stable")[:most]
        width = self.pixels.shape[1]
        return [divmod(place, width) for place in order.tolist() if self.pixels.flat[place] > 0]


def sides(why: "Explanation", most: int) -> tuple[Side, Side]:
    """For the label, and against it."""

    def side(sign: int) -> Side:
        evidence = [each for each in why.evidence[::sign] if sign * each.weight > 0][:most]
        if why.pixels is None:
            return Side(evidence, None)
        return Side(evidence, sign * why.pixels / (np.abs(why.pixels).max() or 1))

    return side(1), side(-1)


def where_it_counted(model: "Model", row: Array, why: "Explanation", pattern: "Pattern") -> Floats:
    """[row, column]: how far the margin falls if a pattern's counts near a pixel are erased."""
    features = cast("PatternFeatures", model.features)
    regions, values = features.feature_map.regions, features.transform(row[None], 1)
    columns = features.patterns.index(pattern) * regions.count + np.arange(regions.count)
    erased = np.arange(values.shape[1]) == columns[:, None]
    scores = model.classifier.decide(np.where(erased, model.feature_means, values)).scores
    label, rival = (model.classes.tolist().index(each) for each in (why.label, why.rival))
    return regions.on_pixels(why.margin - (scores[:, label] - scores[:, rival]))


def as_seen(model: "Model", row: Array, pattern: "Pattern | None") -> Floats:
    """An input from 0 to 1: the plane that one of the model's patterns reads, or else as it is."""
    from pixrex.models.patterns import PatternFeatures
    from pixrex_app.views.binarizer import Binarizer

    if isinstance(model.features, PatternFeatures):
        return np.asarray(Binarizer(model.features.feature_map).shades(row[None], pattern)[0])
    values = row.astype(np.float64)
    return np.asarray((values - values.min()) / (np.ptp(values) or 1))
