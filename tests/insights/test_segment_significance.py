import numpy as np
import pytest
from scipy import sparse, stats

from reviewclust.insights.segments.breakdowns import TaskTopics, break_down
from reviewclust.insights.segments.records import BLANK, COMPLAINT, OTHER, PERIODS, THEME, Division, of_kind
from reviewclust.insights.segments.significance import Contrast
from reviewclust.insights.topics.tagged import Costing, Tagged

RATES = np.geomspace(0.004, 0.25, 8)


def one_hot(segments, more=0):
    return sparse.eye_array(segments.max() + 1 + more, format="csr")[segments]


def breakdown(
    rng, segments, rates=RATES, *, weights=None, lengths=None, clusters=None, copies=1, mood=0, begun=False
):
    """Each complaint takes a point. The last two also stand for a theme's blame, and its praise, which adds one."""
    n_rows = len(segments)
    flags = rng.random((n_rows, len(RATES))) < rates
    ratings = 5 - flags.sum(axis=1) + mood + rng.normal(0, 0.5, n_rows)
    survey = np.ones(n_rows) if weights is None else weights
    lengths = np.full(n_rows, 40) if lengths is None else lengths
    clusters = np.arange(n_rows) if clusters is None else clusters
    segments, flags, ratings, survey, lengths, clusters = (
        np.repeat(each, copies, axis=0) for each in (segments, flags, ratings, survey, lengths, clusters)
    )

    def topics(kind, blamed, praised):
        matrices = (sparse.csr_array(each, dtype=np.float32) for each in (blamed | praised, blamed, praised))
        own = ratings + 2 * praised.sum(axis=1)
        return task_topics(
            kind, Tagged(np.arange(len(flags)), own, survey / copies, lengths, clusters, *matrices)
        )

    task = topics(COMPLAINT, flags, np.zeros_like(flags)), topics(THEME, flags[:, -1:], flags[:, -2:-1])
    names = [*map(str, range(segments.max() + 1)), OTHER, BLANK]
    return break_down([Division("when", PERIODS, "", names, one_hot(segments, 2), begun)], [task], survey)[0]


def task_topics(kind, tagged):
    return TaskTopics(kind, dict.fromkeys(range(tagged.mentions.shape[1]), ""), tagged, Costing.of(tagged))


def plain_contrast(members, clusters):
    ones = np.ones(len(clusters))
    return Contrast(members, ones, ones, np.full(len(clusters), 9), clusters)


def figures(found, name, kind=COMPLAINT):
    """Segments × topics."""
    values = [getattr(each, name) for each in of_kind(kind, found.figures)]
    return np.reshape(values, (len(found.segments), -1))


def is_alarmed(found):
    return bool(any(each.differs for each in found.figures) or found.changes or found.rating_moves)


SMALL = np.repeat(np.arange(18), [200, 50, 30] * 6)


def longer_reviews(rng):
    lengths = (rng.lognormal(3, 0.5, len(SMALL)) * 2.0 ** (SMALL % 3)).astype(int) + 1
    rates = 1 - (1 - RATES) ** (lengths[:, None] / 40)
    return breakdown(rng, SMALL, rates, lengths=lengths, mood=rates.sum(axis=1))


def hotels_in_two_arms(rng):
    hotels = np.repeat(np.arange(20), rng.integers(20, 200, 20))
    return breakdown(rng, hotels % 2, RATES * rng.lognormal(0, 0.7, (20, 8))[hotels], clusters=hotels)


def hotels_over_months(rng):
    hotels, months = np.arange(2400) // 120, np.arange(2400) % 4
    return breakdown(rng, months, RATES * rng.lognormal(0, 0.7, (20, 4, 8))[hotels, months], clusters=hotels)


NOISE = {
    "rare complaints in small segments": lambda rng: breakdown(rng, SMALL, begun=True),
    "uneven weights": lambda rng: breakdown(rng, SMALL, weights=rng.lognormal(0, 1, len(SMALL))),
    "longer reviews": longer_reviews,
    "padded reviews": lambda rng: breakdown(
        rng, SMALL, lengths=rng.integers(10, 90, len(SMALL)) + 40 * (SMALL % 2)
    ),
    "hotels in two arms": hotels_in_two_arms,
    "hotels over months": hotels_over_months,
}


@pytest.mark.parametrize("name", NOISE)
def test_noise_raises_an_alarm_in_one_run_of_twenty_at_most(name):
    rng = np.random.default_rng(0)
    assert sum(is_alarmed(NOISE[name](rng)) for _ in range(20)) <= 1


@pytest.mark.parametrize(
    ("count", "size", "elsewhere"), [(3, 30, 10), (5, 40, 50), (25, 800, 25), (0, 300, 250)]
)
def test_rare_counts_are_judged_much_as_by_fishers_exact_test(count, size, elsewhere):
    flags = np.r_[np.arange(size) < count, np.arange(5000) < elsewhere]
    rows = np.arange(len(flags))
    found = plain_contrast(one_hot((rows >= size) * 1), rows).p_of_shares(
        sparse.csr_array(flags[:, None] * 1.0)
    )
    side = "greater" if count else "less"
    exact = 2 * stats.fisher_exact([[count, size - count], [elsewhere, 5000 - elsewhere]], side).pvalue
    assert exact / 1.5 < found[0, 0] < exact * 5


