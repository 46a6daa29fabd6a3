"""How an individual came about, in words."""

from pixrex.evolution.generation import Member
from pixrex.evolution.lineage import Edit
from pixrex.wording import counted
from pixrex_app.views.kinds import AnyRunView

_ORIGINS = {
    "random": "Drawn at random.",
    "copy": "Chosen as a parent, and passed on unchanged.",
    "elite": "Among the best of the last generation, so kept as it was.",
    "migrant": "Came over from the neighbouring island.",
    "injected": "Put in by you.",
}


def made_by(member: Member) -> str:
    """In one word."""
    if member.origin == "crossover":
        return "both" if member.edits else "crossed"
    return "mutated" if member.origin == "mutation" else member.origin


def steps(member: Member, view: AnyRunView) -> list[str]:
    """A sentence for each thing that was done to its parents."""
    if member.origin not in ("crossover", "mutation"):
        return [_ORIGINS.get(member.origin, member.origin.capitalize())]
    crossover = [f"Crossover: {_joined(member, view)}."] if member.origin == "crossover" else []
    mutation = [f"Mutation: {', '.join(map(_edited, member.edits))}"] if member.edits else []
    return crossover + mutation or ["Mutation"]


def _joined(member: Member, view: AnyRunView) -> str:
    genes = [view.genome(parent).genes for parent in member.parents]
    parts = [
        f"{taken} from the {('first', 'second')[parent]} parent"
        for parent, start, stop in member.segments
        if (taken := "".join(genes[parent][start:stop]))
    ]
    return ", then ".join(parts) or "it joins parts of two parents"


def _edited(edit: Edit) -> str:
    if edit.old and edit.new:
        link = "with" if edit.action == "replaced" else "to"
        return f"{edit.action} {edit.old} {link} {edit.new}"
    touched = edit.old or edit.new or (counted(len(edit.places), "gene") if edit.places else "")
    return f"{edit.action} {touched}".rstrip()
