"""The settings of feature selection and weighting, and the paper's algorithm as a preset."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from pixrex.errors import SettingsError
from pixrex.settings.common import CrossoverRate, MutationRate, Population, RunSettings
from pixrex.settings.declaration import about
from pixrex.settings.own_code import OWN_CODE

_NAMED_LEVELS = {"bagged": 2, "binary": 2, "frequency": 2, "continuous": 2**16}

_BREEDING = (
    *("parents", "tournament", "elite", "crossover_rate", "mutation_rate", "similarity_penalty"),
    *("crossover_attempts", *OWN_CODE),
    *("operators", "gene_rate", "islands", "migration_interval", "migrants"),
)

_PAPER: dict[str, Any] = {
    "generations": 50,
    "parents": "roulette",
    "elite": 1,
    "crossover_rate": 0.9,
    "crossover_attempts": 1,
    "mutation_rate": 1,
    "operators": "simple",
    "fitness": "accuracy",
    "size_penalty": 0,
    "scaling": "none",
    "weights": "binary",
    "neighbours": 1,
    "votes": "equal",
}


def _check_weights(written: str) -> str:
    if written not in _NAMED_LEVELS and not 2 <= int(written) <= 256:
        raise ValueError(written)
    return written


def _read_list(written: Any) -> Any:
    return [written] if isinstance(written, str | int) else written


class SelectSettings(RunSettings):
    """The settings of `pixrex select`."""

    kind: ClassVar[str] = "select"
    presets: ClassVar[dict[str, dict[str, Any]]] = {"default": {}, "paper": _PAPER}

    validation_share: Annotated[
        float, about("Data", "Share of the training rows kept from the search.", ge=0, le=0.5)
    ] = 0.0
    population: Population = 50
    crossover_rate: CrossoverRate = 0.8
    mutation_rate: MutationRate = 0.6
    max_features: Annotated[
        int | None,
        about("Features", "Most features to keep; on a regex run, most patterns.", ge=1),
    ] = None
    min_features: Annotated[int, about("Features", "Fewest features to keep.", ge=1)] = 1
    size: Annotated[
        int | None,
        about("Features", "Take the model from the front: its largest size up to this.", ge=1),
    ] = None
    weights: Annotated[
        Annotated[str, AfterValidator(_check_weights)] | None,
        about(
            "Features",
            "The weights a feature can take. Unset: bagged for the default search, else binary.",
            form="bagged, binary, continuous, frequency or a number of levels from 2 to 256",
        ),
    ] = None
    threshold: Annotated[
        float, about("Features", "Weights under this are forced to 0.", ge=0, le=1)
    ] = 0.0
    keep: Annotated[
        tuple[str, ...],
        BeforeValidator(_read_list),
        about("Features", "Columns that are always kept: names, or numbers from 1, with commas."),
    ] = ()
    together: Annotated[
        tuple[str, ...],
        BeforeValidator(_read_list),
        about("Features", "Columns that go in or out together, written as for keep."),
    ] = ()
    scaling: Annotated[
        Literal["auto", "none", "range", "standard"],
        about("Features", "Whether columns are divided by their range or standard deviation."),
    ] = "auto"
    method: Annotated[
        Literal["ga", "exhaustive", "sffs", "sbfs", "random"],
        about("Search", "The genetic algorithm, or a rival under the same fitness."),
    ] = "ga"
    operators: Annotated[
        Literal["guided", "simple"],
        about("Search", "Mutate toward promising features, or blindly as the paper does."),
    ] = "guided"
    gene_rate: Annotated[
        float,
        about("Search", "Chance that a simple mutation changes a gene.", live=True, ge=0, le=1),
    ] = 0.02
    fitness: Annotated[
        Literal["margin", "accuracy", "divergence"] | None,
        about("Fitness", "What is maximized. Unset: margin, or accuracy under an error limit."),
    ] = None
    size_penalty: Annotated[
        float | None,
        about("Fitness", "What a doubling of the features must earn. Unset: by rows.", ge=0, le=1),
    ] = None
    error_limit: Annotated[
        float | None,
        about("Fitness", "Seek the fewest features with about this error rate.", ge=0, le=1),
    ] = None
    subsample: Annotated[
        float, about("Fitness", "Share of the training rows that the search sees.", gt=0, le=1)
    ] = 1.0
    classifier: Annotated[
        Literal["knn", "centroid"], about("Model", "Nearest neighbours, or nearest class mean.")
    ] = "knn"
    neighbours: Annotated[
        int | None, about("Model", "The k of k-NN. Unset: chosen on the training rows.", ge=1)
    ] = None
    votes: Annotated[
        Literal["weighted", "equal"],
        about("Model", "Weighted: near rows count more, and every class counts alike."),
    ] = "weighted"

    @property
    def weighting(self) -> str:
        """The weights in force."""
        return self.weights or ("bagged" if self._can_bag else "binary")

    @property
    def levels(self) -> int:
        """How many evenly spaced weights, from 0 to 1, a gene can take."""
        return _NAMED_LEVELS.get(self.weighting) or int(self.weighting)

    @property
    def _can_bag(self) -> bool:
        return (self.method, self.criterion, self.classifier) == ("ga", "margin", "knn")

    @property
    def criterion(self) -> str:
        """The fitness in force."""
        return self.fitness or ("margin" if self.error_limit is None else "accuracy")

    def needs(self) -> dict[str, str]:
        needs = super().needs()
        if self.operators != "simple":
            needs["gene_rate"] = "operators = simple"
        if self.weighting == "binary":
            needs["threshold"] = "weights = continuous, or a number of levels"
        if self.error_limit is not None:
            needs["size_penalty"] = "error_limit unset"
        if self.classifier != "knn":
            needs["neighbours"] = "classifier = knn"
        if self.method != "ga":
            needs |= dict.fromkeys(_BREEDING, "method = ga")
        return needs

    @model_validator(mode="after")
    def _check_search(self) -> Self:
        if self.max_features is not None and self.min_features > self.max_features:
            raise SettingsError("min_features is above max_features. Lower it.")
        if self.weights == "bagged" and not self._can_bag:
            raise SettingsError(
                "weights = bagged needs method = ga, fitness = margin and classifier = knn."
            )
        if self.levels > 2 and self.method not in ("ga", "random"):
            raise SettingsError(f"{self.method} searches subsets. Use weights = binary with it.")
        if self.weights == "frequency" and self.method != "ga":
            raise SettingsError("weights = frequency counts in a population. Use method = ga.")
        if self.levels > 2 and self.criterion == "divergence":
            raise SettingsError("Weights do not change divergence. Use weights = binary with it.")
        if self.error_limit is not None and self.criterion != "accuracy":
            raise SettingsError("error_limit is a limit on accuracy. Use fitness = accuracy.")
        return self
