"""From the post's experiment to the default search, one improvement at a time."""

from collections.abc import Iterator, Sequence

from pixrex.runs.sweeps.batch import FinishedTrial, Trial
from pixrex.runs.sweeps.comparison import Metric, Observation, observation_of
from pixrex.settings.common import DataSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex.studies.study import Replicate, Study

# Each step returns some of the post's settings to their defaults, and keeps the earlier steps.
_STEPS = {
    "the post": (),
    "count by region": ("regions", "square_root", "gamma"),
    "scan four ways": ("scans",),
    "regexes of any length": ("genome",),
    "a diverse bank": ("bank", "patterns", "generations", "population"),
    "score what is new": ("fitness",),
    "five thresholds": ("thresholds",),
    "kernel ridge": ("classifier",),
}
_LAST_STEP = "the default"
# The post's split stays throughout, so that all steps are tested on the same rows.
_SPLIT = {
    name: value
    for name, value in EvolveSettings.presets["blog"].items()
    if name in DataSettings.model_fields
}
_POSTS_OWN = [name for name in EvolveSettings.presets["blog"] if name not in _SPLIT]


def _plan(replicate: Replicate) -> Iterator[Trial]:
    pixels = replicate.split.train.values
    middle = (float(pixels.min()) + float(pixels.max())) / 2  # on the digits, the post's 8
    values = {name: EvolveSettings.presets["blog"][name] for name in _POSTS_OWN}
    values["thresholds"] = [middle]
    for step, restored in _STEPS.items():
        values = {name: value for name, value in values.items() if name not in restored}
        yield replicate.trial({"step": step}, baselines=False, **values)
    yield replicate.trial({"step": _LAST_STEP}, baselines=False)


def _read(runs: Sequence[FinishedTrial]) -> Iterator[Observation]:
    accuracies = {}
    before = dict(zip([*_STEPS, _LAST_STEP][1:], _STEPS, strict=True))
    for run in runs:
        step, result = run.trial.labels["step"], run.result
        accuracies[step] = result.test_accuracy
        earlier = accuracies.get(before.get(step))
        gain = None if earlier is None else accuracies[step] - earlier
        yield observation_of(run, gain=gain, patterns=len(result.findings.kept))


REGEX = Study(
    "regex",
    "What does each improvement add, from the post's search to the default?",
    EvolveSettings,
    _SPLIT,
    ("preset", "baselines", "threshold", "scan", *_POSTS_OWN),
    _plan,
    _read,
    (
        Metric("test_accuracy", "test", "share"),
        Metric("gain", "gain", "points"),
        Metric("patterns", "patterns", "count"),
        Metric("evaluations", "evaluations", "count"),
    ),
    plotted=("test_accuracy",),
    has_points=False,
)
