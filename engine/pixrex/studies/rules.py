"""What evolution adds to a scorecard: it runs beside blind search, by size and by budget."""

from collections.abc import Iterator, Sequence
from itertools import product

from pixrex.rules.budget import Budget
from pixrex.runs.store.result import Result
from pixrex.runs.sweeps.batch import FinishedTrial, Trial
from pixrex.runs.sweeps.comparison import Metric, Observation, observation_of
from pixrex.settings.rules import RuleSettings
from pixrex.studies.study import Replicate, Study

_SIZES = (5, 10, 20, 50)
_USUAL_SIZE = 20  # at which the budget varies
_SHARES = (0.25, 0.5, 1, 2)  # of the usual generations in a round
_METHODS = ("blind", "evolution")


def _plan(replicate: Replicate) -> Iterator[Trial]:
    base, sizes = replicate.base, replicate.points or _SIZES
    assert isinstance(base, RuleSettings)
    for size, method in product(sizes, _METHODS):
        labels = {"against": "rules", "at": size, "method": method}
        yield Trial(labels, base.with_rules(size).changed(method=method))
    settings = base.with_rules(min(_USUAL_SIZE, max(sizes)))
    split = replicate.split
    searched = int((~split.validation).sum())
    budget = Budget.of(settings, searched, split.train.values.shape[1], len(split.classes))
    lengths = sorted({max(1, round(share * budget.round_generations)) for share in _SHARES})
    for length, method in product(lengths, _METHODS):
        labels = {"against": "generations", "at": length, "method": method}
        yield Trial(labels, settings.changed(method=method, round_generations=length))


def _read(runs: Sequence[FinishedTrial]) -> Iterator[Observation]:
    """Each evolved card's errors are set against those of the blind search before it."""
    controls: dict[tuple[str, int], Result] = {}
    for run in runs:
        against, at, method = run.trial.labels.values()
        control = controls.setdefault((against, at), run.result)
        blind_errors, errors = 1 - control.test_accuracy, 1 - run.result.test_accuracy
        is_paired = method == "evolution" and control is not run.result and blind_errors
        observation = observation_of(run, errors=errors / blind_errors if is_paired else None)
        if against == "generations":
            at = int(float(f"{control.evaluations:.2g}"))
            observation = observation._replace(
                labels={"against": "evaluations", "at": at, "method": method}
            )
        yield observation


RULES = Study(
    "rules",
    "How does a card's accuracy grow with its rules and evaluations, evolved or drawn blindly?",
    RuleSettings,
    {},
    ("rules", "method", "round_generations"),
    _plan,
    _read,
    (
        Metric("test_accuracy", "test", "share"),
        Metric("errors", "of blind's errors", "share"),
        Metric("evaluations", "evaluations", "count"),
    ),
    plotted=("test_accuracy",),
    panels="against",
)
