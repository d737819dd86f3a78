"""The search, on a toy problem whose algorithms misbehave to order, in real worker processes."""

import contextlib
import math
import os
import threading
import time

import numpy as np
import psutil
import pytest

from assay.algorithms.base import Algorithm, Real, Start
from assay.config.loading import make_config
from assay.search.blend import contender_weights, greedy_weights, lean_weights
from assay.search.budget import Budget
from assay.search.engine import Search
from assay.search.journal import Journal
from assay.search.searchable import Searchable
from assay.search.trials import Metric, UnitResult
from assay.search.workers import LocalWorkers


def toy(name, work, priority=1, **traits):
    """An algorithm whose score is `work(x)`. Made in a function, it is pickled by value."""
    methods = {
        "work": staticmethod(work),
        "space": lambda self, shape: {"x": Real(-3, 3)},
        "starts": lambda self, shape: [Start(priority, {"x": 2.0})],
    }
    return type(name, (Algorithm,), {"name": name, "__module__": "made", **methods, **traits})()


def job_of(*algorithms, **traits):
    class Work:
        def run(self, algorithm, params, unit, seconds):
            return UnitResult(algorithm.work(params["x"]) + unit / 100, model=(params["x"], unit))

    class Toy(Searchable):
        workload, shape, metric, prunes = Work(), None, Metric("loss"), True

        def units(self, candidate):
            return range(3)

        def reserve(self, trials, workers):
            return 0.0

    job = Toy()
    baseline = toy("baseline", lambda x: 99.0, baseline=True, space=lambda self, shape: {})
    job.algorithms = {algorithm.name: algorithm for algorithm in (baseline, *algorithms)}
    vars(job).update(traits)
    return job


@pytest.fixture
def search(tmp_path_factory):
    def search(job, workers=2, folder=None, clock=None, **settings):
        config = make_config({"data": "unused", **settings})
        with contextlib.closing(LocalWorkers(workers)) as pool:
            journal = Journal(folder or tmp_path_factory.mktemp("journal"))
            return Search(job, config, pool, clock or Budget(config.seconds), journal).run()

    return search


def board(findings):
    return {entry.algorithm: entry for entry in findings.leaderboard}


def history(findings):
    return [(t.algorithm, t.params, t.status, t.score) for t in findings.trials]


def test_every_algorithm_is_listed_with_what_became_of_it(search):
    job = job_of(
        toy("raises", lambda x: 1 / 0),
        toy("crashes", lambda x: os._exit(7)),
        toy("hungry", lambda x: len(bytearray(2**60))),
        toy("undefined", lambda x: math.nan),
        toy("declines", abs, declines=lambda self, shape: "not for me"),
        toy("unloadable", abs, requires=("no_such_library",)),
        toy("good", lambda x: x * x, priority=2),
        toy("last", abs, priority=3),
    )
    entries = board(search(job, trials=6))
    assert {name: entry.status for name, entry in entries.items()} == {
        "good": "scored",
        "baseline": "scored",
        "raises": "failed",
        "crashes": "failed",
        "hungry": "failed",
        "undefined": "failed",
        "declines": "declined",
        "unloadable": "declined",
        "last": "out_of_time",
    }
    assert next(iter(entries)) == "good"
    assert "ZeroDivisionError" in entries["raises"].reason
    assert "status 7" in entries["crashes"].reason
    assert "MemoryError" in entries["hungry"].reason
    assert "no_such_library will not load" in entries["unloadable"].reason


def test_a_fit_that_never_ends_is_killed_and_the_best_so_far_is_kept(search):
    before = set(psutil.Process().children())
    job = job_of(toy("good", abs), toy("endless", lambda x: time.sleep(3600), priority=2))
    entries = board(search(job, budget=6))
    assert (entries["good"].status, entries["endless"].status) == ("scored", "out_of_time")
    assert set(psutil.Process().children()) <= before


