import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from jellysplat.kernels.cpu.crew import hired, share_out
from jellysplat.splats.lanes import take_ticket


@numba.njit
def _count(visits, failing, tickets, thread):
    while True:
        ticket = take_ticket(tickets)
        if ticket >= visits.shape[1]:
            return
        if ticket == failing:
            raise MemoryError
        visits[thread, ticket] += 1


@numba.njit(nogil=True)
def _count_on(crew, visits, failing):
    share_out(crew, _count, (visits, failing, np.zeros(1, np.int64)))


def visits_of(threads, shares, failing=-1):
    visits = np.zeros((threads, shares), np.int64)
    with hired(threads) as crew:
        _count_on(crew, visits, failing)
    return visits


@pytest.fixture(autouse=True)
def five_cores(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "5")


def test_each_share_is_done_once_by_crews_of_any_size_at_the_same_time():
    def often(threads):
        return all((visits_of(threads, 7 * n).sum(axis=0) == 1).all() for n in range(500))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(often, [1, 2, 5, 9]))


def test_a_failure_is_raised_and_the_crew_goes_on():
    with pytest.raises(MemoryError):
        visits_of(5, 100_000, failing=70_000)
    assert visits_of(5, 100).sum() == 100


def others_help():
    return any(visits_of(5, 1_000_000)[1:].any() for _ in range(200))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_workers_take_part_also_in_a_forked_child():
    assert others_help()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(others_help).get(60)
