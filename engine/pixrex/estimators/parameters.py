"""Settings from the parameters of a scikit-learn estimator."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from pixrex.errors import SettingsError
from pixrex.parallel import count_jobs
from pixrex.settings.common import DataSettings
from pixrex.settings.kinds import Settings, by_declared_name, refuse_unused, with_preset

FOR_RUNS = "is for runs on the command line"
# Of the data's settings, those that act on training rows once they have been read.
FOR_TRAINING_ROWS = ("validation_share", "group_copies", "crop", "polarity")


def estimator_settings(
    estimator: Any, kind: type[Settings], own: Mapping[str, Any], unused: Mapping[str, str]
) -> Settings:
    """Join the settings that have a parameter of their `own`, where set, to `estimator.settings`.

    `unused` gives, for each setting that would have no effect, the reason to refuse it.
    """
    seed = estimator.random_state
    own = {
        **own,
        "population": estimator.population,
        "generations": estimator.generations,
        "jobs": count_jobs(estimator.n_jobs),
        "seed": seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1),
    }
    for_runs = {*DataSettings.model_fields, "scheduler"} - {*FOR_TRAINING_ROWS}
    refusals = {
        **dict.fromkeys(for_runs, FOR_RUNS),
        **unused,
        **dict.fromkeys(own, "has a parameter of its own"),
    }
    others = by_declared_name(kind, estimator.settings or {})
    for name in others:
        if name in refusals:
            raise SettingsError(f"{name} {refusals[name]}. Take it out of settings.")
    given = {name: value for name, value in own.items() if value is not None}
    settings = with_preset(kind, others | given)
    refuse_unused([*others, *given.keys() & settings.non_defaults().keys()], [settings])
    return settings


def image_parameters(estimator: Any) -> dict[str, Any]:
    """The settings behind the parameters `shape` and `thresholds`."""
    thresholds = estimator.thresholds
    listed = None if thresholds is None else np.ravel(thresholds).tolist()
    return {"shape": estimator.shape, "thresholds": listed}
