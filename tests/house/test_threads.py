import threading
from functools import partial
from queue import SimpleQueue

import pytest
from jellysplat.splats.formats.blocks import run_jobs
from jellysplat.splats.threads import on_threads


def test_nested_calls_all_run_at_once():
    everyone, met = threading.Barrier(6, timeout=30), []
    on_threads(lambda _: on_threads(lambda _: met.append(everyone.wait()), 2), 3)
    assert sorted(met) == list(range(6))


def test_workers_are_kept_for_the_next_call():
    first, second = {}, {}
    for seen in (first, second):
        on_threads(lambda index, seen=seen: seen.update({index: threading.get_ident()}), 4)
    assert first == second


@pytest.mark.parametrize("threads", ["1", "2", "5"])
def test_every_job_is_done_once_and_progress_only_grows(monkeypatch, threads):
    monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
    done, told = [], []
    run_jobs((partial(done.append, index) for index in range(200)), 200, told.append)
    assert sorted(done) == list(range(200))
    assert told == sorted(told)
    assert told[-1] == 1


@pytest.mark.parametrize("threads", ["1", "2", "5"])
def test_a_failed_job_is_raised_and_ends_the_drawing(monkeypatch, threads):
    monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
    jobs = (partial(divmod, 1, 0) for _ in range(1000))
    with pytest.raises(ZeroDivisionError):
        run_jobs(jobs, 1000, lambda fraction: None)
    assert len(list(jobs)) > 900


def test_ctrl_c_does_not_wait_for_workers_that_wait_for_the_caller():
    dismissed, outcomes = threading.Event(), SimpleQueue()

    def work(index):
        if index == 0:
            raise KeyboardInterrupt
        outcomes.put(dismissed.wait(30))

    with pytest.raises(KeyboardInterrupt):
        on_threads(work, 2)
    dismissed.set()
    assert outcomes.get(timeout=30)
