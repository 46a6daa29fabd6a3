"""The settings of the regex search, and the post's experiments as presets."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import model_validator

from pixrex.errors import SettingsError
from pixrex.settings.common import RunSettings
from pixrex.settings.declaration import about
from pixrex.settings.schedule import ADOPT, FINISH, INJECT

ScanName = Literal["rows", "columns", "diagonals", "antidiagonals", "flat"]
PlaneName = Literal["grey", "contrast"]

_BLOG: dict[str, Any] = {
    "stratify": False,
    "group_copies": False,
    "validation_share": 0,
    "population": 512,
    "generations": 10,
    "elite": 0,
    "crossover_rate": 0.25,
    "crossover_attempts": 1,
    "mutation_rate": 0.1,
    "patterns": 64,
    "thresholds": [8],
    "scans": ["flat"],
    "regions": "image",
    "square_root": False,
    "straighten": False,
    "normalize": False,
    "genome": "tokens",
    "fitness": "entropy",
    "bank": "hall-of-fame",
    "classifier": "svm",
    "gamma": "auto",
}
_BLOG_ROWS = _BLOG | {
    "scans": ["rows"],
    "tokens": 3,
    "row_generations": 10,
    "generations": None,
}


def check_scanning(scans: Sequence[str], thresholds: Sequence[float]) -> None:
    """What any search of regexes needs."""
    if not scans:
        raise SettingsError("scans is empty. Give at least one, such as rows.")
    if len(thresholds) > 16:
        raise SettingsError(f"There are {len(thresholds)} thresholds. The limit is 16.")


class EvolveSettings(RunSettings):
    """The settings of `pixrex evolve`."""

    kind: ClassVar[str] = "evolve"
    reads_images: ClassVar[bool] = True
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "default": {},
        "blog": _BLOG,
        "blog-rows": _BLOG_ROWS,
    }
    actions: ClassVar[tuple[str, ...]] = (INJECT, ADOPT, FINISH)

    patterns: Annotated[
        int | None,
        about("Features", "Patterns in the bank. Unset: as many as help.", ge=1, le=256),
    ] = None
    thresholds: Annotated[
        tuple[float, ...],
        about(
            "Features",
            "Ink is a value above the threshold. Unset: five, spread over the training values.",
            flag="threshold",
        ),
    ] = ()
    planes: Annotated[
        tuple[PlaneName, ...],
        about(
            "Features",
            "What patterns may read: grey levels, or local contrast. Unset: by trial.",
            flag="plane",
        ),
    ] = ()
    normalize: Annotated[
        bool, about("Features", "Normalize arrays and tables as image files are, and by trial.")
    ] = True
    scans: Annotated[
        tuple[ScanName, ...],
        about("Features", "How images are read into lines; flat is one line.", flag="scan"),
    ] = ("rows", "columns", "diagonals", "antidiagonals")
    regions: Annotated[
        Literal["grid", "rows", "image"] | None,
        about(
            "Features", "Count matches in a soft grid, by row, or over the image. Unset: by trial."
        ),
    ] = None
    grid: Annotated[
        int | None,
        about("Features", "Regions along the grid's longer side. Unset: by trial.", ge=1, le=8),
    ] = None
    square_root: Annotated[bool, about("Features", "Take the square root of each count.")] = True
    straighten: Annotated[
        bool | None,
        about("Features", "Undo each glyph's slant before matching. Unset: by trial."),
    ] = None
    genome: Annotated[
        Literal["pieces", "tokens"],
        about("Search", "Well-formed pieces of any number, or the post's fixed row of tokens."),
    ] = "pieces"
    tokens: Annotated[int, about("Search", "Length of a token genome.", ge=2, le=64)] = 12
    gene_rate: Annotated[
        float, about("Search", "Chance that a mutation redraws a token.", live=True, ge=0, le=1)
    ] = 0.1
    fitness: Annotated[
        Literal["residual", "entropy"],
        about("Search", "What a pattern adds to the bank, or how unevenly it matches the classes."),
    ] = "residual"
    length_penalty: Annotated[
        float,
        about("Search", "Share of residual fitness lost per character.", live=True, ge=0, le=0.1),
    ] = 0.02
    bank: Annotated[
        Literal["diverse", "hall-of-fame"],
        about("Search", "Admit one unlike pattern at a time, or keep the fittest ever seen."),
    ] = "diverse"
    row_generations: Annotated[
        int | None,
        about("Search", "Search each image row in turn, for this many generations.", ge=0),
    ] = None
    sample: Annotated[
        int, about("Search", "Most images that fitness is measured on.", ge=16, le=10**5)
    ] = 3072
    classifier: Annotated[
        Literal["kernel-ridge", "svm", "linear", "knn"],
        about("Model", "The classifier over the features. The SVM is slow on large sets."),
    ] = "kernel-ridge"
    gamma: Annotated[
        Literal["scale", "auto"], about("Model", "The SVM's kernel width, as in scikit-learn.")
    ] = "scale"
    distortions: Annotated[
        int | None,
        about(
            "Model", "Distorted copies of an image for kernel ridge. Unset: by size.", ge=0, le=16
        ),
    ] = None
    baselines: Annotated[
        bool | None,
        about(
            "Model", "Also score raw pixels and random patterns. Unset: yes, on a sample if large."
        ),
    ] = None

    def needs(self) -> dict[str, str]:
        needs = super().needs()
        for name, other, value in (
            ("grid", "regions", "grid"),
            ("tokens", "genome", "tokens"),
            ("gene_rate", "genome", "tokens"),
            ("length_penalty", "fitness", "residual"),
            ("gamma", "classifier", "svm"),
            ("distortions", "classifier", "kernel-ridge"),
        ):
            if getattr(self, other) not in (value, None):
                needs[name] = f"{other} = {value}"
        return needs

    @model_validator(mode="after")
    def _check_search(self) -> Self:
        check_scanning(self.scans, self.thresholds)
        if self.row_generations is not None and self.bank != "hall-of-fame":
            raise SettingsError("row_generations works only with bank = hall-of-fame.")
        return self
