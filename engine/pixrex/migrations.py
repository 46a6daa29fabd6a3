"""Stored documents of earlier formats, brought up to date as they are read.

Each document says its own format, so a run that an older pixrex began can be finished by this one,
and no file is rewritten just to be read. A step turns a document of one format into the next.
"""

from collections.abc import Callable
from itertools import chain

from pixrex.arrays import Json

FORMAT = 2  # of runs and models


def migrated(kind: str, document: Json, version: int) -> Json:
    """A document of some kind, such as "model", in the present format."""
    for earlier in range(version, FORMAT):
        if step := _STEPS[earlier].get(kind):
            step(document)
    return document


def _rename(fields: Json | None, **new_names: str) -> None:
    if fields is not None:
        fields.update({new: fields.pop(old) for old, new in new_names.items()})


def _schema_from_1(holder: Json) -> None:
    _rename(holder["reading"], framing="normalizer")
    _rename(holder["reading"]["normalizer"], paper="background")
    if normalizer := holder["reading"]["normalizer"]:
        normalizer["kind"] = "format 1"


def _feature_map_from_1(holder: Json) -> None:
    _rename(holder.get("feature_map"), paper="background", straighten="deskew")
    if feature_map := holder.get("feature_map"):
        feature_map |= {"planes": ["grey"], "negatives": False, "value_range": [0.0, 255.0]}


def _run_from_1(manifest: Json) -> None:
    manifest["settings"]["crossover_attempts"] = 1
    if manifest["kind"] == "select":
        manifest["settings"]["votes"] = "equal"


def _model_from_1(model: Json) -> None:
    _schema_from_1(model)
    _feature_map_from_1(model["features"])
    model["calibration"] = None
    if model["classifier"]["kind"] == "knn":
        model["classifier"]["weighted"] = False


def _setup_from_1(setup: Json) -> None:
    _feature_map_from_1(setup)
    setup["recipe"] = _recipe_of_1(setup, is_selection="names" in setup)
    if "names" in setup:
        stride = setup.pop("stride")
        setup["owners"] = [column // stride for column in range(stride * len(setup["names"]))]


def _result_from_1(result: Json) -> None:
    result["recipe"] = _recipe_of_1(result, is_selection=result["kind"] == "select")


def _recipe_of_1(document: Json, is_selection: bool) -> str:
    return ("pruning" if "patterns" in document else "selection") if is_selection else "patterns"


def _checkpoint_from_1(checkpoint: Json) -> None:
    search = checkpoint["search"]
    if archive := search.get("problem", search).get("archive"):
        _rename(archive, contenders="best_by_size")
        # A selection's margin was another, so what it has scored must be scored again.
        archive["stale"], search["stopping"]["best"] = True, None
        if "landscape" in search:
            search["landscape"] = "CHANGED"
    if "entries" in (bank := search.get("problem", {}).get("bank", {})):
        _bank_from_1(bank, search["upcoming"] - 1)
    _lineage_from_1(search)


def _bank_from_1(bank: Json, generation: int) -> None:
    """A bank that has had the generations which format 1 planned for its size stays as it is."""
    size = len(bank["entries"])
    is_grown = size > 16 or (size > 0 and generation >= 4 * size * (16 // size))
    bank |= (
        {"size": size, "planned": generation} if is_grown else dict.fromkeys(("size", "planned"))
    )
    bank["record"] = None


def _lineage_from_1(holder: Json) -> None:
    """A mutation was a phrase in the origin. It becomes an edit that names no place."""
    for member in chain.from_iterable(holder.get("islands", ())):
        origin, is_mutant, phrase = member[2].partition("mutation: ")
        member[2] = origin.removesuffix(", then ") or "mutation"
        member += [[], [[phrase, [], "", ""]] if is_mutant else []]


_STEPS: dict[int, dict[str, Callable[[Json], None]]] = {
    1: {
        "run": _run_from_1,
        "model": _model_from_1,
        "split": _schema_from_1,
        "setup": _setup_from_1,
        "result": _result_from_1,
        "checkpoint": _checkpoint_from_1,
        "snapshot": _lineage_from_1,
    },
}