def test_cluster_means_are_judged_much_as_by_a_t_test_on_them():
    rng, hotels = np.random.default_rng(1), np.arange(2000) // 100
    values = rng.normal(3 + hotels % 2, 1, 2000) + rng.normal(0, 1, 20)[hotels]
    found = plain_contrast(one_hot(hotels % 2), hotels).p_of_means(sparse.csr_array(values[:, None]))
    means = values.reshape(20, 100).mean(axis=1)
    statistic = abs(stats.ttest_ind(means[::2], means[1::2]).statistic)
    assert 0.85 * statistic < stats.t.isf(found[0, 0] / 2, 9) <= statistic


def test_a_hotel_stands_out_among_hotels_but_cannot_speak_for_a_city():
    hotels = np.arange(6000) // 300
    rates = np.where((hotels[:, None] == 0) & (np.arange(8) == 2), 0.2, RATES)
    by_hotel = breakdown(np.random.default_rng(2), hotels, rates, clusters=hotels)
    assert np.argwhere(figures(by_hotel, "differs")).tolist() == [[0, 2]]
    by_city = breakdown(np.random.default_rng(2), (hotels + 9) // 10, rates, clusters=hotels)
    assert not figures(by_city, "differs").any()
    assert not by_hotel.has_few_clusters
    assert breakdown(np.random.default_rng(2), hotels // 3, clusters=hotels).has_few_clusters


def test_a_segments_own_problem_leads_the_worst_segments_many():
    segments = np.arange(20_000) % 10
    rates = RATES * np.where(segments == 3, 3, 1)[:, None]
    rates[segments == 6, 0] = 0.03
    standouts = of_kind(COMPLAINT, breakdown(np.random.default_rng(3), segments, rates).differences)
    assert (standouts[0].segment.name, standouts[0].topic) == ("6", 0)
    assert sum(each.segment.name == "3" for each in standouts) >= 5


def test_intervals_cover_the_truth():
    rng = np.random.default_rng(4)
    found = breakdown(rng, np.arange(40_000) % 400, weights=rng.lognormal(0, 0.5, 40_000))
    impacts, margins = (figures(found, name, THEME) for name in ("here", "margin"))
    truth = RATES[-2] - RATES[-1]
    assert 0.93 < (abs(impacts - truth) < margins).mean() < 0.985


def test_survey_weights_count_and_copies_add_no_confidence():
    segments, weights = np.arange(600) % 2, np.random.default_rng(5).uniform(1, 9, 600)
    once, often = (
        breakdown(np.random.default_rng(6), segments, weights=weights, copies=each) for each in (1, 20)
    )
    flags = np.random.default_rng(6).random((600, 8)) < RATES
    shares = np.array([np.average(flags[segments == each], 0, weights[segments == each]) for each in (0, 1)])
    assert figures(often, "here") == pytest.approx(shares)
    assert figures(often, "elsewhere") == pytest.approx(shares[::-1])
    assert figures(often, "reviews").tolist() == [
        (20 * flags[segments == each].sum(axis=0)).tolist() for each in (0, 1)
    ]
    for name in ("here", "margin", "share", "differs"):
        assert figures(often, name, THEME) == pytest.approx(figures(once, name, THEME))


def test_a_few_days_of_a_new_month_do_not_hide_last_months_change():
    months = np.r_[np.arange(24_000) % 12, np.full(40, 12)]
    rates = (
        RATES
        + 0.3 * np.outer(months == 11, np.arange(8) == 7)
        + 0.03 * np.outer(months == 4, np.arange(8) == 1)
    )
    found = breakdown(np.random.default_rng(7), months, rates, mood=-0.2 * (months == 11), begun=True)
    assert found.recent_periods == ["11", "12"]
    changes = [(each.kind, each.topic, each.segment.name) for each in found.changes]
    assert changes == [(COMPLAINT, 7, "11"), (THEME, 0, "11")]
    (move,) = found.rating_moves
    ((cause, points),) = move.causes
    assert (cause.topic, points, move.left_over) == pytest.approx((7, -0.3, -0.2), abs=0.04)
    assert points + move.other_complaints + move.left_over == pytest.approx(move.latest - move.before)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_topics", [0, 1])
@pytest.mark.parametrize("rows", [np.arange(90), np.arange(30), np.arange(31), np.arange(60, 90)])
def test_a_task_may_lack_topics_or_segments(n_topics, rows):
    flags = sparse.csr_array(np.outer(rows % 4 == 0, np.ones(n_topics)))
    tagged = Tagged(rows, rows % 4 * 1.0, np.ones(len(rows)), rows + 1, rows, flags, flags, 0 * flags)
    topics = task_topics(COMPLAINT, tagged), task_topics(THEME, tagged)
    division = Division("when", PERIODS, "", ["1", "2", OTHER, BLANK], one_hot(np.arange(90) // 30, 1), True)
    (found,) = break_down([division], [topics], np.ones(90))
    assert sum(segment.reviews for segment in found.segments) == len(rows)
    assert np.isfinite(figures(found, "margin", THEME)).all()
    assert not is_alarmed(found)


def test_a_review_of_several_segments_is_elsewhere_for_none_of_them():
    flags = sparse.csr_array([[1.0], [1.0], [0.0], [0.0]])
    members = sparse.csr_array([[1.0, 1.0], [1.0, 0.0], [0.0, 1.0], [0.0, 1.0]])
    own, rest = plain_contrast(members, np.arange(4)).means(flags)
    assert (own.ravel().tolist(), rest.ravel().tolist()) == ([1, 1 / 3], [0, 1])
