"""The report as one HTML page."""

import base64
import hashlib
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.report import contrasts, plots
from reviewclust.report.groups import Ladder, ladders
from reviewclust.report.methods import method_rows
from reviewclust.report.misses import colour
from reviewclust.report.search import describe_tasks, search_index
from reviewclust.report.templating import TEMPLATES, asset
from reviewclust.selection.options import OURS
from reviewclust.training.run import Run

MAX_BYTES = 5_000_000
_RESERVE = 50_000  # for the search index's keys and brackets, and for timings
_BUDGET_STEP = 100_000  # so coarse that the length of a timing all but never changes what is kept


def render_report(run: Run, summary: dict[str, Any]) -> str:
    """Every visible part has a bounded size, and the search index gets the bytes that are left."""
    model, script = run.model, asset("search.js")
    all_ladders = ladders(model)
    visible = TEMPLATES.get_template("page.html").render(
        _visible_parts(run, summary, all_ladders),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        tasks=describe_tasks(all_ladders),
    )
    budget = (MAX_BYTES - _RESERVE - len(visible.encode())) // _BUDGET_STEP * _BUDGET_STEP
    index = search_index(model, [], run.corpus.counts.n_folds, budget)
    return visible + TEMPLATES.get_template("index.html").render(index=index)


def _visible_parts(run: Run, summary: dict[str, Any], all_ladders: list[Ladder]) -> dict[str, Any]:
    model, results = run.model, run.comparison.results
    spellers = pa.array(summary["terms_that_spell_the_rating"], model.vocabulary.labels.type)
    eligible = contrasts.plain_words(model)
    eligible &= ~pc.is_in(model.vocabulary.labels, spellers).to_numpy(zero_copy_only=False)
    return {
        "summary": summary,
        "model": model,
        "ours": results[OURS],
        "mean": results["mean"],
        "headline": contrasts.headline_ends(model, eligible),
        "ladders": all_ladders,
        "clusters": contrasts.clusters(model, eligible) if len(model.tasks) > 1 else [],
        "task_errors": [
            [float(np.abs(results[name].predictions[task] - ratings).mean()) for name in (OURS, "mean")]
            for task, ratings in enumerate([task.ratings for task in run.comparison.held_out])
        ],
        "methods": method_rows(run, summary),
        "error_plot": plots.error_by_groups(run),
        "ridge_plot": plots.ridge_against_levels(run),
        "prediction_plot": plots.predicted_against_true(run),
        "misses": [colour(model, miss) for miss in run.worst],
        "has_excerpts": bool(run.worst or []),
    }
