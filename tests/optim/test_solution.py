from reviewclust.optim.solution import first_adequate


def test_the_first_error_near_the_lowest_is_chosen():
    errors = [2.0, 1.04, 1.005, 1.0, 1.5]
    assert [first_adequate(errors, share) for share in (0, 0.01, 0.05, 1)] == [3, 2, 1, 0]


def test_the_floor_serves_where_the_lowest_error_is_zero():
    assert first_adequate([1, 1e-9, 0], 0.01) == 2
    assert first_adequate([1, 1e-9, 0], 0.01, floor=1e-6) == 1
