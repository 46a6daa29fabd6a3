"""The rows and the recipe that a run's settings ask for. Each recipe takes a second to import."""

from pixrex.data.splits import Split
from pixrex.errors import DataError, SettingsError
from pixrex.evolution.loop import Evaluator
from pixrex.io.loading import load_split
from pixrex.runs.store.folder import RunFolder, load_model, source_run
from pixrex.settings.common import DataSettings, RunSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.select import SelectSettings
from pixrex.training.findings import PatternFindings, Setup
from pixrex.training.images import chooser_for
from pixrex.training.recipe import Recipe, TrainingRows


def load_rows(settings: RunSettings) -> Split:
    """The split of the data, or of the run that is to be pruned."""
    if isinstance(settings, SelectSettings) and (parent := source_run(settings)):
        return _parent_split(parent, settings)
    return load_split(settings, chooser_for(settings))


def make_recipe(
    settings: RunSettings, split: Split, evaluate: Evaluator, setup: Setup | None = None
) -> Recipe:
    """Prepare the search, and compile its kernels. A run that is resumed has a `setup`."""
    rows = TrainingRows(split.train, split.validation)
    if isinstance(settings, EvolveSettings):
        from pixrex.training.patterns import PatternRecipe

        return PatternRecipe(settings, rows, evaluate, setup)
    assert isinstance(settings, SelectSettings)
    if run := source_run(settings):
        from pixrex.training.pruning import Parent, PruningRecipe

        parent = Parent(load_model(run.path), *_finished_bank(run))
        return PruningRecipe(settings, rows, parent, evaluate)
    from pixrex.training.candidates import TableColumns
    from pixrex.training.selection import SelectionRecipe

    return SelectionRecipe(TableColumns(settings, rows), rows, evaluate)


def _parent_split(parent: RunFolder, settings: SelectSettings) -> Split:
    _finished_bank(parent)
    typed = settings.non_defaults().keys() & DataSettings.model_fields.keys() - {"data", "seed"}
    if typed:
        raise SettingsError(
            f"A run is pruned on its own split. Leave out {', '.join(sorted(typed))}."
        )
    if settings.weights != "binary":
        raise SettingsError("A pattern is kept or dropped. Use weights = binary on a run.")
    if (split := parent.split()) is None:
        raise DataError(f"{parent.path} is damaged: its copy of the data is missing.")
    return split


def _finished_bank(run: RunFolder) -> tuple[EvolveSettings, PatternFindings]:
    settings, result = run.settings(), run.result()
    if not isinstance(settings, EvolveSettings):
        raise SettingsError(
            f"{run.path} is a selection already. To take another size from its front, add --size N."
        )
    if result is None:
        raise DataError(f"{run.path} has not finished. First: {run.command('resume')}")
    return settings, result.findings_as(PatternFindings)
