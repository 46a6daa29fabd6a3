"""The settings that both kinds of run share: the data, the generation loop, and when to stop."""

import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, PlainSerializer, PositiveInt, model_validator

from pixrex.errors import SettingsError
from pixrex.settings.declaration import Declared, about
from pixrex.settings.own_code import FORM, OWN_CODE, OwnCode, written
from pixrex.settings.schedule import FINISH, Change, WrittenChange


def _read_shape(typed: Any) -> Any:
    return re.split("[x×,]", typed.lower()) if isinstance(typed, str) else typed


Shape = Annotated[
    tuple[PositiveInt, PositiveInt],
    BeforeValidator(_read_shape),
    PlainSerializer(lambda shape: f"{shape[0]}x{shape[1]}", when_used="json"),
]

# These have a different default in each kind of run.
Population = Annotated[
    int, about("Evolution", "Genomes in a generation, over all islands.", live=True, ge=2, le=10**5)
]
Generations = Annotated[
    int | None,
    about(
        "Stopping",
        "Generations to breed. Unset: as many as the search needs.",
        live=True,
        ge=0,
        le=10**7,
    ),
]
Elite = Annotated[
    int,
    about("Evolution", "Best genomes of each island that pass on unchanged.", live=True, ge=0),
]
CrossoverRate = Annotated[
    float, about("Evolution", "Chance that two parents are crossed.", live=True, ge=0, le=1)
]
MutationRate = Annotated[
    float, about("Evolution", "Chance that an offspring is mutated.", live=True, ge=0, le=1)
]


COLUMN_SETTINGS = ("label", "id", "drop", "feature", "groups")
FILE_SETTINGS = ("data", "test", "labels", "test_labels")


class DataSettings(Declared):
    """Where the rows come from, and how they are split."""

    reads_images: ClassVar[bool] = False  # whether the features must be pixels

    data: Annotated[str, about("Data", "A file, a folder or the name of a data set.")] = "digits"
    test: Annotated[
        str | None, about("Data", "Test data. Unset: a share of the data is held out.")
    ] = None
    label: Annotated[
        str | None, about("Data", "A table's label column: its name, or its number from 1.")
    ] = None
    labels: Annotated[str | None, about("Data", "A file that holds the data's labels.")] = None
    label_regex: Annotated[
        str | None,
        about("Data", "Finds the label in an image file's name: the regex's first group or match."),
    ] = None
    test_labels: Annotated[
        str | None, about("Data", "A file that holds the test data's labels.")
    ] = None
    id: Annotated[tuple[str, ...], about("Data", "A column that identifies the rows.")] = ()
    drop: Annotated[tuple[str, ...], about("Data", "A column to leave out.")] = ()
    feature: Annotated[
        tuple[str, ...], about("Data", "A column that is a feature, whatever it looks like.")
    ] = ()
    groups: Annotated[
        str | None,
        about(
            "Data", "A column, such as the writer, whose groups are never split. Unset: by name."
        ),
    ] = None
    group_copies: Annotated[
        bool, about("Data", "Keep copies of a row on one side of every split.")
    ] = True
    shape: Annotated[
        Shape | None,
        about(
            "Data",
            "Image size: how a table's rows fold, or what image files are brought to.",
            form="HEIGHTxWIDTH, such as 16x15",
        ),
    ] = None
    crop: Annotated[
        bool | None,
        about("Data", "Crop each glyph to its ink, or keep its size and place. Unset: by trial."),
    ] = None
    polarity: Annotated[
        Literal["ink", "either", "keep"] | None,
        about(
            "Data",
            "Find the ink, dark or light; count each image's negative too; or keep dark and light. "
            "Unset: by trial.",
        ),
    ] = None
    lines: Annotated[
        bool, about("Data", "Each image is a line of characters, and its label is the line's text.")
    ] = False
    limit: Annotated[
        int | None, about("Data", "Train on a stratified sample of this many rows.", ge=2)
    ] = None
    test_share: Annotated[
        float, about("Data", "Share of the rows held out for the test.", ge=0.01, le=0.9)
    ] = 0.33
    validation_share: Annotated[
        float, about("Data", "Share of the training rows kept from the search.", ge=0, le=0.5)
    ] = 0.15
    stratify: Annotated[bool, about("Data", "Hold out the same share of every class.")] = True
    seed: Annotated[
        int, about("Data", "Seed of the split and of the search.", ge=0, le=2**32 - 1)
    ] = 0


