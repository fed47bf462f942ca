"""How many threads the linear algebra may use."""

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the limit reaches it)
from threadpoolctl import threadpool_limits


def limit_threads() -> None:
    """One thread a fit: it is faster at lab sizes, and gives the same sums on every run."""
    threadpool_limits(1)
