import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from sklearn.neighbors import KNeighborsClassifier

from pixrex.data.schema import InputSchema
from pixrex.errors import DataError
from pixrex.io import pictures
from pixrex.io.inputs import rows_from
from pixrex.io.loading import load_inputs
from tests.io.samples import dataset_of, digits, glyph, split_of, write_glyphs, write_rows


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return dataset_of(write_glyphs(tmp_path_factory.mktemp("glyphs")))


def transparent(image, colour):
    coloured = Image.new("RGBA", image.size, colour)
    coloured.putalpha(ImageOps.invert(image))
    return coloured


def scanned(image):
    """Grey ink on shaded, grainy paper, with a speck."""
    shading = np.linspace(170, 230, image.width)
    grain = np.random.default_rng(0).normal(0, 3, image.size[::-1])
    values = np.where(np.asarray(image) > 0, shading, 50) + grain
    values[-5, -5] = 40
    return Image.fromarray(values.astype(np.uint8))


def photographed(image, shadow):
    """On grainy paper, under a shadow that is given as the share of light that it takes."""
    page = np.asarray(ImageOps.expand(image, 60, 255)) * 0.6 + 50
    grain = np.random.default_rng(0).normal(0, 3, page.shape)
    down, across = np.indices(page.shape)
    return Image.fromarray((page * (1 - shadow(down, across)) + grain).astype(np.uint8))


def moved(image):
    page = Image.new("L", (300, 200), 255)
    page.paste(image, (190, 20))
    return page


FORMS = {
    "inverted.png": ImageOps.invert,
    "colour.bmp": lambda image: ImageOps.colorize(image, "navy", "khaki"),
    "lossy.JPG": lambda image: image.convert("RGB"),
    "print.tif": lambda image: image.convert("CMYK"),
    "one-bit.tiff": lambda image: image.convert("1"),
    "palette.gif": lambda image: image.convert("P"),
    "black-on-nothing.png": lambda image: transparent(image, "black"),
    "white-on-nothing.png": lambda image: transparent(image, "white"),
    "16-bit.png": lambda image: Image.fromarray(np.asarray(image, np.uint16) * 200 + 3000),
    "12-bit.tif": lambda image: Image.fromarray(np.asarray(image, np.uint16) * 16),
    "float.tif": lambda image: Image.fromarray(np.asarray(image, np.float32) / 255),
    "scan.png": scanned,
    "shadow.png": lambda image: photographed(image, lambda y, x: np.clip((x + y) / 90 - 3, 0, 0.4)),
    "desk.png": lambda image: photographed(image, lambda y, x: 0.8 * (x < 5)),
    "moved.png": moved,
    "large.jpg": lambda image: image.resize((2700, 2100), Image.Resampling.NEAREST),
}


@pytest.mark.parametrize("name", FORMS)
def test_forms_of_one_glyph_read_alike(tmp_path, trained, name):
    FORMS[name](glyph("7")).save(tmp_path / name)
    read = load_inputs(str(tmp_path / name), trained.schema)
    clean = rows_from(glyph("7"), trained.schema)
    assert np.abs(read.values - clean.astype(float)).mean() < 0.2 * clean.mean()
    assert read.ids.tolist() == [name]


