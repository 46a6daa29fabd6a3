"""A model on disk: model.json, and the arrays that it names. Loading runs no stored code."""

import dataclasses
import hashlib
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_type_hints

import numpy as np
from pydantic import TypeAdapter

from pixrex.arrays import Array, Json
from pixrex.data.schema import InputSchema
from pixrex.errors import RunError
from pixrex.lines.spacing import Spacing
from pixrex.models.model import Model
from pixrex.models.probabilities import Calibration
from pixrex.storage import blaming, read_document, replacing, write_document

MODEL_FILE = "model.json"

# The only classes that a stored model can name. Each is imported when it is needed.
_PARTS = {
    "patterns": "pixrex.models.patterns:PatternFeatures",
    "columns": "pixrex.models.columns:ColumnFeatures",
    "rules": "pixrex.models.scorecard:RuleFeatures",
    "scorecard": "pixrex.models.scorecard:Scorecard",
    "junk-detector": "pixrex.models.doubt:JunkDetector",
    "svm": "pixrex.models.svm:Svm",
    "kernel-ridge": "pixrex.models.kernel_ridge:KernelRidge",
    "linear": "pixrex.models.linear:Linear",
    "knn": "pixrex.models.neighbours:Neighbours",
}


def save_model(model: Model, folder: Path) -> None:
    """Write a model. One that is already there stays whole until this one is."""
    arrays = {"typical": model.feature_means}
    description = {
        "classes": model.classes.tolist(),
        "features": _describe(model.features, "features", arrays),
        "classifier": _describe(model.classifier, "classifier", arrays),
        "calibration": model.calibration and dataclasses.asdict(model.calibration),
        "detector": model.detector and _describe(model.detector, "detector", arrays),
        "spacing": model.spacing and dataclasses.asdict(model.spacing),
        "reading": model.schema.model_dump(mode="json"),
    }
    digest = hashlib.sha256()
    for array in arrays.values():
        digest.update(np.ascontiguousarray(array).data)
    name = f"model-{digest.hexdigest()[:12]}.npz"
    with replacing(folder / name) as file:
        np.savez(file, allow_pickle=False, **arrays)
    write_document(folder / MODEL_FILE, description | {"arrays": name}, indent=1)
    for earlier in folder.glob(f"model-{'[0-9a-f]' * 12}.npz"):
        if earlier.name != name:
            earlier.unlink()


def save_alone(model: Model, folder: Path) -> None:
    """Write a model that belongs to no run. It may take the place of another such model."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if (folder / "run.json").exists():
            raise RunError(f"{folder} holds a run, with a model of its own. Choose another place.")
        save_model(model, folder)
    except OSError as error:
        raise RunError(f"No model can be saved in {folder}: {error.strerror}.") from error


def read_model(folder: Path) -> Model:
    """The inverse of `save_model`."""
    path = folder / MODEL_FILE
    description = read_document(path, "model")
    with blaming(path):
        arrays_path = folder / Path(description["arrays"]).name
        with blaming(arrays_path), np.load(arrays_path, allow_pickle=False) as stored:
            arrays = dict(stored)
        detector = description.get("detector")
        return Model(
            schema=InputSchema.model_validate(description["reading"]),
            classes=np.array(description["classes"]),
            features=_rebuild(description["features"], "features", arrays),
            classifier=_rebuild(description["classifier"], "classifier", arrays),
            feature_means=arrays["typical"],
            calibration=TypeAdapter(Calibration | None).validate_python(description["calibration"]),
            detector=detector and _rebuild(detector, "detector", arrays),
            spacing=TypeAdapter(Spacing | None).validate_python(description.get("spacing")),
        )


def _describe(part: Any, role: str, arrays: dict[str, Array]) -> Json:
    """A part's fields as JSON, but for its arrays, which are added to `arrays`."""
    description, types = {"kind": part.kind}, get_type_hints(type(part))
    for field in dataclasses.fields(part):
        value = getattr(part, field.name)
        if isinstance(value, np.ndarray):
            arrays[f"{role}.{field.name}"] = value
        else:
            description[field.name] = TypeAdapter(types[field.name]).dump_python(value, mode="json")
    return description


def _rebuild(description: Json, role: str, arrays: dict[str, Array]) -> Any:
    part = resolve_name(_PARTS[description["kind"]])
    types = get_type_hints(part)
    return part(
        **{
            field.name: arrays[f"{role}.{field.name}"]
            if f"{role}.{field.name}" in arrays
            else TypeAdapter(types[field.name]).validate_python(description[field.name])
            for field in dataclasses.fields(part)
        }
    )
