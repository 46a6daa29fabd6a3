"""What a selection run found: its features, and the front of accuracy against size."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from pixrex.arrays import Json

SHOWN_FEATURES = 64
SHOWN_SIZES = 16


def selection_found(result: Json, table: Table) -> RenderableType:
    """The selected features, and the front in an empty table."""
    weights = [result["weights"][index] for index in result["selected_indices"]]
    names = result["selected"]
    if any(weight != 1 for weight in weights):
        ranked = sorted(zip(weights, names, strict=True), key=lambda pair: -pair[0])
        names = [f"{name} ({weight:.2g})" for weight, name in ranked]
    more = f", and {len(names) - SHOWN_FEATURES:,} more" if len(names) > SHOWN_FEATURES else ""
    listed = Text.assemble("Selected: ", (", ".join(names[:SHOWN_FEATURES]), "cyan"), more)
    scaled = any(scale != 1 for scale in result["scales"])
    judge = "that of k-NN, " if "patterns" in result else ""
    note = (
        f"Training accuracy is {judge}leave-one-out, on {result['scored_rows']:,} rows"
        f"{', with columns scaled by their range' * scaled}."
    )
    if restored := result["restored"]:
        note += (
            f" The search chose {len(names) - restored:,}; with so few rows a class, {restored:,} "
            "more that differ between the classes are kept as well."
        )
    hint = Text("For the model of another size: pixrex select RUN --size N", "dim")
    return Group(listed, "", _front(result, table), Text(note, "dim"), hint)


def _front(result: Json, table: Table) -> Table:
    front, size = result["front"], len(result["selected"])
    keys = {"train_score": "training", "validation_accuracy": "validation"}
    keys = {key: name for key, name in keys.items() if result[key] is not None}
    for heading in "size", *keys.values():
        table.add_column(heading, justify="right")
    stride = -(-len(front) // SHOWN_SIZES)
    for place, point in enumerate(front):
        chosen = point["size"] == size
        if chosen or place % stride == 0 or point is front[-1]:
            cells = [f"{point[key]:.2%}" for key in keys]
            table.add_row(f"{'> ' * chosen}{point['size']:,}", *cells, style="bold" * chosen)
    return table
