"""A finished run's test accuracy, beside its baselines."""

from pixrex.arrays import Json
from pixrex.wording import counted

_BASELINES = {
    "baseline_accuracy": "raw pixels",
    "top_half_accuracy": "their top half",
    "random_accuracy": "as many random patterns",
}


def accuracy_rows(result: Json) -> list[tuple[str, float | None]]:
    """The run's test accuracy and then its baselines, by name. None stands for skipped."""
    if result["kind"] == "select":
        return selection_rows(result)
    own = counted(len(result["patterns"]), "evolved pattern")
    baselines = [(name, result[key]) for key, name in _BASELINES.items() if key in result]
    return [(own, result["test_accuracy"]), *baselines]


def selection_rows(result: Json) -> list[tuple[str, float | None]]:
    """The test accuracy of the selection and of all the features, by name."""
    noun = "patterns" if "patterns" in result else "features"
    return [
        (f"{len(result['selected']):,} selected", result["test_accuracy"]),
        (f"all {len(result['weights']):,} {noun}", result["baseline_accuracy"]),
    ]
