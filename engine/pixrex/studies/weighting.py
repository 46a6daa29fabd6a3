"""The paper's first set of studies: selection against weighting."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from pixrex.arrays import Json
from pixrex.errors import SettingsError
from pixrex.runs.store.result import Result
from pixrex.runs.sweeps.batch import FinishedTrial, Trial
from pixrex.runs.sweeps.comparison import Metric, Observation, observation_of
from pixrex.settings.select import SelectSettings
from pixrex.studies.columns import with_copies, with_noise
from pixrex.studies.study import Replicate, Study
from pixrex.training.findings import SelectionFindings

# The paper's GA scores every genome exactly, at a cost that grows with the square of the rows.
PAPER = {"preset": "paper", "limit": 300}
TEST = Metric("test_accuracy", "test", "share")

_THRESHOLD = 0.3
_METHODS = {"selection": "binary", "weighting": "continuous"}
_TRAIN = Metric("train_score", "training", "share")
_KEPT = Metric("kept", "kept", "count")
_VERSUS = Metric("versus_selection", "against selection", "points")


def _plan_levels(replicate: Replicate) -> Iterator[Trial]:
    if min(replicate.points, default=2) < 2:
        raise SettingsError("Weights have at least 2 levels. Change --points.")
    forced = dict(replicate.base)["threshold"] or _THRESHOLD
    choices: list[int | str] = [*(replicate.points or (2, 3, 6, 11)), "continuous"]
    for levels in choices:
        for threshold in (0, forced):
            # Where no level lies under the threshold, the run would be the same again.
            if not threshold or isinstance(levels, str) or threshold * (levels - 1) > 1:
                labels = {"levels": levels, "threshold": threshold}
                yield replicate.trial(labels, weights=levels, threshold=threshold)


def _read_levels(runs: Sequence[FinishedTrial]) -> Iterator[Observation]:
    selection = next((each.result for each in runs if each.trial.labels["levels"] == 2), None)
    for run in runs:
        yield _observe(run, selection)


def _plan_added(
    add: Callable[[Replicate, int], dict[str, Any]], replicate: Replicate
) -> Iterator[Trial]:
    real = replicate.split.train.values.shape[1]
    for count in replicate.points or (0, real, 3 * real):
        yield from _both_methods(replicate, {"added": count}, add(replicate, count))


def _plan_generalization(replicate: Replicate) -> Iterator[Trial]:
    available = len(replicate.split.train)
    if (most := max(replicate.points, default=0)) > available:
        raise SettingsError(
            f"There are {available:,} training rows, not {most:,}. Change --points."
        )
    for rows in replicate.points or sorted({min(rows, available) for rows in (50, 150, 450)}):
        yield from _both_methods(replicate, {"rows": rows}, {"limit": rows})


def _both_methods(replicate: Replicate, place: Json, values: dict[str, Any]) -> Iterator[Trial]:
    for method, weights in _METHODS.items():
        yield replicate.trial(place | {"method": method}, weights=weights, **values)


def _read_methods(runs: Sequence[FinishedTrial]) -> Iterator[Observation]:
    """Each run's figures, after those of plain k-NN, which is the selection run's baseline."""
    selections = {}
    for run in runs:
        place, method = run.trial.labels.values()
        if method == "selection":
            selections[place] = run.result
            yield _observe_plain(run)
        yield _observe(run, selections.get(place))


def _observe(run: FinishedTrial, selection: Result | None) -> Observation:
    """`selection` is the result of selection on the same rows, for a paired difference."""
    result, found = run.result, run.result.findings_as(SelectionFindings)
    first_added = result.n_features - run.trial.labels.get("added", 0)
    versus = None
    if selection and selection is not result:
        versus = result.test_accuracy - selection.test_accuracy
    return observation_of(
        run,
        gap=found.train_score - result.test_accuracy,
        kept=len(found.selected),
        removed=result.n_features - len(found.selected),
        added_kept=sum(index >= first_added for index in found.selected_indices),
        versus_selection=versus,
    )


def _observe_plain(run: FinishedTrial) -> Observation:
    result, labels = run.result, run.trial.labels
    assert result.baseline_accuracy is not None
    plain = observation_of(
        run,
        test_accuracy=result.baseline_accuracy,
        train_score=None,
        kept=result.n_features,
        added_kept=labels.get("added", 0),
        versus_selection=result.baseline_accuracy - result.test_accuracy,
    )
    return plain._replace(labels={**labels, "method": "plain"})


def _adding(name: str, add: Callable[[Replicate, int], dict[str, Any]]) -> Study:
    return Study(
        name,
        f"How do plain 1-NN, selection and weighting fare as {name} features are added?",
        SelectSettings,
        PAPER,
        ("weights", "keep", "together"),
        partial(_plan_added, add),
        _read_methods,
        (TEST, _VERSUS, _KEPT, Metric("added_kept", "of them added", "count")),
        plotted=(TEST.key,),
    )


LEVELS = Study(
    "levels",
    "How many features go, and how accurate is the rest, by the number of weight levels?",
    SelectSettings,
    PAPER,
    ("weights",),
    _plan_levels,
    _read_levels,
    (Metric("removed", "removed", "count"), _TRAIN, TEST, _VERSUS),
    plotted=("removed",),
)
IRRELEVANT = _adding("irrelevant", with_noise)
REDUNDANT = _adding("redundant", with_copies)
GENERALIZATION = Study(
    "generalization",
    "How much of their training accuracy do selection and weighting keep on held-out rows?",
    SelectSettings,
    PAPER | {"limit": None},
    ("weights", "limit"),
    _plan_generalization,
    _read_methods,
    (_TRAIN, TEST, Metric("gap", "gap", "points"), _VERSUS),
    plotted=("gap",),
)
