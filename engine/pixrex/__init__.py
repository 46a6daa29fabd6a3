"""Evolve readable features for recognizing characters and small images."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pixrex.errors import PixrexError
    from pixrex.estimators.featurizer import RegexFeaturizer
    from pixrex.estimators.regex_classifier import RegexClassifier
    from pixrex.estimators.rule_classifier import RuleClassifier
    from pixrex.estimators.selector import GeneticSelector
    from pixrex.matching.counting import count_matches
    from pixrex.runs.store.folder import load_model

__all__ = [
    "GeneticSelector",
    "PixrexError",
    "RegexClassifier",
    "RegexFeaturizer",
    "RuleClassifier",
    "count_matches",
    "load_model",
]

# Importing scikit-learn and numba takes over a second, so each name is imported on first use.
_HOMES = {
    "GeneticSelector": "pixrex.estimators.selector",
    "PixrexError": "pixrex.errors",
    "RegexClassifier": "pixrex.estimators.regex_classifier",
    "RegexFeaturizer": "pixrex.estimators.featurizer",
    "RuleClassifier": "pixrex.estimators.rule_classifier",
    "count_matches": "pixrex.matching.counting",
    "load_model": "pixrex.runs.store.folder",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pixrex' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
