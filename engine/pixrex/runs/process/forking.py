"""A branch of a run: the same up to some generation, and then with other settings.

One seed gives one result, so a branch reaches the fork by breeding the same generations again.
"""

import shutil
from collections.abc import Mapping
from typing import NamedTuple

from pixrex.errors import RunError
from pixrex.runs.process.launching import create_run
from pixrex.runs.store.folder import SETUP, Fork, RunFolder
from pixrex.runs.store.rows import link_split
from pixrex.settings.common import RunSettings
from pixrex.settings.kinds import untimed
from pixrex.settings.schedule import FINISH, Change


class Branch(NamedTuple):
    """What a branch is to be."""

    settings: RunSettings
    shared: int  # generations that it has in common with its trunk, counting generation 0
    difference: str  # such as mutation_rate=0


def unfinished(settings: RunSettings) -> RunSettings:
    """Without the time limit, or the order to finish, that cut a trunk short."""
    plan = untimed(settings)
    return plan.changed(schedule=[each for each in plan.schedule if each.name != FINISH])


def branch_after(trunk: RunSettings, generation: int, changes: Mapping[str, str]) -> RunSettings:
    """With new values for live settings. The trunk's later changes to others still happen."""
    trunk = unfinished(trunk)
    kept = [
        each for each in trunk.schedule if each.generation <= generation or each.name not in changes
    ]
    new = [Change(generation + 1, name, value) for name, value in changes.items()]
    return trunk.changed(schedule=(*kept, *new))


def create_branch(trunk: RunFolder, branch: Branch) -> RunFolder:
    """The folder of a branch, ready to be run. It names its trunk, to be compared with."""
    folder = create_run(branch.settings)
    fork = Fork(str(trunk.path), branch.shared, branch.difference)
    folder.write_manifest(folder.manifest() | {"fork": fork._asdict()}, folder.settings())
    if branch.shared and (trunk.path / SETUP).exists() and (split := trunk.split()):
        try:
            link_split(folder.path, split, trunk.path)
            shutil.copyfile(trunk.path / SETUP, folder.path / SETUP)
        except OSError as error:
            folder.erase()
            raise RunError(f"{trunk.path} cannot be forked: {error.strerror}.") from error
    return folder
