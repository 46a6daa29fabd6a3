"""How a regex search would prepare some images, with examples. Slow to import."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array, Floats, Json
from pixrex.data.normalizer import ImageNormalizer
from pixrex.data.splits import Split
from pixrex.errors import DataError
from pixrex.patterns.feature_map import FeatureMap
from pixrex.patterns.preparation import choose_feature_map
from pixrex.preprocessing.fitting import ImageSample
from pixrex.preprocessing.normalize import as_levels, normalize
from pixrex.preprocessing.placing import fit_whole
from pixrex.settings.evolve import EvolveSettings
from pixrex.wording import listed
from pixrex_app.views.binarizer import Binarizer


class BeforeAndAfter(NamedTuple):
    """A training image from 0 to 1, in the model's frame."""

    label: str
    given: Floats
    seen: Floats  # the share of the thresholds at which each pixel is ink


@dataclass(frozen=True)
class PreparationView:
    """The choices that `pixrex evolve` would make on a split."""

    split: Split
    sample: ImageSample
    normalizer: ImageNormalizer
    feature_map: FeatureMap

    @classmethod
    def of(cls, split: Split, sample: ImageSample, settings: EvolveSettings) -> "PreparationView":
        normalizer, searched = split.train.schema.normalizer, ~split.validation
        assert isinstance(normalizer, ImageNormalizer)
        rows = split.train.images[searched], split.targets[searched]
        return cls(split, sample, normalizer, choose_feature_map(*rows, settings, normalizer))

    def as_json(self) -> Json:
        """Under the names of the settings that would fix each choice."""
        return {
            "crop": self.normalizer.box is not None,
            "polarity": self.normalizer.polarity,
            "straighten": self.feature_map.deskew,
            "planes": list(self.feature_map.planes),
            "regions": self.feature_map.layout,
            "grid": self.feature_map.grid if self.feature_map.layout == "grid" else None,
        }

    @property
    def flags(self) -> str:
        """The same choices as flags."""
        chosen = self.as_json()
        flags = [f"--{'no-' * (not chosen[name])}{name}" for name in ("crop", "straighten")]
        flags += [
            f"--{name} {chosen[name]}" for name in ("polarity", "regions", "grid") if chosen[name]
        ]
        return " ".join(flags + [f"--plane {plane}" for plane in chosen["planes"]])

    def examples(self, each: int, most_classes: int, only: str | None) -> list[BeforeAndAfter]:
        """Some images of each class in turn."""
        labels = self.split.classes.astype(str)[self.sample.targets]
        names = self.split.classes.astype(str)[np.unique(self.sample.targets)].tolist()
        if only is not None and only not in names:
            raise DataError(f"There is no class {only} to draw. There are {listed(names, 10)}.")
        return [
            self._example(name, self.sample.images[row])
            for name in (names[:most_classes] if only is None else [only])
            for row in np.flatnonzero(labels == name)[:each]
        ]

    def _example(self, label: str, image: Array) -> BeforeAndAfter:
        shape, normalizer = self.feature_map.shape, self.normalizer
        (levels,), _ = as_levels(image[None], normalizer.low, normalizer.high)
        (seen,) = Binarizer(self.feature_map).shades(normalize(image[None], shape, normalizer))
        return BeforeAndAfter(label, fit_whole(levels, shape).clip(0, 1), seen)
