"""Optuna's own way to share a study: a process for each worker, on one database."""

import multiprocessing
import time
from multiprocessing.synchronize import Barrier

import numpy as np
import optuna

from benchmarks.optimisers.optuna_gp import distribution
from benchmarks.problems.task import Task
from benchmarks.speed import prepare_optuna
from benchmarks.timing import random_history

# Without it, workers on SQLite fail with "database is locked" after five seconds.
SQLITE_PATIENCE = {"connect_args": {"timeout": 300}}
START_SECONDS = 300


def rounds_per_second(url: str, task: Task, results: int, workers: int, rounds: int) -> float:
    """Each worker does `rounds`, from `results` earlier ones. Starting up is not timed."""
    prepare_optuna()
    space = {p["name"]: distribution(p) for p in task.parameters}
    (goal,) = task.goals
    direction = "maximize" if task.goals[goal] > 0 else "minimize"
    storage = _storage(url)
    study = optuna.create_study(storage=storage, study_name=task.name, direction=direction)
    study.add_trials(
        optuna.trial.create_trial(params=point, distributions=space, value=values[goal])
        for point, values in zip(*random_history(task, results), strict=True)
    )
    storage.engine.dispose()

    def work(seed: int, ready: Barrier) -> None:
        sampler = optuna.samplers.GPSampler(seed=seed)
        shared = optuna.load_study(study_name=task.name, storage=_storage(url), sampler=sampler)
        rng = np.random.default_rng(seed)
        ready.wait()
        for _ in range(rounds):
            trial = shared.ask(space)
            shared.tell(trial, task.evaluate(trial.params, rng)[goal])

    # Forked workers share one PyTorch that is loaded already, in place of 300 MB each.
    context = multiprocessing.get_context("fork")
    ready = context.Barrier(workers + 1, timeout=START_SECONDS)
    processes = [context.Process(target=work, args=(seed, ready)) for seed in range(workers)]
    for process in processes:
        process.start()
    ready.wait()
    started = time.perf_counter()
    for process in processes:
        process.join()
    elapsed = time.perf_counter() - started
    if any(process.exitcode for process in processes):
        raise RuntimeError("An Optuna worker failed")
    return workers * rounds / elapsed


def _storage(url: str) -> optuna.storages.RDBStorage:
    options = SQLITE_PATIENCE if url.startswith("sqlite") else {}
    return optuna.storages.RDBStorage(url, engine_kwargs=options)
