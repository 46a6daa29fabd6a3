import csv
from xml.etree import ElementTree

from pixrex.runs.store.folder import RunFolder
from tests.cli.calling import output, refusal


def test_each_figure_is_an_svg_that_stands_alone(control_run, tiny_runs, tmp_path):
    for run, own in (control_run.path, "pattern-1"), (tiny_runs["select"], "front"):
        assert output("report", run, "--svg", tmp_path / own) == ""
        figures = {path.stem: path for path in (tmp_path / own).iterdir()}
        assert {"fitness", "diversity", "confusion", own} <= figures.keys()
        assert all(ElementTree.parse(path).getroot().get("viewBox") for path in figures.values())
        assert not any("href" in path.read_text() for path in figures.values())

        cells = ElementTree.parse(figures["confusion"]).iterfind(".//{*}g/{*}g/{*}text")
        rows = [cell.text for cell in cells][4:]  # after the heading, a label and three counts each
        counts = [text for at, text in enumerate(rows) if at % 4 and text != "·"]
        assert sum(map(int, counts)) == RunFolder.open(run).result().n_test


def test_the_curves_are_written_as_csv_and_over_no_other_table(tiny_runs, tmp_path):
    run, path = tiny_runs["evolve"], tmp_path / "curves.csv"
    for _ in range(2):
        output("report", run, "--csv", path)
    rows = list(csv.DictReader(path.read_text().splitlines()))
    records = RunFolder.open(run).history.records()
    assert [float(row["best"]) for row in rows] == [record.best for record in records]
    path.write_text("label,x\n")
    assert "does not hold curves" in refusal("report", run, "--csv", path)
