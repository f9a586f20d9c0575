"""What a model found: synonym sets, themes, segments that differ, and its groups."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from reviewclust.cli.terminal.grid import coloured, points, show_table
from reviewclust.cli.terminal.messages import say
from reviewclust.cli.terminal.segments import show_segments
from reviewclust.model.findings import Findings, Synonyms
from reviewclust.model.lexicon import leading_terms, ranked_groups
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.model.synonyms import wordings
from reviewclust.wording import counted

SETS_EACH_WAY, THEMES_EACH_WAY, DIFFERENCES = 6, 5, 5
# With several tasks, each gets this many lines of each kind.
BRIEF = 3


def show_findings(
    model: RatingModel, findings: Findings, places: Sequence[int], summary: dict[str, Any], n_terms: int
) -> None:
    """`summary` is that of the model's training, or empty."""
    tasks = [model.tasks[place] for place in places]
    if tasks[0].n_reviews is None:
        say("This model is from a release without synonym sets and themes. Train it again to get them.")
        return
    brief = len(tasks) > 1
    for place, task in zip(places, tasks, strict=True):
        _show_synonyms(model, task, findings.synonyms[place], BRIEF if brief else SETS_EACH_WAY, n_terms)
        _show_themes(model, findings, place, BRIEF if brief else THEMES_EACH_WAY)
    if any(each.steady for place in places for each in findings.synonyms[place].sets) or findings.themes:
        say("")
        say("Effect: the rating points that one use of a term adds to a typical review.")
    if findings.themes:
        say("Cost and gain: rating points, averaged over all reviews. Impact is their sum.")
    names = [task.name for task in tasks]
    for breakdown in summary.get("by", ()):
        if breakdown["task"] in names:
            show_segments(model, breakdown, BRIEF if brief else DIFFERENCES)


def _whose(model: RatingModel, task: Task) -> str:
    parts = [task.name] if len(model.tasks) > 1 else []
    if task.n_reviews is not None:
        parts.append(counted(task.n_reviews, "review"))
    return f" ({', '.join(parts)})" if parts else ""


def _show_synonyms(model: RatingModel, task: Task, synonyms: Synonyms, each_way: int, n_terms: int) -> None:
    steady = [each for each in synonyms.sets if each.steady and each.reviews]
    if not steady:
        say("")
        say(f"There are too few reviews to find any steady synonym set{_whose(model, task)}.", bold=True)
        return
    lowering = [each for each in steady if each.effect < 0][:each_way]
    raising = [each for each in steady if each.effect > 0][:each_way]
    rows = [
        (
            points(each.effect, model.scale),
            f"{each.reviews:,}",
            coloured(" · ".join(wordings(model, task, synonyms, each)[:n_terms]), each.effect),
        )
        for each in sorted([*lowering, *raising], key=lambda each: each.effect)
    ]
    show_table(
        f"Synonym sets that move the rating{_whose(model, task)}", ["effect", "reviews", "terms"], rows, [2]
    )


def _show_themes(model: RatingModel, findings: Findings, place: int, each_way: int) -> None:
    averaged = partial(points, scale=model.scale, averaged=True)
    task, synonyms = model.tasks[place], findings.synonyms[place]
    themes = [(theme.name, theme.impacts[place]) for theme in findings.themes]
    costly = sorted((each for each in themes if each[1].cost < 0), key=lambda each: each[1].cost)
    rewarding = sorted((each for each in themes if each[1].gain > 0), key=lambda each: -each[1].gain)
    for title, measure, sign, chosen in (("cost", "cost", -1, costly), ("earn", "gain", 1, rewarding)):
        rows = [
            (
                name,
                f"{found.share:.0%}",
                averaged(found.cost if sign < 0 else found.gain),
                averaged(found.impact),
                coloured(_names(synonyms, found.lowering_sets if sign < 0 else found.raising_sets), sign),
            )
            for name, found in chosen[:each_way]
        ]
        if rows:
            columns = ["theme", "reviews", measure, "impact", "driven by"]
            show_table(f"Themes that {title} most{_whose(model, task)}", columns, rows, [0, 4])


def _names(synonyms: Synonyms, sets: list[int]) -> str:
    return " · ".join([synonyms.sets[place].name for place in sets if synonyms.sets[place].steady][:BRIEF])


def show_groups(model: RatingModel, task: Task, n_terms: int) -> None:
    rows = [
        (
            str(group.number or "neutral"),
            points(group.effect, model.scale),
            f"{len(group.members):,}",
            coloured(" · ".join(leading_terms(model, task, group, n_terms)), group.weight),
        )
        for group in ranked_groups(model, task)
    ]
    title = f"Word groups{_whose(model, task)}" + (
        f", cluster {task.cluster}" if len(model.tasks) > 1 else ""
    )
    show_table(title, ["group", "effect", "terms", "leading terms"], rows, [3])
