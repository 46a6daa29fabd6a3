"""Patterns, genomes and figures in words."""

from rich.text import Text

from pixrex.models.card.table import SHORT_SCANS
from pixrex_app.views.kinds.base import GenomeView
from pixrex_app.views.matches import Sought


def pattern_title(pattern: Sought, place: str) -> Text:
    return Text.assemble((pattern.regex, "bold cyan"), f" {place}")


def short_scan(reading: str) -> str:
    """A scan in a few letters, with a star if it reads the local contrast."""
    scan, _, plane = reading.partition("/")
    return SHORT_SCANS.get(scan, scan) + "*" * bool(plane)


def genome_text(genome: GenomeView) -> Text:
    scan = f" {short_scan(genome.scan)}" if genome.scan else ""
    return Text.assemble((genome.text, "cyan"), (scan, "dim"))


def fitness_text(fitness: float | None) -> str:
    if fitness is None:
        return "invalid"
    return f"{fitness:.4f}" if abs(fitness) < 1 else f"{fitness:.3f}"


def matches_text(count: int) -> str:
    return f"{count:,} match{'' if count == 1 else 'es'}"
