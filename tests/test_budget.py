import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from symbayes import OutOfTime, budget


def spin(seconds):
    with budget.limit(seconds):
        while True:
            budget.tick()


def test_it_stops_a_loop_in_another_thread():
    with ThreadPoolExecutor(1) as pool, pytest.raises(OutOfTime, match=r"0\.01 s"):
        pool.submit(spin, 0.01).result()


def test_an_inner_budget_cannot_outlast_the_outer():
    with budget.limit(0.01), pytest.raises(OutOfTime, match=r"0\.01 s"):
        spin(1000)


def test_waiting_costs_nothing():
    with budget.limit(0.1):
        time.sleep(0.15)
        assert budget.remaining() > 0
        budget.tick()


def test_counted_work_ends_at_the_same_tick_whatever_the_clock_says():
    done = 0
    with budget.counted(1), budget.limit(100.5 * budget.TICK), pytest.raises(OutOfTime):
        while True:
            budget.tick()
            done += 1
    assert done == 100


def test_a_limit_in_real_time_ends_counted_work():
    with budget.limit(0.01), budget.counted(1e9), pytest.raises(OutOfTime, match="time budget"):
        while True:
            budget.tick()
