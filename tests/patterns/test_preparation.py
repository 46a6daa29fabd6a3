import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from pixrex.matching.counting import count_matches
from pixrex.matching.scans import Pattern
from pixrex.patterns.feature_map import FeatureMap
from pixrex.patterns.preparation import choose_feature_map, choose_normalizer
from pixrex.preprocessing.fitting import ImageSample
from pixrex.preprocessing.normalize import normalize
from pixrex.preprocessing.warping import warp
from pixrex.settings.evolve import EvolveSettings
from tests.io.samples import enlarged_digits

COUNT = 120
TWO = np.arange(COUNT) % 2
GLYPHS, DIGITS = enlarged_digits(COUNT, side=14, margin=3)


def chosen(images, targets, **values):
    settings = EvolveSettings.checked(values)
    shape, normalizer = choose_normalizer(ImageSample.of_stack(images, targets, 0), settings)
    rows = normalize(images, shape, normalizer)
    return normalizer, choose_feature_map(rows, targets, settings, normalizer)


def bars(tops, slants):
    rows, columns = np.indices((20, 20))
    tops, slants = (np.reshape(each, (-1, 1, 1)) for each in (tops, slants))
    ink = np.clip(2 - np.abs(columns - 9.5 - slants * (rows - tops - 6)), 0, 1)
    return ink * (rows >= tops) * (rows < tops + 12)


def test_glyphs_are_cropped_whatever_their_polarity():
    normalizer, _ = chosen(np.where(TWO[:, None, None], GLYPHS, 255 - GLYPHS), DIGITS)
    assert normalizer.box and normalizer.polarity == "ink"


def test_place_is_kept_where_it_tells_classes_apart():
    images = bars(1 + 6 * TWO, np.random.default_rng(0).uniform(-0.2, 0.2, COUNT))
    normalizer, _ = chosen(images, TWO)
    assert normalizer.box is None and normalizer.polarity == "ink"
    assert chosen(images, TWO, crop=True)[0].box


def test_polarity_is_kept_where_it_tells_classes_apart():
    images = np.where(TWO[:, None, None], GLYPHS, 255 - GLYPHS)
    assert chosen(images, TWO)[0].polarity == "keep"
    assert chosen(images, TWO, polarity="ink")[0].polarity == "ink"


def test_photographs_are_read_by_their_local_contrast():
    random = np.random.default_rng(0)
    light = gaussian_filter(random.normal(size=GLYPHS.shape), (0, 5, 5)) * 400
    strength = random.choice([-1, 1], COUNT) * random.uniform(0.1, 0.3, COUNT)
    photos = random.uniform(80, 170, (COUNT, 1, 1)) + light + strength[:, None, None] * GLYPHS
    _, feature_map = chosen(photos, DIGITS, polarity="either", crop=False)
    assert feature_map.planes == ("contrast",) and feature_map.negatives


def test_a_given_threshold_is_the_only_one():
    noise = np.random.default_rng(0).integers(0, 256, GLYPHS.shape)
    _, feature_map = chosen(noise, DIGITS, thresholds=[100])
    assert len(feature_map.binarizations(noise[0], *feature_map.planes)) == 1


def test_textures_are_counted_over_the_whole_image():
    noise = np.random.default_rng(0).normal(size=(COUNT, 16, 16))
    fields = np.stack([gaussian_filter(x, 0.7 + 0.3 * y) for x, y in zip(noise, TWO, strict=True)])
    textures = fields / fields.std(axis=(1, 2), keepdims=True)
    normalizer, feature_map = chosen(textures, TWO)
    assert feature_map.layout == "image" and not normalizer.finds_ink
    assert chosen(textures, TWO, regions="grid")[1].layout == "grid"


def test_deskewing_is_chosen_only_where_it_helps():
    slants = np.random.default_rng(0).uniform(-0.7, 0.7, COUNT)
    shears = np.zeros((COUNT, 2, 3))
    shears[:, 1, 1] = slants
    settings, by_slant = EvolveSettings(), bars(4, np.where(TWO, 0.3, -0.3) + slants / 10)
    assert not choose_feature_map(by_slant, TWO, settings).deskew
    assert choose_feature_map(warp(255 - GLYPHS, shears, 0), DIGITS, settings).deskew


@pytest.mark.parametrize("negatives", [False, True])
def test_a_pattern_counts_on_its_own_plane(negatives):
    feature_map = FeatureMap((20, 20), (60, 180), "image", 1, False, negatives=negatives)
    patterns = [Pattern.read(text) for text in ("10+1@rows/contrast", "10+1", "1{3}@columns")]
    features = feature_map.transform(patterns, GLYPHS[:3], 1)
    for image, row in zip(GLYPHS, features, strict=False):
        counts = [
            count_matches(regex, feature_map.binarizations(image, plane), scan=scan).mean()
            for regex, scan, plane in patterns
        ]
        np.testing.assert_allclose(row, counts, rtol=1e-5)
    assert (
        np.array_equal(feature_map.transform(patterns, 255 - GLYPHS[:3], 1), features) == negatives
    )
