"""The settings of the search for a scorecard, which `pixrex evolve --rules N` runs."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import model_validator

from pixrex.errors import SettingsError
from pixrex.settings.common import CrossoverRate, MutationRate, RunSettings
from pixrex.settings.declaration import about
from pixrex.settings.evolve import check_scanning
from pixrex.settings.schedule import ADOPT, FINISH, INJECT

RuleScan = Literal["rows", "columns", "diagonals", "antidiagonals"]

# What bare `pixrex` runs. Evolution gains most on blind search while a card is small.
FIRST_LESSON: dict[str, Any] = {"rules": 6, "preset": "lesson"}
_LESSON = {
    "control": True,
    "population": 50,
    "tournament": 8,
    "elite": 4,
    "round_generations": 8,
    "polish": 12,
    "straighten": False,
    "validation_share": 0.3,
}

# A small card gains most by polishing, which takes many rounds and so a small population in each.
SMALL_CARD = 30
_FOR_SMALL_CARDS = {"population": 64, "tournament": 6, "elite": 16}


class RuleSettings(RunSettings):
    """The settings of `pixrex evolve --rules N`."""

    kind: ClassVar[str] = "rules"
    reads_images: ClassVar[bool] = True
    presets: ClassVar[dict[str, dict[str, Any]]] = {"default": {}, "lesson": _LESSON}
    actions: ClassVar[tuple[str, ...]] = (INJECT, ADOPT, FINISH)

    population: Annotated[
        int,
        about(
            "Evolution",
            "Genomes in a generation. Up to 30 rules: 64, with tournament 6 and elite 16.",
            live=True,
            ge=2,
            le=10**5,
        ),
    ] = 200
    tournament: Annotated[
        int, about("Evolution", "Genomes that compete to be a parent.", live=True, ge=1, le=100)
    ] = 8
    elite: Annotated[
        int,
        about(
            "Evolution", "Best genomes, up to a third of an island, that pass on.", live=True, ge=0
        ),
    ] = 32
    crossover_rate: CrossoverRate = 0.1
    mutation_rate: MutationRate = 1.0

    rules: Annotated[
        int, about("Rules", "Evolve a scorecard of at most this many rules.", ge=1, le=512)
    ] = 20
    method: Annotated[
        Literal["evolution", "blind"],
        about("Rules", "Breed rules, or as a control, draw as many at random."),
    ] = "evolution"
    control: Annotated[
        bool, about("Rules", "Run a blind search of as many rules alongside, to compare with.")
    ] = False
    round_generations: Annotated[
        int | None,
        about("Rules", "Generations of search for each rule. Unset: by size.", ge=1, le=10**4),
    ] = None
    polish: Annotated[
        int | None,
        about(
            "Rules",
            "Times that a rule of the full card is taken out and bettered. Unset: by size.",
            live=True,
            ge=0,
            le=10**5,
        ),
    ] = None
    contrast: Annotated[
        bool | None,
        about("Rules", "Even out each image's contrast, as photos need. Unset: if that helps."),
    ] = None
    straighten: Annotated[
        bool | None,
        about("Features", "Undo each glyph's slant before matching. Unset: if that helps."),
    ] = None
    thresholds: Annotated[
        tuple[float, ...],
        about(
            "Features",
            "Ink is a value above the threshold, from 0 to 255 once prepared. Unset: five.",
            flag="threshold",
        ),
    ] = ()
    scans: Annotated[
        tuple[RuleScan, ...], about("Features", "How a box is read into lines.", flag="scan")
    ] = ("rows", "columns", "diagonals", "antidiagonals")
    length_penalty: Annotated[
        float, about("Search", "Share of fitness lost per character.", live=True, ge=0, le=0.1)
    ] = 0.002
    sample: Annotated[
        int | None,
        about(
            "Search", "Most images that fitness is measured on. Unset: by size.", ge=16, le=10**5
        ),
    ] = None
    distortions: Annotated[
        int | None,
        about("Model", "Distorted copies of each training image. Unset: by size.", ge=0, le=64),
    ] = None
    baselines: Annotated[bool, about("Model", "Also score a decision tree with as many tests.")] = (
        False
    )

    def non_defaults(self) -> dict[str, Any]:
        """With `rules` always among them, as that is what asks for a card."""
        usual = _loop_defaults(self.rules)
        others = {name: each for name, each in super().non_defaults().items() if name not in usual}
        loop = {name: own for name in usual if (own := getattr(self, name)) != usual[name]}
        return others | loop | {"rules": self.rules}

    def with_rules(self, rules: int) -> Self:
        """The settings for a card of another size, with the defaults of that size."""
        return self.checked(self.non_defaults() | {"rules": rules})

    def needs(self) -> dict[str, str]:
        needs = super().needs()
        if self.method == "blind":
            breeding: tuple[str, ...] = (
                "parents",
                "tournament",
                "crossover_rate",
                "similarity_penalty",
                "control",
            )
            breeding += ("crossover_attempts", "own_crossover", "own_mutation")
            needs |= dict.fromkeys(breeding, "method = evolution")
        return needs

    @model_validator(mode="before")
    @classmethod
    def _fill_in_by_size(cls, values: Any) -> Any:
        try:
            return (
                _loop_defaults(int(values.get("rules", cls.model_fields["rules"].default))) | values
            )
        except (TypeError, ValueError):  # the field's own check words the error
            return values

    @model_validator(mode="after")
    def _check_search(self) -> Self:
        check_scanning(self.scans, self.thresholds)
        if not all(0 <= threshold < 255 for threshold in self.thresholds):
            raise SettingsError("Rules read pixels from 0 to 255. Give thresholds from 0 to 254.")
        if self.polarity == "either":
            raise SettingsError("A card reads no negatives. Give polarity ink or keep.")
        if self.contrast and self.straighten:
            raise SettingsError("contrast and straighten do not go together. Leave one out.")
        return self


def _loop_defaults(rules: int) -> dict[str, int]:
    declared = {name: RuleSettings.model_fields[name].default for name in _FOR_SMALL_CARDS}
    return _FOR_SMALL_CARDS if rules <= SMALL_CARD else declared
