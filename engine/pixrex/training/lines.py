"""The rows of a run with --lines: the data is split by line, and the lines into characters."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import Dataset, pixel_names
from pixrex.data.lines import TrainingLines
from pixrex.data.schema import InputSchema
from pixrex.data.splits import Split, choose_validation, stratified_sample
from pixrex.errors import DataError, NotALineError
from pixrex.io.lines import images_of, split_line_files
from pixrex.io.source import ImageFiles
from pixrex.lines.finding import TextLine, find_line
from pixrex.lines.framing import LINE_LETTERING
from pixrex.lines.packing import pack_lines
from pixrex.parallel import serial_blas, thread_map
from pixrex.preprocessing.fitting import ImageSample
from pixrex.settings.common import DataSettings
from pixrex.training.alignment import Aligner, Alignment, LabelledLine, fit_their_texts

_FITTED_LINES = 200  # that the mean images are learnt from
_MOST_MISCUTS = 8000


class _Aligned(NamedTuple):
    files: ImageFiles
    alignments: list[Alignment]


def load_line_split(settings: DataSettings, jobs: int | None = None) -> Split:
    """All that is learnt comes from the training lines. The test lines are also kept whole."""
    train, test, notes, origin = split_line_files(settings)
    with serial_blas():
        lines, test_lines = _find_lines(train, jobs), _find_lines(test, jobs)
        fitted = stratified_sample(np.zeros(len(train)), _FITTED_LINES, settings.seed).tolist()
        labelled = {at: _labelled(lines[at], train.labels[at]) for at in fitted}
        aligner = Aligner.fit([line for line in labelled.values() if line])

        def align(line: LabelledLine | None) -> Alignment | None:
            return line and aligner.align(line, settings.seed)

        found = thread_map(
            lambda at: align(labelled.get(at) or _labelled(lines[at], train.labels[at])),
            range(len(train)),
            jobs,
        )
        aligned = np.array([each is not None for each in found])
        aligned[aligned] = fit_their_texts([each for each in found if each], settings.seed, jobs)
        found_in_test = thread_map(
            lambda at: align(_labelled(test_lines[at], test.labels[at])), range(len(test)), jobs
        )
    kept = _only(train, [each if fits else None for each, fits in zip(found, aligned, strict=True)])
    _check_enough(train, kept)
    rows = _characters(kept, InputSchema(columns=pixel_names(LINE_LETTERING.shape)))
    rows = replace(rows, schema=_schema(rows, settings.seed))
    return Split(
        rows,
        _characters(_only(test, found_in_test), rows.schema),
        choose_validation(rows.labels, rows.groups, settings.validation_share, settings.seed),
        notes,
        origin,
        _training_lines(train, aligned, kept.alignments, settings.seed),
        pack_lines(test.ids, test.labels, test_lines),
    )


def _find_lines(files: ImageFiles, jobs: int | None) -> list[TextLine | None]:
    """An image that is not one line is left unaligned, unless they all are like that."""
    refusals: dict[int, NotALineError] = {}

    def find(at: int) -> TextLine | None:
        try:
            return find_line(images[at].name, images[at].grey())
        except NotALineError as error:
            refusals[at] = error
            return None

    images = images_of(files)
    lines = thread_map(find, range(len(images)), jobs)
    if len(refusals) > len(lines) / 2:
        raise refusals[min(refusals)]
    return lines


def _labelled(line: TextLine | None, text: str) -> LabelledLine | None:
    return LabelledLine.of(line, text) if line and text else None


def _only(files: ImageFiles, found: Sequence[Alignment | None]) -> _Aligned:
    if not any(found):
        raise DataError(
            f"No line of {files.name} could be cut into the characters of its text. Check that "
            "each image shows one line, and that the texts are in the right column (--label)."
        )
    is_found = np.array([each is not None for each in found])
    return _Aligned(files.take(is_found), [each for each in found if each])


def _check_enough(train: ImageFiles, kept: _Aligned) -> None:
    if len(kept.files) < len(train) / 4:
        raise DataError(
            f"Only {len(kept.files):,} of the {len(train):,} training lines of {train.name} fit "
            "their texts. Check that each text belongs to its image, and has all its characters."
        )
    if len(set("".join(kept.files.labels)) - {" "}) < 2:
        raise DataError(f"The texts of {train.name} have only one character, and it takes two.")


def _characters(aligned: _Aligned, schema: InputSchema) -> Dataset:
    """A row for each character. Those of a line are a group, which no later split divides."""
    files, alignments = aligned
    lengths = [len(each.labels) for each in alignments]
    places = np.concatenate([np.arange(1, 1 + length) for length in lengths]).astype(str)
    return Dataset(
        files.name,
        np.concatenate([each.rows for each in alignments]),
        np.concatenate([each.labels for each in alignments]),
        np.strings.add(np.strings.add(files.ids.repeat(lengths), ":"), places),
        schema,
        (files.ids if files.groups is None else files.groups).repeat(lengths),
    )


def _schema(rows: Dataset, seed: int) -> InputSchema:
    """Rows are used as they are, since a character's size and height tell . from -."""
    images = rows.values.reshape(len(rows), *LINE_LETTERING.shape)
    sample = ImageSample.of_stack(images, np.unique(rows.labels, return_inverse=True)[1], seed)
    shape, normalizer = sample.normalizer(False, "ink", "other sizes")
    learnt = {"shape": shape, "normalizer": normalizer, "text_labels": True}
    return rows.schema.model_copy(update=learnt)


def _training_lines(
    files: ImageFiles, aligned: Array, alignments: Sequence[Alignment], seed: int
) -> TrainingLines:
    miscuts = np.concatenate([each.miscuts for each in alignments])
    return TrainingLines(
        files.ids,
        aligned,
        miscuts[stratified_sample(np.zeros(len(miscuts)), _MOST_MISCUTS, seed)],
        np.concatenate(
            [np.column_stack([each.labels[:-1], each.labels[1:]]) for each in alignments]
        ),
        np.concatenate([each.gaps for each in alignments]),
        np.concatenate([each.spaced for each in alignments]),
    )