class RunSettings(DataSettings):
    """The settings of the one generation loop."""

    kind: ClassVar[str]
    presets: ClassVar[dict[str, dict[str, Any]]]
    actions: ClassVar[tuple[str, ...]] = (FINISH,)

    population: Population = 100
    parents: Annotated[
        Literal["tournament", "roulette"], about("Evolution", "How parents are drawn.", live=True)
    ] = "tournament"
    tournament: Annotated[
        int, about("Evolution", "Genomes that compete to be a parent.", live=True, ge=1, le=100)
    ] = 3
    elite: Elite = 2
    crossover_rate: CrossoverRate = 0.5
    crossover_attempts: Annotated[
        int,
        about(
            "Evolution",
            "Most mates that a parent tries, for a child that differs from both.",
            live=True,
            ge=1,
            le=100,
        ),
    ] = 10
    mutation_rate: MutationRate = 0.8
    similarity_penalty: Annotated[
        float,
        about(
            "Evolution",
            "Handicap of a genome that behaves like a fitter one, as a share of the fitness range.",
            live=True,
            ge=0,
            le=1,
        ),
    ] = 0.0
    islands: Annotated[
        int, about("Islands", "Parts of the population that breed apart.", ge=1, le=64)
    ] = 1
    migration_interval: Annotated[
        int, about("Islands", "Generations between migrations.", live=True, ge=1)
    ] = 5
    migrants: Annotated[
        int, about("Islands", "Best genomes that move to the next island.", live=True, ge=0)
    ] = 2
    generations: Generations = None
    time_limit: Annotated[
        float | None, about("Stopping", "Seconds after which the search ends.", live=True, gt=0)
    ] = None
    stagnation: Annotated[
        int | None,
        about("Stopping", "End after this many generations with no progress.", live=True, ge=1),
    ] = None
    own_fitness: Annotated[
        OwnCode | None, about("Own code", "A fitness function of your own.", form=FORM)
    ] = None
    own_crossover: Annotated[
        OwnCode | None, about("Own code", "A crossover of your own.", form=FORM)
    ] = None
    own_mutation: Annotated[
        OwnCode | None, about("Own code", "A mutation of your own.", form=FORM)
    ] = None
    jobs: Annotated[
        int | None,
        about("Running", "Threads. Unset: $PIXREX_JOBS, or else all cores.", ge=-1, le=1024),
    ] = None
    scheduler: Annotated[
        str | None, about("Running", "Address of a Dask scheduler that scores the islands.")
    ] = None
    schedule: Annotated[
        tuple[WrittenChange, ...],
        about(
            "Running",
            "A mid-run change to a live setting.",
            form="GENERATION:NAME=VALUE, such as 20:mutation_rate=0.5",
            flag="at",
        ),
    ] = ()

    def after(self, change: Change) -> Self:
        """The settings in force after a change. Actions leave them as they are."""
        if change.name in self.actions:
            return self
        live = [name for name, setting in self.declarations().items() if setting.live]
        if change.name not in live:
            choices = ", ".join([*live, *self.actions])
            raise SettingsError(f"{change.name} cannot change mid-run. These can: {choices}.")
        return self.changed(**{change.name: change.value or None}, schedule=())

    def at(self, generation: float) -> Self:
        """The settings in force in a generation."""
        settings = self
        for change in sorted(self.schedule, key=lambda change: change.generation):
            if change.generation <= generation:
                settings = settings.after(change)
        return settings

    def own_code(self) -> dict[str, str]:
        """MODULE:NAME for each setting that names a function of the user's."""
        return {name: written(given) for name in OWN_CODE if (given := getattr(self, name))}

    def needs(self) -> dict[str, str]:
        """The settings that have no effect as the others stand, and what each would need."""
        needs = {}
        if self.parents != "tournament":
            needs["tournament"] = "parents = tournament"
        if self.islands == 1:
            needs |= dict.fromkeys(("migration_interval", "migrants"), "more than one island")
        if self.lines:
            framing = ("shape", "crop", "polarity", "stratify")
            needs |= dict.fromkeys(framing, "images of single characters, in place of lines")
        return needs

    def unused(self) -> dict[str, str]:
        """As `needs`, of the settings that have no effect at any time in the run."""
        stages = [self.at(change.generation).needs() for change in self.schedule]
        return {
            name: need
            for name, need in self.needs().items()
            if all(name in stage for stage in stages)
        }

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.population < 2 * self.islands:
            raise SettingsError(
                f"{self.islands} islands need a population of at least {2 * self.islands}."
            )
        if any(change.generation < 1 for change in self.schedule):
            raise SettingsError("Mid-run changes start at generation 1.")
        self.at(float("inf"))
        return self
