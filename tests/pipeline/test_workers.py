import itertools
import threading
import time

import pytest

from stream_text.pipeline.workers import map_in_order


def mapped(work, items):
    return map_in_order(
        work, (item for item in items), workers=3, room=4, weigh=lambda item: 1, is_slow=lambda item: True
    )


def test_results_keep_their_order(rng):
    delays = rng.random(30) / 500
    assert list(mapped(lambda n: time.sleep(delays[n]) or n, range(30))) == list(range(30))


def test_workers_run_at_once():
    together = threading.Barrier(3, timeout=20)
    assert sorted(mapped(lambda n: together.wait(), range(3))) == [0, 1, 2]


def test_the_producer_waits_for_the_caller():
    drawn = []
    for index, _ in enumerate(mapped(str, (drawn.append(n) for n in range(40)))):
        time.sleep(0.002)
        assert len(drawn) <= index + 6


@pytest.mark.parametrize("error", [ZeroDivisionError, TimeoutError, SystemExit])
@pytest.mark.parametrize("side", ["worker", "producer"])
def test_an_error_reaches_the_caller_after_earlier_results(side, error):
    def fail_at_five(n):
        if n == 5:
            raise error
        return n

    results = mapped(fail_at_five, range(20)) if side == "worker" else mapped(int, map(fail_at_five, range(20)))
    assert list(itertools.islice(results, 5)) == [0, 1, 2, 3, 4]
    with pytest.raises(error):
        next(results)


def test_leaving_early_closes_the_input_on_its_own_thread_and_ends_all_threads():
    closed_by, before = [], set(threading.enumerate())

    def endless():
        try:
            yield from itertools.count()
        finally:
            closed_by.append(threading.current_thread())

    results = map_in_order(str, endless(), workers=2, room=2, weigh=lambda item: 1, is_slow=bool)
    next(results)
    started = set(threading.enumerate()) - before
    results.close()
    for thread in started:
        thread.join(20)
    assert closed_by[0] in started
    assert not any(thread.is_alive() for thread in started)
