"""A finished selection's model at another size of its front, as a new run."""

import os
import shutil
from contextlib import suppress

from pixrex.errors import RunError
from pixrex.runs.process.launching import create_run
from pixrex.runs.process.runner import Observer, resume_run
from pixrex.runs.store.folder import CHECKPOINT, SETUP, RunFolder
from pixrex.runs.store.pedigree import ANCESTORS
from pixrex.runs.store.result import Result
from pixrex.selection.search import at_most
from pixrex.settings.select import SelectSettings
from pixrex.training.findings import SelectionFindings


def resize_run(
    folder: RunFolder,
    size: int,
    out: str | os.PathLike[str] | None = None,
    observer: Observer = lambda event: None,
) -> Result:
    """Make a new run whose model has a front's largest selection of at most `size` features."""
    return resume_run(resized_folder(folder, size, out), observer=observer)


def resized_folder(
    folder: RunFolder, size: int, out: str | os.PathLike[str] | None = None
) -> RunFolder:
    """The folder of such a run, ready to be resumed.

    The search is not repeated: the new run takes over the finished one's checkpoint.
    """
    settings, result = folder.settings(), folder.result()
    if not isinstance(settings, SelectSettings):
        raise RunError(f"{folder.path} has no front. First: {folder.command('select')}")
    if result is None:
        raise RunError(f"{folder.path} has not finished. First: {folder.command('resume')}")
    at_most(size, [point.size for point in result.findings_as(SelectionFindings).front])
    resized = create_run(settings.changed(size=size), out)
    try:
        for name in ("data", "generations"):
            shutil.copytree(folder.path / name, resized.path / name)
        for name in ("history.jsonl", SETUP, CHECKPOINT):
            shutil.copyfile(folder.path / name, resized.path / name)
        with suppress(FileNotFoundError):  # format 1 has none
            shutil.copyfile(folder.path / ANCESTORS, resized.path / ANCESTORS)
    except OSError as error:
        shutil.rmtree(resized.path)
        raise RunError(f"{folder.path} cannot be copied: {error.strerror or error}.") from error
    return resized
