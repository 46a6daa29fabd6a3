"""What the app asks of any kind of run."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar, cast

import numpy as np

from pixrex.arrays import Floats, Json
from pixrex.data.splits import Split
from pixrex.evolution.generation import Generation
from pixrex.runs.store.result import Result
from pixrex.settings.common import RunSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex.training.findings import BankPattern, Findings, FrontPoint, Setup
from pixrex_app.views.blocks import Block
from pixrex_app.views.card import CardView
from pixrex_app.views.matches import Sought

if TYPE_CHECKING:
    from pixrex_app.views.overlay import Overlay

Kept = TypeVar("Kept", bound=Findings, covariant=True)


class GenomeView(NamedTuple):
    """A stored genome, as it is shown."""

    text: str
    scan: str = ""
    genes: tuple[str, ...] = ()  # if they can be read one by one
    pattern: Sought | None = None  # to mark on images

    @property
    def written(self) -> str:
        """In full."""
        return str(self.pattern) if self.pattern else "".join(self.genes)


class FeatureWeights(NamedTuple):
    """A weight from 0 to 1 for each feature that a run selects among."""

    names: list[str]
    weights: Floats
    frequency: Floats | None  # how often the search chose each
    front: list[FrontPoint]
    are_columns: bool  # the data's own, and so pixels if the rows are images

    @property
    def selected(self) -> list[tuple[str, float]]:
        """Those that are kept, with their weights, heaviest first."""
        order = (-self.weights).argsort(kind="stable")
        return [(self.names[at], float(self.weights[at])) for at in order if self.weights[at]]

    def at(self, point: FrontPoint | None) -> Floats:
        """The weights of a point on the front, if they are known yet; or else the best."""
        if point is None or not point.selected_indices:
            return self.weights
        weights = np.zeros(len(self.weights))
        weights[point.selected_indices] = point.selected_weights
        return weights


class RunView(ABC, Generic[Kept]):
    """What a run has found: in its result if it has one, and otherwise by some generation.

    Each kind of run has a subclass, and no other part of the app asks which. The properties that
    are not abstract say what a kind does not have, and the parts that would show it stay away.
    """

    title: ClassVar[str]
    home_tab: ClassVar[str] = "evolve"  # on which the explorer opens
    curve_names: ClassVar[tuple[str, str]]  # of the result so far, and of its baseline
    takes_regexes: ClassVar[bool] = False  # into its population and its bank
    has_card: ClassVar[bool] = False  # of rules, in place of a bank
    selects_features: ClassVar[bool] = False
    empty_json: ClassVar[Json]  # the keys of its findings that there are before any generation

    def __init__(
        self,
        settings: RunSettings,
        setup: Setup | None,
        generation: Generation | None,
        result: Result | None,
    ) -> None:
        self.settings, self.setup = settings, setup
        self.generation, self.result = generation, result

    @classmethod
    @abstractmethod
    def fits(cls, settings: RunSettings, stored: Setup | Findings | None) -> bool:
        """Whether a run is of this kind. One that has only just begun has stored nothing."""

    @abstractmethod
    def genome(self, stored: Any) -> GenomeView: ...

    @abstractmethod
    def accuracies(self, result: Result) -> dict[str, float | None]:
        """By name: the model's test accuracy, and then its baselines'. None stands for skipped."""

    @abstractmethod
    def describe(self) -> list[Block]:
        """What was found, for the end of a run's summary. There are findings when it is called."""

    @cached_property
    def so_far(self) -> Kept | None:
        """The findings as of the generation."""
        if self.setup is None or self.generation is None:
            return None
        return cast(Kept, self.setup.findings(self.generation.details))

    @property
    def findings(self) -> Kept | None:
        return cast(Kept, self.result.findings) if self.result else self.so_far

    @property
    def found(self) -> Kept:
        """The findings, where there must be some."""
        assert self.findings is not None
        return self.findings

    @property
    def kept(self) -> list[str]:
        return self.findings.kept if self.findings else []

    @property
    def admitted(self) -> list[BankPattern]:
        """The patterns whose matches the model counts, in the order in which they were kept."""
        return []

    @cached_property
    def bank(self) -> list[BankPattern]:
        """The same, best first."""
        return sorted(self.admitted, key=lambda member: -member.fitness)

    @property
    def on_show(self) -> tuple[Sought, ...]:
        """Those of the kept things that can be marked on images."""
        return tuple(member.pattern for member in self.bank)

    @property
    def has_regions(self) -> bool:
        """Whether patterns are counted apart in the parts of an image."""
        return False

    @property
    def in_the_lead(self) -> Sought | None:
        """What to mark until the user chooses. None stands for the fittest individual."""
        return next(iter(self.on_show), None) if self.result else None

    @property
    def in_place_of_a_bank(self) -> list[str]:
        """Paragraphs for the explorer to show while there are no such patterns."""
        return self.kept

    @property
    def selection(self) -> FeatureWeights | None:
        return None

    @property
    def card(self) -> CardView | None:
        return None

    @property
    def fitness_words(self) -> tuple[str, str]:
        """The title of the fitness curve, and a remark on its shape."""
        return "Fitness", ""

    def as_json(self) -> Json:
        """The findings that are known, with the bank best first."""
        if self.findings is None:
            return self.empty_json
        bank = {"patterns": [member.model_dump() for member in self.bank]} if self.bank else {}
        return self.findings.model_dump(mode="json", exclude_unset=True) | bank

    def overlay(self, split: Split) -> "Overlay[Any]":
        """Its images as its regexes see them. This is slow, and needs the setup."""
        from pixrex_app.views.overlay import PatternOverlay

        assert self.setup is not None
        return PatternOverlay(split, self.setup.load_feature_map())

    def regex_settings(self, now: RunSettings) -> EvolveSettings:
        """Those under which a user's regex is scored, given the run's own."""
        return EvolveSettings()
