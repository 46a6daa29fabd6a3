import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import pairwise_distances_argmin

from pixrex.data.colour import without_channels
from pixrex.io.pictures import read_pixels
from pixrex.preprocessing.contrast import local_contrast
from pixrex.preprocessing.copies import fingerprints, near_copies
from pixrex.preprocessing.fitting import ImageSample
from pixrex.preprocessing.normalize import normalize, normalize_each
from pixrex.preprocessing.pixels import look_like_pixels
from tests.io.samples import digits, enlarged_digits

PAGES, LABELS = enlarged_digits(100, side=40, margin=12)


@pytest.fixture(scope="module")
def cropping():
    return ImageSample.of_stack(PAGES, LABELS, 0).normalizer(True, "ink")


def with_lines(page, *places, tone=0):
    page = page.copy()
    for place in places:
        page[place] = tone
    return page


def photographed(page):
    light = np.linspace(0.6, 0.9, page.shape[1]) - 0.15 * np.linspace(0, 1, len(page))[:, None] ** 2
    grain = np.random.default_rng(0).normal(0, 2, page.shape)
    return (light * (100 + 0.6 * page) + grain).astype(np.uint8)


S = np.s_
FORMS = {
    "edge": lambda page: with_lines(page, S[:, :2]),
    "underline": lambda page: with_lines(page, S[57:59]),
    "line through": lambda page: with_lines(page, S[44:45], tone=90),
    "cell": lambda page: with_lines(page, S[:2], S[-2:], S[:, :2], S[:, -2:]),
    "box in a margin": lambda page: np.pad(np.pad(page, 2), 6, constant_values=255),
    "bright strip": lambda page: with_lines(120 + page // 6, S[58:], tone=255),
    "broad bezel": lambda page: np.pad(120 + page // 6, 14, constant_values=20),
    "ruled, in uneven light": lambda page: photographed(with_lines(page, S[56:58], tone=100)),
    "negative of a corner": lambda page: 255 - with_lines(page, S[:, :2], S[-2:]),
}


@pytest.mark.parametrize("form", FORMS)
def test_ruling_is_not_the_glyph(cropping, form):
    clean = normalize(PAGES, *cropping).reshape(len(PAGES), -1)
    read = normalize_each(map(FORMS[form], PAGES[:20]), *cropping).reshape(20, -1)
    nearest = pairwise_distances_argmin(read.astype(float), clean.astype(float))
    assert np.mean(nearest == np.arange(20)) >= 0.9


def test_blanks_become_flat_and_faint_glyphs_do_not(cropping):
    white = np.full_like(PAGES[0], 255)
    blanks = [white, photographed(white), FORMS["underline"](white), FORMS["cell"](white)]
    assert not normalize_each(blanks, *cropping).any()
    faint = normalize(200 + PAGES[:10] // 20, *cropping).astype(int)
    assert np.abs(faint - normalize(PAGES[:10], *cropping)).mean() < 10


@pytest.mark.parametrize("side", [8, 24])
def test_glyphs_that_fit_keep_their_pixels_as_negatives_and_with_margins(side):
    images = digits(100)[0].reshape(-1, 8, 8)
    if side > 8:
        images = 255 * (enlarged_digits(100, side, margin=0)[0] < 128).astype(np.uint8)
    fitted = ImageSample.of_stack(images, LABELS, 0).normalizer(True, "ink")
    for given in images, images.max() - images, np.pad(images, ((0, 0), (3, 3), (5, 5))):
        assert (normalize(given, *fitted) == images).all(axis=(1, 2)).mean() >= 0.9


def test_an_answer_does_not_depend_on_the_other_images(cropping):
    mixed = np.stack([PAGES[0], 255 - PAGES[1], FORMS["cell"](PAGES[2]), photographed(PAGES[3])])
    alone = [normalize(image[None], *cropping)[0] for image in mixed]
    np.testing.assert_array_equal(normalize(mixed, *cropping), alone)


def test_pictures_are_left_alone_but_for_scale_and_margin():
    pictures = np.random.default_rng(0).integers(0, 256, (20, 12, 16)).astype(np.uint8)
    fitted = ImageSample.of_stack(pictures, np.arange(20) % 2, 0).normalizer(False, "keep")
    for given in pictures, pictures / 255, np.pad(pictures, ((0, 0), (2, 5), (4, 1))):
        np.testing.assert_array_equal(normalize(given, *fitted), pictures)
    assert normalize(PAGES[:1], *fitted)[0, [0, -1]].min() == 255


def test_local_contrast_ignores_the_light_and_mirrors_a_negative():
    contrast = local_contrast(PAGES[:5], 0, 255)
    np.testing.assert_array_equal(local_contrast(255 - PAGES[:5], 0, 255), -contrast)
    dim = local_contrast(np.stack([photographed(page) for page in PAGES[:5]]), 0, 255)
    assert np.corrcoef(dim.ravel(), contrast.ravel())[0, 1] > 0.9


def test_copies_are_found_and_other_glyphs_of_the_class_are_not():
    turned = [np.asarray(Image.fromarray(page).rotate(5, 2, fillcolor=255)) for page in PAGES[:30]]
    images = np.concatenate([PAGES, turned, PAGES[30:40] // 2 + 60])
    groups = near_copies(fingerprints(images), np.append(LABELS, LABELS[:40]))
    np.testing.assert_array_equal(groups, np.append(np.arange(100), np.arange(40)))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA"])
def test_colour_arrays_become_the_grey_of_their_files(mode):
    pixels = np.random.default_rng(0).integers(0, 256, (9, 9, len(mode))).astype(np.uint8)
    grey = without_channels(pixels[None])[0]
    np.testing.assert_allclose(grey, read_pixels(Image.fromarray(pixels)), atol=0.5)


def test_red_on_equally_bright_green_is_seen():
    ink = PAGES[0] < 128
    image = Image.fromarray(np.where(ink[..., None], (255, 0, 0), (0, 130, 0)).astype(np.uint8))
    assert np.ptp(image.convert("L")) == 0
    for grey in read_pixels(image), without_channels(np.asarray(image)[None])[0]:
        assert abs(np.corrcoef(grey.ravel(), ink.ravel())[0, 1]) > 0.99
        assert np.ptp(grey) > 100


def test_columns_are_pixels_unless_there_is_evidence_against_it():
    random, pixels = np.random.default_rng(0), digits(200)[0]
    pen_strokes = random.normal(size=(200, 8, 2)).cumsum(axis=1).reshape(200, 16)
    components = random.normal(size=(200, 64)) * np.geomspace(10, 1, 64)
    assert look_like_pixels(pixels, (8, 8)) and look_like_pixels(random.random((200, 16)), (4, 4))
    assert not look_like_pixels(pen_strokes, (4, 4)) and not look_like_pixels(components, (8, 8))
