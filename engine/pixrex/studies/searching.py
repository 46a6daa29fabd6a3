"""The paper's second set of studies: how good the GA's selection is, and what it costs."""

from collections.abc import Iterator, Sequence

from pixrex.errors import SettingsError
from pixrex.runs.store.history import Record
from pixrex.runs.sweeps.batch import FinishedTrial, Trial
from pixrex.runs.sweeps.comparison import Metric, Observation, observation_of
from pixrex.settings.select import SelectSettings
from pixrex.studies.columns import varying_columns, with_only
from pixrex.studies.study import Replicate, Study
from pixrex.studies.weighting import PAPER, TEST
from pixrex.training.findings import SelectionFindings

_MOST_EXHAUSTIBLE = 20
_METHODS = ("exhaustive", "ga", "sffs", "sbfs", "random")
_TIE = 1e-9  # fitnesses this close are the same, summed in another order
_CPU = Metric("cpu_seconds", "CPU s", "seconds")
_DRAWN = ("keep", "together")  # these name columns, which differ by seed here


def _plan_optimality(replicate: Replicate) -> Iterator[Trial]:
    if max(replicate.points, default=0) > _MOST_EXHAUSTIBLE:
        raise SettingsError(
            f"Exhaustive search takes at most {_MOST_EXHAUSTIBLE} features. Change --points."
        )
    available = len(varying_columns(replicate.split))
    for count in replicate.points or sorted({min(count, available) for count in (12, 16)}):
        data = with_only(replicate, count)
        for method in _METHODS:
            yield replicate.trial({"features": count, "method": method}, method=method, **data)


def _read_optimality(runs: Sequence[FinishedTrial]) -> Iterator[Observation]:
    optima = {}
    for run in runs:
        (count, method), evaluations = run.trial.labels.values(), run.result.evaluations
        fitness = run.result.findings_as(SelectionFindings).fitness
        if method == "exhaustive":
            optima[count] = fitness, evaluations
        if count in optima:
            best, subsets = optima[count]
            shortfall, cost = best - fitness, evaluations / subsets
            yield observation_of(run, found=shortfall < _TIE, shortfall=shortfall, cost=cost)


def _plan_scaling(replicate: Replicate) -> Iterator[Trial]:
    # A constant column may vary under another seed, so the top size is all of them.
    every = replicate.split.train.values.shape[1]
    halves = sorted({every >> times for times in range(4)} - {0, 1}) or [every]
    for count in replicate.points or halves:
        data = {} if count == every else with_only(replicate, count)
        yield replicate.trial({"features": count}, **data)


def _read_scaling(runs: Sequence[FinishedTrial]) -> Iterator[Observation]:
    for run in runs:
        peak = _first_at_best(run.folder.history.records())
        yield observation_of(run, generations_to_best=peak.generation)


def _first_at_best(records: Sequence[Record]) -> Record:
    return max(records, key=lambda record: float("-inf") if record.best is None else record.best)


OPTIMALITY = Study(
    "optimality",
    "How often does a search find the exhaustive optimum, and at what share of the cost?",
    SelectSettings,
    PAPER,
    ("method", "weights", "size", *_DRAWN),
    _plan_optimality,
    _read_optimality,
    (
        Metric("found", "found", "rate"),
        Metric("shortfall", "shortfall", "points"),
        Metric("cost", "evaluations", "share"),
        _CPU,
    ),
    plotted=("found",),
    timed=True,
)
SCALING = Study(
    "scaling",
    "How do generations and time grow with the number of features?",
    SelectSettings,
    PAPER | {"generations": 1000, "stagnation": 30},
    _DRAWN,
    _plan_scaling,
    _read_scaling,
    (
        Metric("generations_to_best", "generations to best", "count"),
        Metric("evaluations", "evaluations", "count"),
        _CPU,
        TEST,
    ),
    plotted=("generations_to_best", _CPU.key),
    timed=True,
)
