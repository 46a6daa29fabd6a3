import base64
import io
import json
import resource
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import confusion_matrix

from pixrex.runs.process.launching import create_run
from pixrex.runs.process.runner import start_run
from pixrex.runs.store.folder import RunFolder
from tests.cli.calling import output, refusal
from tests.cli.test_running import KEYS
from tests.runs.breaks import broken_off, in_fork
from tests.runs.samples import LABELS, TINY, contents, strokes, tiny, write_table


class Page(HTMLParser):
    def __init__(self, run, tmp_path):
        super().__init__()
        self.tags, self.texts, self.images = [], [], []
        assert output("report", run, "--html", tmp_path / "page.html") == ""
        self.source = (tmp_path / "page.html").read_text(encoding="utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        assert tag not in ("script", "link")
        if source := dict(attributes).get("src"):
            content = base64.b64decode(source.removeprefix("data:image/png;base64,"))
            self.images.append(Image.open(io.BytesIO(content)))

    def handle_data(self, data):
        self.texts.append(data.strip())


@pytest.mark.parametrize("kind", TINY)
def test_a_finished_run(kind, tiny_runs, tmp_path):
    folder = RunFolder.open(tiny_runs[kind])
    expected = confusion_matrix(folder.split().test.labels, folder.predictions())
    labels = sorted(LABELS)

    report = json.loads(output("report", folder.path, "--json"))
    assert folder.result().as_json().items() <= report.items()
    assert len(report["history"]) == 5
    counts = np.zeros((3, 3))
    for cell in report["confusion"]:
        counts[labels.index(cell["label"]), labels.index(cell["prediction"])] = cell["count"]
    assert np.array_equal(counts, expected)

    text = output("report", folder.path)
    lines = [line.split() for line in text.splitlines()]
    for label, row in zip(labels, expected, strict=True):
        assert [label, *(str(count or ".") for count in row)] in lines
    assert {"evolve": "Patterns on training images", "select": "Weights on the pixel"}[kind] in text
    assert "Fitness" in output("report", folder.path, charset="ascii")

    page = Page(folder.path, tmp_path)
    assert set(LABELS) <= set(page.texts)
    assert "polyline" in page.tags
    assert "://" not in page.source
    assert {image.size for image in page.images} == {(6, 6)}
    names = report.get("selected") or [pattern["regex"] for pattern in report["patterns"]]
    assert set(names) <= set(page.texts)


@pytest.mark.parametrize("kind", [*TINY, "pruning"])
def test_an_unfinished_run(kind, strokes_csv, tiny_runs, tmp_path):
    settings = tiny(kind, strokes_csv) if kind in TINY else tiny("select", tiny_runs["evolve"])
    unbegun = create_run(settings, tmp_path / "unbegun")
    one, half = (broken_off(settings, tmp_path / str(number), number) for number in (0, 4))
    for folder in unbegun, one, half:
        report = json.loads(output("report", folder.path, "--json"))
        assert KEYS[settings.kind] <= report.keys()
        assert (report["test_accuracy"], report["confusion"]) == (None, [])
        assert folder.command("resume") in output("report", folder.path)
        assert Page(folder.path, tmp_path).images or folder is not half
    assert report.get("patterns") or report["selected"]


def test_many_classes_give_the_commonest_mistakes(tmp_path):
    labels = [f"class {row % 150}" for row in range(600)]
    data = write_table(tmp_path / "many.csv", strokes(600)[0], labels)
    start_run(tiny("evolve", data, classifier="linear", baselines=False), tmp_path / "run")
    text = output("report", tmp_path / "run")
    assert "Commonest confusions" in text
    assert "Weakest classes\n" in text
    assert len(text.splitlines()) < 200
    assert (150, 150) in {image.size for image in Page(tmp_path / "run", tmp_path).images}


def test_a_table_that_is_no_image(tmp_path):
    images, targets = strokes(60)
    start_run(
        tiny("select", write_table(tmp_path / "t.csv", images[:, 0], targets)), tmp_path / "r"
    )
    assert "pixel grid" not in output("report", tmp_path / "r")
    assert not Page(tmp_path / "r", tmp_path).images


def test_a_long_history_makes_a_page_no_larger(tiny_runs, tmp_path):
    folder = RunFolder(shutil.copytree(tiny_runs["select"], tmp_path / "run"))
    record = folder.history.latest()._asdict()
    lines = (json.dumps(record | {"generation": number}) + "\n" for number in range(10_000))
    (folder.path / "history.jsonl").write_text("".join(lines))
    assert len(Page(folder.path, tmp_path).source) < 60_000


def test_a_page_replaces_only_a_page(tiny_runs, tmp_path):
    (tmp_path / "data.csv").write_text("mine")
    run = tiny_runs["select"]
    assert "not a web page" in refusal("report", run, "--html", tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text() == "mine"
    assert "cannot be written" in refusal("report", run, "--html", tmp_path / "no" / "page.html")


def test_a_page_that_cannot_be_written_leaves_the_old_one(tiny_runs, tmp_path):
    def write_to_a_full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        assert "cannot be written" in refusal("report", tiny_runs["select"], "--html", page)

    (page := tmp_path / "page.html").write_text("the old page")
    assert in_fork(write_to_a_full_disk) == 0
    assert contents(tmp_path) == {page: b"the old page"}


def test_a_new_page_keeps_the_links_and_the_privacy_of_the_old(tiny_runs, tmp_path):
    (page := tmp_path / "page.html").touch(0o600)
    (link := tmp_path / "link.html").symlink_to(page)
    output("report", tiny_runs["select"], "--html", link)
    assert link.is_symlink() and "</html>" in page.read_text(encoding="utf-8")
    assert page.stat().st_mode & 0o777 == 0o600
