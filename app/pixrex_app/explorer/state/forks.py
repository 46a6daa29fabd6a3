"""Forking the open run, and following the run that it was forked from."""

from collections.abc import Sequence
from pathlib import Path

from pixrex.errors import RunError
from pixrex.runs.following import Follower
from pixrex.runs.process.forking import Branch, branch_after, unfinished
from pixrex.runs.store.folder import Fork, RunFolder
from pixrex.runs.store.history import Record
from pixrex_app.explorer.state.draft import SettingsDraft, texts
from pixrex_app.views.curves import since_fork

_EXTENDING = {"generations", "polish"}


class Trunk(Follower):
    """The run that the open one is a branch of."""

    def __init__(self, fork: Fork) -> None:
        super().__init__(RunFolder(Path(fork.trunk)))
        self.fork = fork

    @classmethod
    def of(cls, branch: RunFolder) -> "Trunk | None":
        """None unless there is one that can be read."""
        try:
            return cls(fork) if (fork := branch.fork()) else None
        except RunError:
            return None

    @property
    def records(self) -> Sequence[Record]:
        return since_fork(self.curves.records, self.fork.shared)


def plan_branch(run: Follower, generation: int, draft: SettingsDraft) -> Branch:
    """After a generation, with a draft's edits; or from the start, where they can act no later."""
    declared, written = run.settings.declarations(), texts(draft.settings)
    changes = {name: written[name] for name in draft.edits}
    difference = ", ".join(map("=".join, changes.items()))
    is_last = run.result is not None and generation >= run.result.generations
    if not all(declared[name].live for name in changes):
        return Branch(unfinished(run.settings).changed(**draft.edits), 0, difference)
    after = 0 if is_last and not changes.keys() & _EXTENDING else max(generation, 0)
    return Branch(branch_after(run.settings, after, changes), after + 1, difference)
