"""The rows and the recipe that a run's settings ask for. Each recipe takes a second to import."""

from pixrex.data.splits import Split
from pixrex.errors import DataError, SettingsError
from pixrex.evolution.loop import Evaluator
from pixrex.io.loading import load_split
from pixrex.runs.store.folder import RunFolder, load_model, source_run
from pixrex.runs.store.result import Result
from pixrex.settings.common import DataSettings, RunSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.rules import RuleSettings
from pixrex.settings.select import SelectSettings
from pixrex.training.findings import PatternFindings, RuleFindings, Setup
from pixrex.training.images import chooser_for
from pixrex.training.recipe import Recipe, TrainingRows

_SMALLER_CARD = "pixrex evolve RUN --rules N"


def load_rows(settings: RunSettings) -> Split:
    """The split of the data, or of the run whose model is to be cut down."""
    if isinstance(settings, SelectSettings) and (parent := source_run(settings)):
        _check_pruning(parent, settings)
        return _parent_split(parent, settings)
    if isinstance(settings, RuleSettings) and (parent := source_run(settings)):
        _finished_card(parent)
        return _parent_split(parent, settings, "thresholds", "straighten", "contrast")
    if settings.lines and settings.reads_images:
        from pixrex.training.lines import load_line_split

        return load_line_split(settings, settings.jobs)
    return load_split(settings, chooser_for(settings))


def make_recipe(
    settings: RunSettings, split: Split, evaluate: Evaluator, setup: Setup | None = None
) -> Recipe:
    """Prepare the search, and compile its kernels. A run that is resumed has a `setup`."""
    rows = TrainingRows(split.train, split.validation, split.training_lines)
    if isinstance(settings, EvolveSettings):
        from pixrex.training.patterns import PatternRecipe

        return PatternRecipe(settings, rows, evaluate, setup)
    if isinstance(settings, RuleSettings):
        from pixrex.training.rules import RuleRecipe

        if setup is None and (run := source_run(settings)):
            setup = _finished_card(run).continued(rows.classes.tolist())
        return RuleRecipe(settings, rows, evaluate, setup)
    assert isinstance(settings, SelectSettings)
    if run := source_run(settings):
        from pixrex.training.pruning import Parent, PruningRecipe

        parent = Parent(load_model(run.path), *_finished_bank(run))
        return PruningRecipe(settings, rows, parent, evaluate)
    from pixrex.training.candidates import TableColumns
    from pixrex.training.selection import SelectionRecipe

    return SelectionRecipe(TableColumns(settings, rows), rows, evaluate)


def _parent_split(parent: RunFolder, settings: RunSettings, *also_fixed: str) -> Split:
    fixed = {*DataSettings.model_fields, *also_fixed} - {"data", "seed"}
    if typed := settings.non_defaults().keys() & fixed:
        raise SettingsError(
            f"A run is pruned on its own split. Leave out {', '.join(sorted(typed))}."
        )
    if (split := parent.split()) is None:
        raise DataError(f"{parent.path} is damaged: its copy of the data is missing.")
    return split


def _check_pruning(parent: RunFolder, settings: SelectSettings) -> None:
    _finished_bank(parent)
    if settings.weights not in (None, "binary"):
        raise SettingsError("A pattern is kept or dropped. Use weights = binary on a run.")


def _finished_card(run: RunFolder) -> RuleFindings:
    settings = run.settings()
    if not isinstance(settings, RuleSettings):
        raise SettingsError(f"{run.path} is a run with no rules. Give its data: {settings.data}")
    return _result(run).findings_as(RuleFindings)


def _result(run: RunFolder) -> Result:
    if (result := run.result()) is None:
        raise DataError(f"{run.path} has not finished. First: {run.command('resume')}")
    return result


def _finished_bank(run: RunFolder) -> tuple[EvolveSettings, PatternFindings]:
    settings = run.settings()
    if isinstance(settings, RuleSettings):
        raise SettingsError(f"{run.path} is a scorecard. For a smaller one: {_SMALLER_CARD}")
    if not isinstance(settings, EvolveSettings):
        raise SettingsError(
            f"{run.path} is a selection already. To take another size from its front, add --size N."
        )
    return settings, _result(run).findings_as(PatternFindings)