@pytest.mark.parametrize("name", ["turned.png", "turned.tif"])
def test_exif_rotation_is_applied(tmp_path, trained, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    glyph("L").rotate(90, expand=True).save(tmp_path / name, exif=exif)
    upright = rows_from(glyph("L"), trained.schema)
    np.testing.assert_array_equal(rows_from([tmp_path / name], trained.schema), upright)


def test_glyphs_are_cropped_and_centred_with_their_aspect(trained):
    image = Image.new("L", (200, 90), 255)
    ImageDraw.Draw(image).rectangle((10, 10, 129, 49), 0)
    expected = np.zeros((28, 28))
    expected[10:18, 2:26] = 255
    np.testing.assert_array_equal(rows_from(image, trained.schema).reshape(28, 28), expected)


def test_the_dot_of_an_i_is_kept_and_a_hairline_survives(trained):
    image = Image.new("L", (300, 300), 255)
    ImageDraw.Draw(image).line((150, 100, 150, 280), 0, 2)
    ImageDraw.Draw(image).ellipse((147, 30, 153, 36), 0)
    inked_rows = (rows_from(image, trained.schema).reshape(28, 28) > 100).any(axis=1)
    assert inked_rows[2] and not inked_rows[6] and inked_rows[10:26].all()


@pytest.mark.parametrize("name", ["L", "T", "7"])
def test_strokes_along_an_edge_are_no_shadow(trained, name):
    image = glyph(name, (200, 200), 120, pen=9)
    tight = image.crop(ImageOps.invert(image).getbbox())
    grain = np.random.default_rng(0).normal(0, 3, tight.size[::-1])
    grainy = Image.fromarray((np.asarray(tight) * 0.6 + 50 + grain).astype(np.uint8))
    clean = rows_from(image, trained.schema)
    assert np.abs(rows_from(grainy, trained.schema) - clean.astype(int)).mean() < clean.mean() / 4


def test_a_blank_image_is_all_paper(trained):
    assert not rows_from(Image.new("RGB", (9, 40), "white"), trained.schema).any()


def test_five_images_a_class_are_enough(tmp_path):
    write_glyphs(tmp_path)
    for stray in (".DS_Store", "L/._L0.png", "L/Thumbs.db", "README.txt"):
        (tmp_path / stray).write_bytes(b"\0")
    (tmp_path / ".ipynb_checkpoints").mkdir()
    split = split_of(tmp_path)
    assert (len(split.train), len(split.test), split.validation.sum()) == (10, 5, 0)
    neighbours = KNeighborsClassifier(1).fit(split.train.values, split.train.labels)
    assert neighbours.score(split.test.values, split.test.labels) == 1
    assert "4 stray files" in split.notes[0] and "28x28" in split.notes[1]


def test_a_stored_reading_gives_the_rows_that_were_scored(tmp_path):
    split = split_of(write_glyphs(tmp_path), shape="20x12")
    schema = InputSchema.model_validate_json(split.train.schema.model_dump_json())
    again = rows_from([tmp_path / name for name in split.test.ids], schema)
    np.testing.assert_array_equal(again.reshape(-1, 20, 12), split.test.images)


def test_train_and_test_folders_and_test_images_teach_nothing(tmp_path):
    write_glyphs(tmp_path / "train")
    (tmp_path / "test" / "L").mkdir(parents=True)
    Image.effect_noise((300, 20), 50).save(tmp_path / "test" / "L" / "noise.png")
    split = split_of(tmp_path)
    assert split.test.ids.tolist() == ["L/noise.png"]
    assert split.train.schema == dataset_of(tmp_path / "train").schema


@pytest.mark.parametrize(
    ("header", "row", "delimiter"),
    [
        (["file", "label"], lambda name, label: [f"scans/{label}/{name}", label], ","),
        (["sign", "scan"], lambda name, label: [label, f"scans\\{label}\\{name}"], ";"),
        ([], lambda name, label: [name, label], " "),
        (["id", "file", "kind"], lambda name, label: [name[:2], name, label], "\t"),
    ],
)
def test_a_table_of_file_names(tmp_path, trained, header, row, delimiter):
    write_glyphs(tmp_path / "scans")
    rows = [row(*name.split("/")[::-1]) for name in trained.ids]
    table = write_rows(tmp_path / "labels.csv", [header, *rows], delimiter)
    for read in (dataset_of(table), dataset_of(tmp_path), load_inputs(str(table), trained.schema)):
        np.testing.assert_array_equal(read.values, trained.values)
        np.testing.assert_array_equal(read.labels, trained.labels)


@pytest.mark.parametrize(
    "parts", ["Train_Set Test_Set", "trainingSet testSet", "seg-train seg-val"]
)
def test_train_and_test_folders_under_longer_names(tmp_path, parts):
    train, test = parts.split()
    write_glyphs(tmp_path / train, each=2)
    glyph("L").save(write_glyphs(tmp_path / test, each=1, seed=1) / "preview.png")
    split = split_of(tmp_path)
    assert (len(split.train), split.test.labels.tolist()) == (6, ["7", "L", "T"])


def test_a_class_may_be_called_train(tmp_path):
    write_glyphs(tmp_path, each=1)
    (tmp_path / "L").rename(tmp_path / "train")
    (tmp_path / "T").rename(tmp_path / "train station")
    assert dataset_of(tmp_path).labels.tolist() == ["7", "train station", "train"]


def test_a_test_folder_under_a_placeholder_is_not_scored(tmp_path):
    write_glyphs(tmp_path / "train")
    (tmp_path / "test" / "unknown").mkdir(parents=True)
    glyph("L").save(tmp_path / "test" / "unknown" / "1.png")
    split = split_of(tmp_path)
    assert set(split.test.labels) == {"7", "L", "T"} and "not used" in split.notes[0]


def test_a_listed_file_that_is_missing(tmp_path):
    table = write_rows(tmp_path / "labels.csv", [["gone.png", "a"], ["lost.png", "b"]])
    with pytest.raises(DataError, match=r"Line 1 .*gone\.png"):
        dataset_of(table)


def test_a_flat_folder_is_input_but_not_training_data(tmp_path, trained):
    for number in (10, 2):
        glyph("T").save(tmp_path / f"{number}.png")
    inputs = load_inputs(str(tmp_path), trained.schema)
    assert (inputs.ids.tolist(), len(inputs.labels)) == (["2.png", "10.png"], 0)
    with pytest.raises(DataError, match="one subfolder a class"):
        dataset_of(tmp_path)


def write_stack(folder, images, labels):
    for number, (image, label) in enumerate(zip(images, labels, strict=True)):
        (folder / str(label)).mkdir(exist_ok=True)
        Image.fromarray(image.astype(np.uint8)).save(folder / str(label) / f"{number}.png")


def in_written_order(dataset):
    return dataset.images[np.argsort([int(name[2:-4]) for name in dataset.ids])]


def test_small_aligned_images_keep_their_pixels(tmp_path):
    values, labels = digits()
    images = (values.reshape(-1, 8, 8) * 15.9).astype(np.uint8)
    write_stack(tmp_path, 255 - images, labels)
    np.testing.assert_array_equal(in_written_order(dataset_of(tmp_path)), images)


def test_pictures_are_neither_cropped_nor_inverted(tmp_path):
    images = np.random.default_rng(0).integers(0, 256, (8, 12, 16))
    write_stack(tmp_path, images, [0, 1] * 4)
    np.testing.assert_array_equal(in_written_order(dataset_of(tmp_path)), images)


@pytest.mark.parametrize(("background", "ink"), [(0, 16), (255, 0), (-1, 1)])
def test_files_take_the_range_and_polarity_of_a_pixel_table(tmp_path, background, ink):
    values, labels = digits(300)
    rows = background + values / 16 * (ink - background)
    np.savez(tmp_path / "digits.npz", X=rows, y=labels)
    schema = dataset_of(tmp_path / "digits.npz").schema
    small = [Image.fromarray((255 - row.reshape(8, 8) * 15.9).astype(np.uint8)) for row in values]
    np.testing.assert_allclose(rows_from(small, schema), rows, atol=abs(ink - background) / 100)
    large = [moved(image.resize((80, 80), Image.Resampling.BICUBIC)) for image in small[:50]]
    neighbours = KNeighborsClassifier(1).fit(rows, labels)
    assert neighbours.score(rows_from(large, schema), labels[:50]) >= 0.9


def test_damaged_and_oversized_images_are_named(tmp_path, trained, monkeypatch):
    whole = io.BytesIO()
    glyph("L").save(whole, "PNG")
    for content in (b"", whole.getvalue()[:80]):
        (tmp_path / "cut.png").write_bytes(content)
        with pytest.raises(DataError, match=r"cut\.png cannot be read"):
            load_inputs(str(tmp_path), trained.schema)
    monkeypatch.setattr(pictures, "MAX_FILE_PIXELS", 1000)
    with pytest.raises(DataError, match="limit of 1,000 pixels"):
        load_inputs(str(tmp_path), trained.schema)
    with pytest.raises(DataError, match="limit"):
        dataset_of(tmp_path, shape="500x500")


def test_bold_glyphs_without_margins_are_not_inverted(tmp_path):
    thin = np.asarray(ImageOps.invert(glyph("T")).crop(ImageOps.invert(glyph("T")).getbbox()))
    bold = np.full((40, 30), 255)
    bold[10:15, 10:], bold[25:30, 10:] = 0, 0
    write_stack(tmp_path, [255 - thin] * 9 + [255 - bold], ["T"] * 9 + ["E"])
    letter = dataset_of(tmp_path).images[0]
    assert letter[3, 14] == 255 and letter[9, 14] == 0


def test_flat_train_and_test_folders_are_not_two_classes(tmp_path):
    for part in ("train", "test"):
        (tmp_path / part).mkdir()
        glyph("L").save(tmp_path / part / "1.png")
    with pytest.raises(DataError, match="no labels"):
        dataset_of(tmp_path)
