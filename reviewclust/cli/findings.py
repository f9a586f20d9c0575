"""Print what a model found: complaints, themes, segments that differ, synonym sets, and its groups."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from reviewclust.cli.terminal import coloured, points, say, show_table
from reviewclust.model.findings import Findings, Synonyms
from reviewclust.model.lexicon import ranked_groups
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.model.topic_tables import complaints_of, costliest_first
from reviewclust.model.wording import NEGATED, Wording, Wordings
from reviewclust.text.stream import NEGATION_PREFIX
from reviewclust.wording import counted

COMPLAINTS, THEMES, DIFFERENCES, SETS_EACH_WAY = 10, 8, 5, 5
# With several tasks, each gets this many lines of each kind.
BRIEF = 3
_COST_KEY = (
    "Cost: how far a complaint lowers the average rating of all reviews. Gain: how far praise raises it."
)


def show_findings(
    model: RatingModel, findings: Findings, places: Sequence[int], summary: dict[str, Any], n_terms: int
) -> None:
    """`summary` is that of the model's training, or empty."""
    tasks = [model.tasks[place] for place in places]
    if tasks[0].n_reviews is None:
        say("This model is from a release without synonym sets and themes. Train it again to get them.")
        return
    brief = len(tasks) > 1
    for place in places:
        _show_complaints(model, findings, place, BRIEF if brief else COMPLAINTS)
        _show_themes(model, findings, place, BRIEF if brief else THEMES)
    if findings.complaints or findings.themes:
        say("")
        say(_COST_KEY)
    names = [task.name for task in tasks]
    for breakdown in summary.get("by", ()):
        if breakdown["task"] in names:
            show_segments(model, breakdown, BRIEF if brief else DIFFERENCES)
    for place, task in zip(places, tasks, strict=True):
        _show_synonyms(model, task, findings.synonyms[place], BRIEF if brief else SETS_EACH_WAY, n_terms)
    if any(each.steady for place in places for each in findings.synonyms[place].sets):
        say("")
        say("Effect: the rating points that one use of a term adds to a typical review.")


def _averaged(model: RatingModel, value: float) -> str:
    return points(value, model.scale, averaged=True)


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
    wordings = Wordings(model, task, synonyms)
    rows = [
        (
            points(each.effect, model.scale),
            f"{each.reviews:,}",
            coloured(" · ".join(map(_with_count, wordings.of_set(each, n_terms))), each.effect),
        )
        for each in sorted([*lowering, *raising], key=lambda each: each.effect)
    ]
    columns = ["effect", "reviews, whole set", "leading terms (reviews)"]
    show_table(f"Synonym sets that move the rating{_whose(model, task)}", columns, rows, [2])


def _with_count(wording: Wording) -> str:
    return str(wording) if wording.reviews is None else f"{wording} ({wording.reviews:,})"


def _show_complaints(model: RatingModel, findings: Findings, place: int, most: int) -> None:
    task, listed = model.tasks[place], complaints_of(findings, place)
    if not listed:
        say("")
        if any(theme.impacts[place].complaints is None for theme in findings.themes):
            say("This model is from a release without complaints. Train it again to get them.", bold=True)
        else:
            say(f"No complaint is made often enough to say what it costs{_whose(model, task)}.", bold=True)
        return
    rows = [
        (
            coloured(complaint.name, found.cost),
            f"{found.reviews:,}",
            points(found.rating or 0, model.scale).removeprefix("+"),
            _averaged(model, found.cost),
            f"{_averaged(model, found.cost_low or 0)} to {_averaged(model, found.cost_high or 0)}",
        )
        for complaint, found in listed[:most]
    ]
    title = f"What to fix: the costliest of {counted(len(listed), 'complaint')}{_whose(model, task)}"
    show_table(title, ["complaint", "reviews", "their rating", "cost", "95% interval"], rows)


def _show_themes(model: RatingModel, findings: Findings, place: int, most: int) -> None:
    themes = costliest_first(findings.themes, place)
    largest = sorted(themes, key=lambda each: -abs(each[1].cost) - abs(each[1].gain))[:most]
    rows = [
        (
            theme.name,
            "-" if found.complaints is None else f"{found.complaints:,}",
            _averaged(model, found.cost),
            "-" if found.praises is None else f"{found.praises:,}",
            _averaged(model, found.gain),
            coloured(" · ".join(found.lowered_by[:BRIEF]), -1),
        )
        for theme, found in sorted(largest, key=lambda each: each[1].cost)
        if found.reviews
    ]
    if rows:
        columns = ["theme", "complaints", "cost", "praises", "gain", "lowered by"]
        show_table(f"Themes that matter most{_whose(model, model.tasks[place])}", columns, rows, [0, 5])


