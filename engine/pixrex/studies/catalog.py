"""The studies by name."""

from pixrex.studies.regexes import REGEX
from pixrex.studies.rules import RULES
from pixrex.studies.searching import OPTIMALITY, SCALING
from pixrex.studies.weighting import GENERALIZATION, IRRELEVANT, LEVELS, REDUNDANT

STUDIES = {
    study.name: study
    for study in (LEVELS, IRRELEVANT, REDUNDANT, GENERALIZATION, OPTIMALITY, SCALING, REGEX, RULES)
}
