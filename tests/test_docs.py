"""The manual's examples run, page by page, and its links lead somewhere."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from pixrex.settings.kinds import KINDS, with_preset
from pixrex_app.cli import pixrex

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"^(?:\$ )?pixrex ([a-z]+)((?: [^\s|#]+)*)", re.M)  # two spaces end it
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")


def commands(script):
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] == ["pixrex"] and words[1:2] not in ([], ["explore"]):
            yield words[1:]


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def has_examples(page):
    return any(
        language == "python" or (language == "sh" and any(commands(code)))
        for language, _, code in blocks(page)
    )


@pytest.mark.parametrize("page", [*filter(has_examples, PAGES)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, file_name, code in blocks(page):
        if file_name:
            Path(file_name).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(code, names)
        elif language == "sh":
            for arguments in commands(code):
                result = CliRunner().invoke(pixrex, arguments, catch_exceptions=False)
                assert result.exit_code == 0, f"pixrex {shlex.join(arguments)}\n{result.output}"


def test_the_pages_that_teach_have_examples_that_run():
    running = {page.stem for page in filter(has_examples, PAGES)}
    assert running >= {"tour", "commands", "python", "selection", "studies", "sweeps"}


def test_every_command_that_is_shown_exists_with_its_flags():
    """This covers those that cannot be run, as they need a terminal or the reader's own files."""
    shown = [
        (page.name, name, re.findall(r"(?<!\S)--[a-z-]+", rest))
        for page in PAGES
        for code in [
            *(code for *_, code in blocks(page)),
            *re.findall("`(.*?)`", page.read_text(encoding="utf-8")),
        ]
        for name, rest in COMMAND.findall(code)
    ]
    assert len(shown) > 50
    for page, name, flags in shown:
        command = pixrex.get_command(None, name)
        assert command, f"{page}: pixrex {name}"
        known = {flag for each in command.params for flag in each.opts + each.secondary_opts}
        assert set(flags) <= known | {"--help"}, f"{page}: pixrex {name}"


def test_the_settings_files_that_are_shown_are_valid():
    files = [
        tomllib.loads(code)
        for page in PAGES
        for language, file_name, code in blocks(page)
        if language == "toml" and not file_name
    ]
    assert files
    for values in files:
        with_preset(KINDS[values.get("kind", "evolve")], values)


def test_links_lead_somewhere():
    links = [(page, *link) for page in PAGES for link in LINK.findall(prose(page))]
    assert len(links) > 20
    for page, path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), f"{page.name}: {path}"
        assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"


def prose(page):
    return re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