def show_groups(model: RatingModel, task: Task, synonyms: Synonyms, n_terms: int) -> None:
    def with_effect(each: Wording) -> str:
        return str(each) if each.effect is None else f"{each} {points(each.effect, model.scale)}"

    wordings = Wordings(model, task, synonyms)
    rows = [
        (
            str(group.number or "neutral"),
            points(group.effect, model.scale),
            f"{len(group.members):,}",
            coloured(" · ".join(map(with_effect, wordings.of_group(group, n_terms))), group.weight),
        )
        for group in ranked_groups(model, task)
    ]
    title = f"Word groups{_whose(model, task)}" + (
        f", cluster {task.cluster}" if len(model.tasks) > 1 else ""
    )
    show_table(title, ["group", "effect", "terms", "leading terms"], rows, [3])
    if model.text.negation:
        say(
            f'"{NEGATED}good" is "good" shortly after a word such as "not"; the files write it {NEGATION_PREFIX}good.'
        )
    if synonyms.words:
        say(
            "A word of several syllables counts as several terms. It shows their joint effect, in the nearest group."
        )


# What stands apart in the segments of a column, and what changed lately

NAMES_SHOWN = 6
_CAVEAT = "beyond chance (associations, not causes)"


def show_segments(model: RatingModel, breakdown: dict[str, Any], most: int) -> None:
    """`breakdown` is from a summary. One from an earlier release has the themes alone."""
    by = f"By {breakdown['column']}" + (f", for {breakdown['task']}" if len(model.tasks) > 1 else "")
    say("")
    say(f"{by}: {counted(breakdown['segments'], 'segment')}", bold=True)
    if names := breakdown.get("names"):
        shown = names if len(names) <= NAMES_SHOWN else [*names[:3], "…", *names[-2:]]
        say(f"Read as {breakdown['read_as']}: {' · '.join(shown)}")
    if breakdown.get("has_few_clusters"):
        say(
            "Most segments hold only a few values of the --fold-by column, so little can be told from chance."
        )
    _show_changes(model, breakdown, most)

    complaints, themes = breakdown.get("complaint_differences", []), breakdown["differences"]
    # A larger share of complaints is worse, and a larger impact better.
    for differences, kind, measure, spell, sign in (
        (complaints, "complaint", "share", "{:.1%}".format, -1),
        (themes, "theme", "impact", partial(_averaged, model), +1),
    ):
        rows = []
        for each in differences[:most]:
            here, elsewhere = each[measure], each[f"{measure}_elsewhere"]
            figures = coloured(spell(here), sign * (here - elsewhere)), spell(elsewhere)
            rows.append((each["segment"], f"{each['reviews']:,}", each[kind], *figures))
        if rows:
            title = f"{by}: {counted(len(differences), 'difference')} in {kind}s {_CAVEAT}"
            show_table(title, ["segment", "its reviews", kind, measure, "elsewhere"], rows, [0, 2])
    if not complaints and not themes:
        say("No segment differs from the others beyond chance.")


def _shares(change: dict[str, Any]) -> str:
    return f"from {change['before']:.1%} to {change['latest']:.1%} of reviews"


def _show_changes(model: RatingModel, breakdown: dict[str, Any], most: int) -> None:
    signed = partial(points, scale=model.scale)
    moves, complaints = breakdown.get("rating_moves", []), breakdown.get("complaint_changes", [])
    for move in moves:
        before, latest = (signed(move[name]).removeprefix("+") for name in ("before", "latest"))
        gap = signed(move["latest"] - move["before"])
        say(f"In {move['period']}, the average rating was {latest}, against {before} before. Of that {gap}:")
        for each in move["causes"]:
            say(f"  {signed(each['points'])}  {each['complaint']}, {_shares(each)}")
        say(f"  {signed(move['other_complaints'])}  all {'other ' * bool(move['causes'])}complaints together")
        say(f"  {signed(move['left_over'])}  left over, which no complaint accounts for")
    for each in complaints[:most]:
        say(f"In {each['period']}, {each['complaint']!r} went {_shares(each)}.")
    themes = sorted(breakdown["changes"], key=lambda each: -abs(each["latest"] - each["before"]))
    for each in themes[:most]:
        before, latest = _averaged(model, each["before"]), _averaged(model, each["latest"])
        say(f"In {each['period']}, the impact of {each['theme']} went from {before} to {latest}.")
    if unlisted := len(complaints[most:]) + len(themes[most:]):
        say(f"{counted(unlisted, 'smaller change')} can be found in the segments' files.")
    if (recent := breakdown.get("recent_periods")) and not (moves or complaints or themes):
        say(
            f"In {' and '.join(recent)}, neither the rating nor any complaint or theme changed beyond chance."
        )
