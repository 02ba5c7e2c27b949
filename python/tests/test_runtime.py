"""Threads, forks, signals and progress."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import twinbit
from support import PATIENCE, clustered_pairs

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX signals")


def fit_and_encode(_=None):
    pairs = clustered_pairs(2000)
    return twinbit.Djsah(bits=16, anchors=50).fit(pairs.views, pairs.labels).encode(pairs.text, 1)


def test_the_number_of_threads_can_change_and_the_codes_do_not():
    default, expected = twinbit.get_threads(), fit_and_encode()
    for count in (1, 3, np.int64(1), None):
        twinbit.set_threads(count)
        assert twinbit.get_threads() == (count or default)
        assert np.array_equal(fit_and_encode(), expected)


@pytest.mark.parametrize("count", [0, -1, 1.5, "2", 10**6])
def test_a_bad_number_of_threads_is_named(count):
    with pytest.raises(twinbit.TwinbitError, match="^threads: "):
        twinbit.set_threads(count)


def test_many_threads_share_a_collection_and_change_the_settings(sample):
    photos = twinbit.Collection(sample)
    photos.update()

    def work(number):
        twinbit.set_threads(1 + number % 3)
        return photos.search("a boat"), fit_and_encode().tobytes()

    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(work, range(8), timeout=PATIENCE))
    assert results == [work(0)] * 8


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_calls_work_after_a_fork():
    expected = fit_and_encode()
    with multiprocessing.get_context("fork").Pool(2) as children:
        results = children.map_async(fit_and_encode, range(2)).get(PATIENCE)
    assert np.array_equal(results, [expected] * 2)


@posix_only
@pytest.mark.parametrize(("show", "is_shown"), [(None, True), (True, True), (False, False)])
def test_progress_shows_in_a_terminal_unless_it_is_hidden(show, is_shown):
    script = f"import twinbit; twinbit.set_progress({show}); twinbit.Additive(8).fit([[1], [2]])"
    screen, terminal = os.openpty()
    subprocess.run(
        [sys.executable, "-c", script],
        stderr=terminal,
        check=True,
        env=os.environ | {"TERM": "xterm"},
    )
    os.write(terminal, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert (b"Learning codes" in shown) == is_shown


ENDLESS_FIT = "twinbit.Scmh(hidden=4096, iterations=100_000).fit(pairs.views)"
ENDLESS_CALLS = {
    "fit": ENDLESS_FIT,
    "fit on one thread": f"twinbit.set_threads(1); {ENDLESS_FIT}",
    "evaluate": "twinbit.evaluate(pairs.views, pairs.labels, runs=60_000)",
    "encode": "model.encode(np.broadcast_to(pairs.image[0], (10**8, 12)))",
}


@posix_only
@pytest.mark.parametrize("call", ENDLESS_CALLS.values(), ids=ENDLESS_CALLS)
def test_ctrl_c_stops_a_call_and_the_next_one_works(call):
    # The timer is a Python thread, so it fires only if the call has released the GIL.
    script = f"""
import signal, threading
import numpy as np, twinbit
from support import clustered_pairs
signal.signal(signal.SIGINT, signal.default_int_handler)
pairs = clustered_pairs(2000)
model = twinbit.Additive(bits=64).fit(pairs.image)
threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
try:
    {call}
except KeyboardInterrupt:
    print(twinbit.Cmfh(bits=8).fit(pairs.views).training_codes_.shape)
"""
    command, here = [sys.executable, "-c", script], Path(__file__).parent
    done = subprocess.run(command, cwd=here, capture_output=True, timeout=PATIENCE, check=False)
    assert (done.stdout, done.stderr) == (b"(2000, 1)\n", b"")


@posix_only
def test_an_interrupted_update_frees_the_collection_and_resumes(sample):
    boat = (sample / "vehicles/boat-red.png").read_bytes()
    for number in range(1500):
        (sample / f"{number}.png").write_bytes(boat + str(number).encode())
    photos = twinbit.Collection(sample)
    is_over = threading.Event()

    def interrupt_once_writing():
        while not photos.exists() and not is_over.wait(0.001):
            pass
        signal.raise_signal(signal.SIGINT)

    watcher = threading.Thread(target=interrupt_once_writing)
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        watcher.start()
        try:
            photos.update()
        finally:
            is_over.set()
            watcher.join()
    signal.signal(signal.SIGINT, earlier)
    report = photos.update()
    assert report.added + report.unchanged == photos.info().images == 1536
