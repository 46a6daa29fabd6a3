"""Images from any source as a model's rows, and what is learnt of them before training."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from pixrex.arrays import Array, Integers
from pixrex.data.dataset import Dataset, compact
from pixrex.data.limits import check_size
from pixrex.data.normalizer import Format1Normalizer, ImageNormalizer
from pixrex.data.schema import InputSchema, Size
from pixrex.data.splits import identical_rows, merge_groups
from pixrex.errors import DataError
from pixrex.io.pictures import Picture, read_grey, read_pixels
from pixrex.io.source import ImageFiles, SourceRows
from pixrex.preprocessing import copies
from pixrex.preprocessing.fitting import ImageSample, reduced, sampled_rows
from pixrex.preprocessing.format_1 import normalize_as_format_1
from pixrex.preprocessing.normalize import normalize, normalize_each, stacks
from pixrex.settings.common import DataSettings
from pixrex.wording import sized

# Given some training images, the size that all images are brought to, and how.
Chooser = Callable[[ImageSample], tuple[Size, ImageNormalizer]]

# What tools add to the name of a copy: 7_aug2.png, 7 - Copy.png, 7_jpg.rf.3f9a.jpg.
_COPY_SUFFIX = re.compile(
    r"(?<=[^/])([-_ ]+(aug|copy|rot|flip|mirror|blur|nois)[^/]*|_[a-z]+\.rf\.[^/]*)?\.\w+$", re.I
)


def fit_normalizer(
    rows: SourceRows, settings: DataSettings, choose: Chooser | None
) -> tuple[Size, ImageNormalizer]:
    """The size and the normalizer for training rows that are images."""
    targets = np.unique(rows.labels, return_inverse=True)[1]
    if isinstance(rows, Dataset):
        sample = ImageSample.of_stack(rows.images, targets, settings.seed)
    else:
        some = sampled_rows(targets, settings.seed)
        images = [reduced(read_pixels(path)) for path in rows.paths[some]]
        sample = ImageSample(images, targets[some], 0, 255, True, settings.shape, from_files=True)
    return choose(sample) if choose else sample.untried(settings.crop, settings.polarity, "files")


def read_pictures(name: str, pictures: Sequence[Picture] | Array, schema: InputSchema) -> Array:
    """A row for each picture, like the training rows."""
    shape, normalizer = schema.shape, schema.normalizer or ImageNormalizer()
    if shape is None:
        raise DataError(
            f"{name} holds images, but the training data is {len(schema.columns)} columns that "
            "are not an image. Give a table, or train with --shape."
        )
    check_size(name, len(pictures), len(schema.columns))
    if isinstance(normalizer, Format1Normalizer):
        frames = (normalize_as_format_1(read_grey(each), shape, normalizer) for each in pictures)
        images = np.stack([compact(frame) for frame in frames])
    else:
        images = normalize_each(map(read_pixels, pictures), shape, normalizer)
    return images.reshape(len(pictures), -1)


def normalize_numbers(values: Array, schema: InputSchema) -> Array:
    """Rows, or a stack of images of any size, as rows like the training rows."""
    normalizer = schema.normalizer
    if schema.shape and isinstance(normalizer, ImageNormalizer) and schema.takes_any_size:
        stack = values if values.ndim == 3 else values.reshape(len(values), *schema.shape)
        values = normalize(stack, schema.shape, normalizer)
    return values.reshape(len(values), -1)


def copy_groups(rows: SourceRows) -> Array | None:
    """A group for each image, which it shares with copies of it; None if no image has a copy."""
    targets = np.unique(rows.labels, return_inverse=True)[1]
    if isinstance(rows, Dataset):
        if min(rows.schema.shape or (0,)) < copies.SIDE:
            return None
        return _if_any(copies.near_copies(copies.fingerprints(rows.images), targets))
    read = stacks(map(read_pixels, rows.paths))
    parts = [(copies.fingerprints(stack), min(stack.shape[1:])) for stack in read]
    prints = np.concatenate([prints for prints, _ in parts])
    groups = merge_groups(_named_copies(rows, targets), identical_rows(prints))
    if max(side for _, side in parts) < copies.SIDE:
        return groups
    return merge_groups(groups, _if_any(copies.near_copies(prints, targets)))


def describe_normalizer(schema: InputSchema, from_files: bool) -> list[str]:
    """A note on what was done to the training images, if anything."""
    normalizer = schema.normalizer
    applied = ("all", "files") if from_files else ("all",)
    if not isinstance(normalizer, ImageNormalizer) or normalizer.scope not in applied:
        return []
    place = "cropped to the ink" if normalizer.box else "kept whole"
    polarity = {
        "ink": "whether the ink is dark or light",
        "either": "and read along with their negatives",
        "keep": "with dark and light as they are",
    }[normalizer.polarity]
    size = f"brought to {sized(schema.shape or ())}, " * from_files
    return [f"Images are {size}{place}, {polarity} ({'--shape, ' * from_files}--crop, --polarity)."]


def _named_copies(files: ImageFiles, targets: Integers) -> Integers | None:
    """Files of a class whose names differ only as those of copies do."""
    names = [
        f"{target}/{_COPY_SUFFIX.sub('', path.as_posix(), count=1)}"
        for target, path in zip(targets, files.paths, strict=True)
    ]
    _, firsts, groups, sizes = np.unique(names, True, True, True)
    is_small = sizes[groups] <= copies.largest_group(np.bincount(targets)[targets])
    return _if_any(np.where(is_small, firsts[groups], np.arange(len(names))))


def _if_any(firsts: Integers) -> Integers | None:
    return None if (firsts == np.arange(len(firsts))).all() else firsts
