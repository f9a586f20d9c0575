"""A model's figures on new reviews beside those of its training, and the verdict."""

from typing import Any

from reviewclust.cli.terminal.grid import show_table
from reviewclust.cli.terminal.messages import say, say_columns, say_notes, skipped_rows

COMPLAINTS = 10
_VERDICTS = {
    "holds": "The model still holds.",
    "worse": "The model does worse here than in training.",
    "fails": "The model does not hold here.",
    "unknown": "It is unclear whether the model still holds.",
}


def show_evaluation(record: dict[str, Any]) -> None:
    """`record` is what `--json` prints."""
    say_notes(record["notes"])
    say_columns(record["text_columns"], record["rating_columns"])
    read, skipped, declined = record["rows_read"], record["rows_skipped"], record["rows_declined"]
    scored = read - sum(skipped.values()) - declined
    say(f"Rows: {read:,} read, {scored:,} scored, {declined:,} declined, {skipped_rows(skipped)}")
    if declined:
        say("The model declines to rate a review in which it knows too few words.")
    if record["rows"]:
        _show_figures(record)
    if record["tasks"]:
        rows = [
            (
                name,
                f"{each['rows']:,}",
                _figure(each["mse"]),
                _figure(each["training"]["mse"]),
                _figure(each["bias"], "+.3f"),
                each["verdict"],
            )
            for name, each in record["tasks"].items()
        ]
        show_table("By task", ["task", "ratings", "MSE", "in training", "bias", "verdict"], rows, [0, 5])
    _show_complaints(record["complaints"])
    say("")
    say(f"{_VERDICTS[record['verdict']]} {record['reason']}", bold=True)
    if record["verdict"] in ("worse", "fails"):
        say("Train again, on reviews like these.")
    if unseen := record["unseen_words"]:
        listed = ", ".join(f"{word} ({count:,})" for word, count in unseen.items())
        say(f"Common words that it has never seen, and in how many reviews: {listed}")


def _show_figures(record: dict[str, Any]) -> None:
    lines = {
        "rows": ("ratings", ","),
        "mse": ("mean squared error", ".4g"),
        "mae": ("mean absolute error", ".3g"),
        "r2": ("R²", ".3f"),
        "bias": ("bias (predicted less true)", "+.3f"),
        "coverage": (f"within the {100 * record['interval']:g}% interval", ".1%"),
        "auc": ("AUC", ".3f"),
        "accuracy": ("accuracy", ".1%"),
    }
    rows = [
        (label, _figure(record[key], style), _figure(record["training"][key], style))
        for key, (label, style) in lines.items()
        if record[key] is not None
    ]
    show_table("Error", ["", "these reviews", "held out in training"], rows)


def _show_complaints(complaints: list[dict[str, Any]]) -> None:
    """All that changed, the largest change first; and of the rest, the costliest in training."""
    changed = [each for each in complaints if each["changed"]]
    changed.sort(key=lambda each: -abs(each["share"] - each["share_in_training"]))
    others = [each for each in complaints if not each["changed"]][: max(COMPLAINTS - len(changed), 0)]
    has_tasks = len({each["task"] for each in complaints}) > 1
    rows = [
        (
            each["complaint"] + f" ({each['task']})" * has_tasks,
            f"{each['reviews']:,}",
            f"{each['share']:.1%}",
            f"{each['share_in_training']:.1%}",
            ("up" if each["share"] > each["share_in_training"] else "down") * each["changed"],
        )
        for each in changed + others
    ]
    if rows:
        show_table(
            "Complaints", ["complaint", "reviews", "share", "in training", "beyond chance"], rows, [0, 4]
        )


def _figure(value: float | None, style: str = ".4g") -> str:
    return "-" if value is None else format(value, style)
