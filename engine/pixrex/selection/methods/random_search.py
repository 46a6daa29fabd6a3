"""Random search: the control that shows what breeding adds."""

from pixrex.arrays import Json
from pixrex.evolution.randomness import RandomStream
from pixrex.selection.genes import Genome
from pixrex.selection.methods.operators import SimpleOperators
from pixrex.selection.scoring.objective import Objective
from pixrex.settings.common import RunSettings
from pixrex.settings.select import SelectSettings


class RandomDraws:
    """A population of fresh genomes at every step, drawn as the paper's GA draws its first."""

    steps_left = None

    def __init__(self, objective: Objective, settings: SelectSettings) -> None:
        self._objective = objective
        self._operators = SimpleOperators(objective.genes, settings)
        self._random = RandomStream(settings.seed)

    def advance(self, settings: RunSettings) -> dict[Genome, float]:
        drawn = list(
            dict.fromkeys(
                self._operators.initialize(self._random) for _ in range(settings.population)
            )
        )
        return dict(zip(drawn, self._objective(drawn, None), strict=True))

    def state(self) -> Json:
        return {"random": self._random.state()}

    def restore(self, state: Json) -> None:
        self._random.restore(state["random"])
