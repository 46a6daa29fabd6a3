"""The part of a result that only a run with --lines has."""

from typing import TYPE_CHECKING, Self

from pixrex.data.lines import HeldLines, TrainingLines
from pixrex.training.findings.base import Document

if TYPE_CHECKING:
    from pixrex.models.model import Model

_MOST_MISTAKES = 100


class Misreading(Document):
    """A test line that was read wrongly."""

    id: str
    label: str
    text: str


class LineResult(Document):
    """How the test lines were read, each as a whole and without its text."""

    n_train: int
    n_test: int
    accuracy: float
    character_error_rate: float
    unaligned: list[str]  # training lines that were left out
    mistakes: list[Misreading]  # the first few

    @classmethod
    def of(cls, model: "Model", train: TrainingLines, test: HeldLines, jobs: int | None) -> Self:
        from pixrex.lines.edits import character_error_rate
        from pixrex.lines.packing import unpack_line

        found = model.reader().read_each(
            range(len(test.ids)), lambda index: unpack_line(test, index), jobs
        )
        truths, texts = test.texts.tolist(), [each.reading.text for each in found]
        mistakes = [
            Misreading(id=name, label=truth, text=text)
            for name, truth, text in zip(test.ids.tolist(), truths, texts, strict=True)
            if text != truth
        ]
        return cls(
            n_train=len(train.ids),
            n_test=len(texts),
            accuracy=1 - len(mistakes) / len(texts),
            character_error_rate=character_error_rate(truths, texts),
            unaligned=train.ids[~train.aligned].tolist(),
            mistakes=mistakes[:_MOST_MISTAKES],
        )
