"""Short experiments: two runs that differ in one setting, and what to look for in them."""

from typing import Any, NamedTuple

from pixrex.settings.rules import RuleSettings

# The search for a single rule, in one long round, so that fitness means the same throughout.
_CONTROL: dict[str, Any] = {
    "rules": 1,
    "round_generations": 31,
    "polish": 0,
    "distortions": 0,
    "straighten": False,
    "contrast": False,
    "population": 60,
    "tournament": 3,
    "elite": 2,
    "crossover_rate": 0.3,
    "mutation_rate": 0.8,
}


class Experiment(NamedTuple):
    """On the built-in digits. The tests check what each says to look for, over several seeds."""

    title: str
    changes: dict[str, int]
    look_for: str

    def control(self, seed: int) -> RuleSettings:
        return RuleSettings.checked(_CONTROL | {"seed": seed})

    def variant(self, seed: int) -> RuleSettings:
        return self.control(seed).changed(**self.changes)

    @property
    def difference(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.changes.items())


EXPERIMENTS = (
    Experiment(
        "No mutation",
        {"mutation_rate": 0},
        "Diversity falls below half, and the best fitness stalls under the control's. Crossover "
        "only reshuffles what generation 0 had.",
    ),
    Experiment(
        "A tiny population",
        {"population": 4},
        "The best fitness ends under the control's, and one family soon has the whole population. "
        "Four genomes try too little, and chance decides which of them breed.",
    ),
    Experiment(
        "Strong selection",
        {"tournament": 40},
        "By generation 5 a handful of families are left, where the control has many, "
        "and diversity is lower. With 40 in a tournament, the same few win nearly every time.",
    ),
    Experiment(
        "No selection",
        {"tournament": 1},
        "The median fitness stays far under the control's. A tournament of one picks parents by "
        "chance, and only the elite keeps the best from being lost.",
    ),
    Experiment(
        "No elite",
        {"elite": 0},
        "The best fitness now falls as well as rises, which the control's never does. Nothing "
        "protects the best genome from mutation.",
    ),
)
