"""Runs spread over processes that each use one thread."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import TypeVar

import numpy as np

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_parallel(
    work: Callable[[Job], Result], jobs: Iterable[Job], workers: int
) -> Iterator[Result]:
    """The results, in the order of the jobs."""
    # Read by BLAS and PyTorch as each fresh process loads them.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(workers, mp_context=get_context("spawn")) as pool:
        yield from pool.map(work, jobs)


def over_seeds(work: Callable, subject: object, options: Namespace, **keys: object) -> np.ndarray:
    """`work(subject, override, seed)` for each seed, with `keys` set in the definition."""
    job = partial(work, subject, options.override | keys)
    return np.array(list(in_parallel(job, range(options.seeds), options.workers)))
