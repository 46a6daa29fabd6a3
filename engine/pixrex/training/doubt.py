"""Teaching a model to doubt what is unlike all its classes."""

from dataclasses import replace

import numpy as np

from pixrex.arrays import Array, Bools, Floats, Integers
from pixrex.data.normalizer import ImageNormalizer
from pixrex.data.splits import stratified_sample
from pixrex.lines.framing import LINE_LETTERING, Lettering
from pixrex.lines.spacing import Spacing
from pixrex.models.doubt import JunkDetector, logistic
from pixrex.models.model import Model
from pixrex.models.solving import solve_on_landmarks
from pixrex.parallel import blocks, serial_blas, thread_map
from pixrex.preprocessing.edges import edge_histograms
from pixrex.preprocessing.warping import SMALLEST_SIDE
from pixrex.settings.common import RunSettings
from pixrex.training.junk import make_junk
from pixrex.training.recipe import TrainingRows

MOST_ROWS, FEWEST_JUNK, MOST_LANDMARKS = 10_000, 300, 2000
MOST_LOST = 0.008  # the probability that real images may lose to doubt, on average
_FEW_HELD = 200  # so few rows may have missed the odd ones, and are allowed half of that
_MOST_PIXELS = MOST_ROWS * 32 * 32  # of junk
_GAMMA = 0.7  # over the variance of the real images' histograms
_HELD_SHARE = 0.2
_JUNK_AT_ONCE = 1000
_COMPARED = 2000  # real images, among which each piece of junk looks for its twin
_SLOPE, _EVEN_LEAD = 5.0, -0.5  # real images and junk are about as likely at this lead


def with_doubt(model: Model, rows: TrainingRows, settings: RunSettings) -> Model:
    """The model of some rows, with what it needs to doubt junk and to read lines."""
    lines = rows.lines
    spacing = Spacing.fit(lines.pairs, lines.gaps, lines.spaced) if lines else None
    return replace(model, detector=_fit_detector(rows, settings), spacing=spacing)


def _fit_detector(rows: TrainingRows, settings: RunSettings) -> JunkDetector | None:
    """None for rows that are not images, or too small to have a shape."""
    schema, seed = rows.data.schema, settings.seed
    normalizer = schema.normalizer
    if not isinstance(normalizer, ImageNormalizer) or min(schema.shape or (0,)) < SMALLEST_SIDE:
        return None
    sampled = stratified_sample(rows.targets, max(MOST_ROWS, 2 * len(rows.classes)), seed)
    images, targets = rows.data.images[sampled], rows.targets[sampled]
    lettering = LINE_LETTERING if rows.lines else Lettering.measure(images, normalizer)
    signed = normalizer.polarity == "ink"
    count = min(max(len(images), FEWEST_JUNK), _MOST_PIXELS // images[0].size)

    def describe_junk(some: slice) -> Floats:
        rng = np.random.default_rng([seed, some.start])
        made = make_junk(images, lettering, some.stop - some.start, rng)
        return edge_histograms(made.reshape(len(made), *lettering.shape), signed)

    with serial_blas():
        junk = thread_map(describe_junk, blocks(count, _JUNK_AT_ONCE), settings.jobs)
        if rows.lines:
            junk.append(edge_histograms(rows.lines.miscuts.reshape(-1, *lettering.shape), signed))
        real = edge_histograms(images, signed)
        groups = sampled if rows.data.groups is None else rows.data.groups[sampled]
        is_held = _held(targets, groups, seed)
        detector = train_detector(
            lettering,
            signed,
            real[~is_held],
            targets[~is_held],
            np.concatenate(junk),
            seed,
            settings.jobs,
        )
        return _calibrated(detector, real[is_held] if is_held.any() else real)


def train_detector(
    lettering: Lettering,
    signed: bool,
    real: Floats,
    targets: Integers,
    junk: Floats,
    seed: int,
    jobs: int | None,
) -> JunkDetector:
    """Fit to the edge histograms of characters and of junk."""
    points = np.concatenate([real, junk[~_are_twins(junk, real)]])
    classes = np.append(targets, np.full(len(points) - len(real), targets.max() + 1))
    if len(points) == len(real):  # a blank is junk if nothing else is
        points, classes = np.vstack([real, 0 * real[0]]), np.append(classes, targets.max() + 1)
    count = min(MOST_LANDMARKS, round(14 * len(points) ** 0.5))
    landmarks = points[stratified_sample(classes, count, seed)]
    gamma = _GAMMA / max(float(real.var(axis=0).sum()), 0.05)
    _, weights, intercepts = solve_on_landmarks(landmarks, gamma, points, classes, jobs)
    return JunkDetector(lettering, signed, gamma, landmarks, weights, intercepts)


def _held(targets: Integers, groups: Array, seed: int) -> Bools:
    """The rows that set the level of doubt: whole groups, and never all of a class."""
    members = np.unique(groups, return_inverse=True)[1]
    is_held = (np.random.default_rng(seed).random(members.max() + 1) < _HELD_SHARE)[members]
    return np.asarray(is_held & np.isin(targets, targets[~is_held]))


def _are_twins(junk: Floats, real: Floats) -> Bools:
    """Junk that is as like a real image as those are like each other. Half an 8 may be a true 1."""
    real = real[:: 1 + len(real) // _COMPARED]
    likeness = real @ real.T
    np.fill_diagonal(likeness, 0)
    usual = np.median(likeness.max(axis=1))
    nearest = [(junk[some] @ real.T).max(axis=1) for some in blocks(len(junk), _JUNK_AT_ONCE)]
    return np.asarray(np.concatenate([[], *nearest]) >= usual)


def _calibrated(detector: JunkDetector, held: Floats) -> JunkDetector:
    """Doubt less until real images lose little. Where junk is like them, hardly any is left."""
    offsets = _SLOPE * np.arange(-_EVEN_LEAD, 4, 0.02)
    lost = logistic(-_SLOPE * detector.leads(held) - offsets[:, None]).mean(axis=1)
    is_enough = lost <= max(MOST_LOST * len(held) / (len(held) + _FEW_HELD), lost[-1])
    return replace(detector, slope=_SLOPE, offset=float(offsets[is_enough.argmax()]))
