from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

from reviewclust.insights.segments.breakdowns import break_down
from reviewclust.insights.segments.division import PERIODS, Division
from reviewclust.insights.segments.sums import ScoredRows, Sums


def breakdown(points, segments, survey_weights=None, copies=1):
    """Of a model whose weights have no error."""
    n_segments = segments.max() + 1
    weights = np.ones(len(points)) if survey_weights is None else survey_weights
    points, segments, weights = (np.repeat(each, copies, axis=0) for each in (points, segments, weights))
    rows = ScoredRows(
        np.zeros(len(points), int), points[:, 0], points, points != 0, weights, weights / copies
    )
    model = SimpleNamespace(
        themes=range(points.shape[1]), tasks=[SimpleNamespace(n_reviews=1, held_out=None)]
    )
    members = sparse.eye_array(n_segments + 2, format="csr")[segments]
    division = Division("when", PERIODS, [str(place) for place in range(n_segments)], members, "")
    sums = Sums.of(rows, members, 1)
    whole = sums.apply(lambda each: each.sum(axis=1, keepdims=True))
    return break_down(model, model.themes, [division], [sums], whole)[0]


def rare_complaints(rng, n_rows, n_themes):
    return -rng.exponential(size=(n_rows, n_themes)) * (rng.random((n_rows, n_themes)) < 0.1)


def figures(found, name):
    return np.array([[getattr(impact, name) for impact in segment.impacts] for segment in found.segments])


def test_noise_seldom_differs_however_many_are_compared():
    rng = np.random.default_rng(0)
    segments = np.repeat(np.arange(24), [30, 60, 300] * 8)
    runs = [
        breakdown(rare_complaints(rng, len(segments), 10), segments, rng.lognormal(0, 0.5, len(segments)))
        for _ in range(100)
    ]
    assert sum(figures(run, "differs").any() for run in runs) <= 8
    assert sum(bool(run.changes) for run in runs) <= 8


def test_intervals_cover_the_truth():
    rng = np.random.default_rng(1)
    found = breakdown(rare_complaints(rng, 30_000, 10), np.arange(30_000) % 50, rng.lognormal(0, 0.5, 30_000))
    assert (
        0.91 < ((figures(found, "impact_low") < -0.1) & (figures(found, "impact_high") > -0.1)).mean() < 0.98
    )


def test_survey_weights_count_and_copies_add_no_confidence():
    rng = np.random.default_rng(2)
    points, segments, weights = rare_complaints(rng, 300, 3), np.arange(300) % 2, rng.uniform(1, 9, 300)
    once, often = breakdown(points, segments, weights), breakdown(points, segments, weights, copies=20)
    means = [np.average(points[segments == each], 0, weights[segments == each]) for each in (0, 1)]
    assert figures(once, "impact") == pytest.approx(np.array(means))
    assert figures(once, "impact_elsewhere") == pytest.approx(np.array(means[::-1]))
    for name in ("impact", "impact_low", "impact_high", "share", "differs"):
        assert figures(often, name) == pytest.approx(figures(once, name))


def test_only_the_latest_period_makes_a_change():
    points, segments = rare_complaints(np.random.default_rng(3), 6000, 3), np.arange(6000) % 12
    points[segments == 11, 1] -= 0.3
    points[segments == 4, 2] -= 0.2
    found = breakdown(points, segments)
    (change,) = found.changes
    assert (change.theme, change.period) == (1, "11")
    assert change.before == pytest.approx(points[segments < 11, 1].mean())
    assert np.argwhere(figures(found, "differs")).tolist() == [[4, 2], [11, 1]]
