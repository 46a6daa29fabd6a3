"""When a search ends. The clock is not here: a time limit enters the schedule as it falls."""

from pixrex.arrays import Json
from pixrex.settings.common import RunSettings
from pixrex.settings.schedule import FINISH, Change


class StopRules:
    """The generation count, stagnation, and a scheduled finish."""

    def __init__(self, plan: RunSettings) -> None:
        self.plan = plan  # the settings that the run began with, and the whole schedule
        self._best: float | None = None
        self._improved_at = self._judged_at = 0

    def reschedule(self, schedule: tuple[Change, ...]) -> None:
        self.plan = self.plan.changed(schedule=schedule)

    def note(self, progress: float | None, generation: int) -> None:
        """Record how good the result was after a generation, if it was judged."""
        if progress is None:
            return
        self._judged_at = generation
        if progress > (float("-inf") if self._best is None else self._best):
            self._best, self._improved_at = progress, generation

    def last_generation(self, upcoming: int, planned: int) -> int:
        """The number of the last generation; `planned` if the settings do not say."""
        generations = self.plan.at(upcoming).generations
        return planned if generations is None else generations

    def reason(self, upcoming: int, planned: int) -> str | None:
        """Why the upcoming generation is not to be bred, if it is not."""
        for change in self.plan.schedule:
            if change.name == FINISH and change.generation <= upcoming:
                return change.value or "finished early"
        if upcoming > self.last_generation(upcoming, planned):
            return "generations"
        patience = self.plan.at(upcoming).stagnation
        if patience is not None and self._judged_at - self._improved_at >= patience:
            return "stagnation"
        return None

    def state(self) -> Json:
        return {"best": self._best, "improved_at": self._improved_at, "judged_at": self._judged_at}

    def restore(self, state: Json) -> None:
        self._best, self._improved_at = state["best"], state["improved_at"]
        self._judged_at = state["judged_at"]
