"""What training read, and how good its model is."""

from typing import Any

from reviewclust.cli.terminal.grid import show_table
from reviewclust.cli.terminal.messages import say, say_columns, say_notes, skipped_rows
from reviewclust.training.sources import Source
from reviewclust.wording import counted

# By key of a row of the comparison: its heading and its format.
_COMPARISON = {
    "method": ("method", ""),
    "mse": ("MSE", ".4g"),
    "mse_std": ("±", ".2g"),
    "mae": ("MAE", ".3g"),
    "r2": ("R²", ".3f"),
    "auc": ("AUC", ".3f"),
    "accuracy": ("accuracy", ".1%"),
    "distinct_weights": ("weights", ","),
    "terms": ("terms", ","),
    "seconds": ("secs", ".1f"),
}


def show_source(source: Source) -> None:
    used = source.rows_read - sum(source.rows_skipped.values())
    say_notes(source.notes)
    say_columns(source.text_columns, source.rating_columns)
    if source.scale and used:
        say(f"Scale: {source.scale[0]:g} to {source.scale[1]:g}")
    say(f"Rows: {source.rows_read:,} read, {used:,} used, {skipped_rows(source.rows_skipped)}")


def show_corpus(summary: dict[str, Any], n_offered: int) -> None:
    """`n_offered` counts the texts in the files of unrated ones."""
    if count := summary["repeated_texts"]:
        say(
            f"{counted(count, 'row copies', 'rows copy')} another review; copies count once and share a fold."
        )
    n_seen_outside = summary["rows_seen_by_prior"] if summary["prior_used"] == "everywhere" else 0
    if count := summary["rows_outside_cross_validation"] - n_seen_outside:
        say(f"Only the final model learns from {count:,} of them, since --fold-by puts them in other folds.")
    if used := summary["unrated_texts_used"]:
        say(
            f"Used {counted(used, 'unrated text')}"
            + (f" of {n_offered:,}" if n_offered > used else "")
            + (
                " to learn which words are alike."
                if summary["unrated_texts_shaped_weights"]
                else " for synonym sets and themes at most. The weights owe nothing to unrated texts."
            )
        )
    elif n_offered:
        say("No unrated text was used: each copies a rated review.")
    if (count := summary["prior_terms_in_reviews"]) is not None:
        say(
            f"The reviews hold {counted(count, 'term')} of --prior"
            + ("." if count else ", so it was of no use.")
        )
    if note := summary["prior_note"]:
        say(note)
    if summary["barely_beats_mean"]:
        say(
            "The model barely beats the mean, if at all: these words say little about this rating. "
            "Do not trust what it found.",
            bold=True,
        )


def show_comparison(summary: dict[str, Any]) -> None:
    keys = [key for key in _COMPARISON if key in summary["comparison"][0]]
    show_table(
        f"Error on one held-out part, of {summary['ratings_scored']:,} ratings"
        if summary["one_held_out_part"]
        else f"Error on held-out reviews, {summary['settings']['folds']} folds",
        [_COMPARISON[key][0] for key in keys],
        [[format(row[key], _COMPARISON[key][1]) for key in keys] for row in summary["comparison"]],
    )
    if spellers := summary["terms_that_spell_the_rating"]:
        say(f"Some terms merely spell the rating: {', '.join(spellers[:6])}. Ban them with --exclude.")
