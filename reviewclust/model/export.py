"""Write the lexicon for use elsewhere."""

from pathlib import Path

import pyarrow.compute as pc

from reviewclust.errors import InputError
from reviewclust.model.lexicon import groups_table, ranked_groups
from reviewclust.model.rating_model import NEUTRAL_GROUP, RatingModel, Task
from reviewclust.tables import replacing, write_workbook


def export_lexicon(model: RatingModel, task: Task, path: Path) -> int:
    """Write the terms that have a weight, and count them."""
    table = groups_table(model, [task])
    table = table.filter(pc.not_equal(table["group"], NEUTRAL_GROUP))
    if path.suffix.lower() in (".tsv", ".txt"):
        # No header and no quoting. A term that starts with a quotation mark would swallow the lines after
        # it in a spreadsheet, so the mark is written in its curly form, which tokenises the same.
        terms = pc.replace_substring(table["term"], '"', "”").to_pylist()
        with replacing(path) as stream:
            stream.write(
                "".join(
                    f"{term}\t{weight!r}\n"
                    for term, weight in zip(terms, table["weight"].to_pylist(), strict=True)
                ).encode()
            )
    elif path.suffix.lower() == ".xlsx":
        groups = [group for group in ranked_groups(model, task) if group.number != NEUTRAL_GROUP]
        sheets = {
            f"Group {group.number} ({group.effect:+.2g})": table.filter(
                pc.equal(table["group"], group.number)
            ).to_pydict()
            for group in groups
        }
        write_workbook(path, sheets or {"No groups": table.to_pydict()})
    else:
        raise InputError(f"Cannot tell the format of {path}. End the name with .xlsx, .tsv or .txt.")
    return len(table)
