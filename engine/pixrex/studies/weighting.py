"""The paper's first set of studies: selection against weighting."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from pixrex.arrays import Json
from pixrex.errors import SettingsError
from pixrex.runs.sweeps.batch import Outcome, Trial
from pixrex.runs.sweeps.comparison import Metric, Observation, observation_of
from pixrex.settings.select import SelectSettings
from pixrex.studies.columns import with_copies, with_noise
from pixrex.studies.study import Replicate, Study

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


def _read_levels(outcomes: Sequence[Outcome]) -> Iterator[Observation]:
    selection = next((each.result for each in outcomes if each.trial.labels["levels"] == 2), None)
    for outcome in outcomes:
        yield observation_of(outcome, _figures(outcome, selection))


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


def _read_methods(outcomes: Sequence[Outcome]) -> Iterator[Observation]:
    """Each run's figures, after those of plain k-NN, which is the selection run's baseline."""
    selections = {}
    for outcome in outcomes:
        (place, method), result = outcome.trial.labels.values(), outcome.result
        if method == "selection":
            selections[place] = result
            baseline = {
                "test_accuracy": result["baseline_accuracy"],
                "selected_indices": range(result["n_features"]),
                "train_score": None,
            }
            plain = outcome._replace(result=result | baseline)
            labels = {**outcome.trial.labels, "method": "plain"}
            yield observation_of(plain, _figures(plain, result))._replace(labels=labels)
        yield observation_of(outcome, _figures(outcome, selections.get(place)))


def _figures(outcome: Outcome, selection: Json | None) -> Json:
    """`selection` is the result of selection on the same rows, for a paired difference."""
    result = outcome.result
    kept, test, train = result["selected_indices"], result["test_accuracy"], result["train_score"]
    added = outcome.trial.labels.get("added", 0)
    figures = {
        "test_accuracy": test,
        "train_score": train,
        "gap": None if train is None else train - test,
        "kept": len(kept),
        "removed": result["n_features"] - len(kept),
        "added_kept": sum(index >= result["n_features"] - added for index in kept),
    }
    if selection and selection is not result:
        figures["versus_selection"] = test - selection["test_accuracy"]
    return figures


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
