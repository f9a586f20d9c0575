from types import SimpleNamespace

from reviewclust.cli.findings import show_segments

MODEL = SimpleNamespace(tasks=[None], scale=(1, 5))
# With the keys alone that an earlier release wrote.
BY_DATE = {"column": "date", "task": "rating", "segments": 12, "differences": [], "changes": []}


def test_the_largest_changes_are_listed(capsys):
    changes = [
        {"theme": f"t{size}", "period": "2025-12", "before": 0, "latest": size / 10} for size in range(-2, 6)
    ]
    show_segments(MODEL, BY_DATE | {"changes": changes}, 3)
    printed = capsys.readouterr().out
    assert [line.split()[5] for line in printed.splitlines() if line.startswith("In ")] == ["t5", "t4", "t3"]
    assert "5 smaller changes" in printed


def test_a_move_in_the_rating_is_accounted_for(capsys):
    cause = {"complaint": "late", "before": 0.08, "latest": 0.28, "points": -0.2}
    move = {"period": "2025-12", "before": 4.1, "latest": 3.8, "other_complaints": 0.01, "left_over": -0.11}
    show_segments(MODEL, BY_DATE | {"rating_moves": [move | {"causes": [cause]}]}, 3)
    assert capsys.readouterr().out.splitlines()[2:6] == [
        "In 2025-12, the average rating was 3.80, against 4.10 before. Of that -0.30:",
        "  -0.20  late, from 8.0% to 28.0% of reviews",
        "  +0.01  all other complaints together",
        "  -0.11  left over, which no complaint accounts for",
    ]