def test_an_interruption_ends_the_search(search, tmp_path):
    clock, started = Budget(3600), tmp_path / "started"

    def interrupt():
        while not started.exists():
            time.sleep(0.05)
        clock.interrupted = True

    threading.Thread(target=interrupt, daemon=True).start()
    endless = toy("endless", lambda x: started.touch() or time.sleep(3600), priority=2)
    entries = board(search(job_of(toy("good", abs), endless), workers=1, clock=clock))
    assert (entries["good"].status, entries["endless"].reason) == ("scored", "interrupted")


def test_with_no_time_left_the_cheapest_algorithm_still_runs(search):
    dear = toy("dear", abs, cost=lambda self, shape, params: 9.0)
    entries = board(search(job_of(dear, toy("cheap", abs, priority=2)), budget=0.001))
    assert (entries["cheap"].status, entries["dear"].status) == ("scored", "out_of_time")


def test_a_trial_limit_gives_one_result_whatever_the_workers_and_after_a_resume(search, tmp_path):
    def uneven(x):
        time.sleep(abs(x) / 100)
        return (x - 1) ** 2 + 1

    job = job_of(toy("uneven", uneven), toy("vee", lambda x: abs(x) + 1.5))
    alone = search(job, workers=1, trials=30)
    assert len(alone.trials) == 31
    assert {trial.status for trial in alone.trials} == {"scored", "pruned"}
    assert alone.leaderboard[0].score < 1.1
    assert history(search(job, workers=3, trials=30)) == history(alone)
    assert history(search(job, trials=30, seed=1)) != history(alone)
    search(job, folder=tmp_path, trials=12)
    resumed = search(job, folder=tmp_path, trials=30)
    assert (resumed.resumed, history(resumed)) == (13, history(alone))
    assert resumed.trials[1].models() == [(2.0, 0), (2.0, 1), (2.0, 2)]


def test_a_search_that_has_stopped_improving_ends_early(search):
    findings = search(job_of(toy("flat", lambda x: 1.0)), budget=3600)
    assert 10 < len(findings.trials) < 200


def test_all_gives_each_algorithm_a_trial_before_any_gets_a_second(search):
    twice = toy("twice", abs, starts=lambda self, shape: [Start(1, {"x": 1}), Start(2, {"x": 2})])
    findings = search(job_of(twice, toy("late", abs, priority=100)), trials=2, algorithms="all")
    assert [trial.algorithm for trial in findings.trials] == ["baseline", "twice", "late"]


def test_the_blend_mixes_errors_that_cancel_and_leaves_out_the_useless():
    errors = np.array([[1.0, 1, 1], [-2, -2, -2], [9, -9, 9]])
    assert greedy_weights(errors, np.square) == pytest.approx([2 / 3, 1 / 3, 0])


def test_a_member_stays_only_if_it_gains_more_than_its_price():
    first, second, slight = np.random.default_rng(0).normal(size=(3, 5000))
    errors = np.array([first + 0.05 * slight, second, first - 0.05 * slight])
    assert greedy_weights(errors, np.square).min() > 0.1
    assert lean_weights(errors, np.square, np.full(3, 1e-4)).min() > 0.1
    # The twins save a thousandth of the loss by being two, and the dearer one goes.
    for prices, expected in [([9, 1, 1], [0, 0.5, 0.5]), ([1, 1, 9], [0.5, 0.5, 0])]:
        weights = lean_weights(errors, np.square, 0.01 * np.array(prices))
        assert weights == pytest.approx(expected, abs=0.04)
    assert sorted(lean_weights(errors, np.square, np.full(3, 2.0))) == [0, 0, 1]


def test_contenders_are_those_that_the_cases_cannot_tell_from_the_best():
    losses = np.random.default_rng(0).exponential(size=(4, 400)) + np.c_[[0, 0.01, 1, 0.02]]
    assert contender_weights(losses, "abcd") == pytest.approx([1 / 3, 1 / 3, 0, 1 / 3])
    assert sorted(contender_weights(losses, "aaba")) == [0, 0, 0.5, 0.5]
