"""Tunes how a server's process manages its memory."""

import gc

import numpy as np

# The largest block that glibc takes note of is 32 MB.
_REUSED_BYTES = 30 * 2**20


def tune_memory() -> None:
    # A full pass of the garbage collector stops every request while it visits each object.
    gc.freeze()  # The libraries' objects, which last as long as the process.
    gc.set_threshold(20_000)  # Else one large body sets off pass after pass.
    # glibc keeps freed memory up to twice the largest block that it has seen freed. Unless it has
    # seen a large one, each fit hands its matrices back and the next faults them in page by page.
    np.empty(_REUSED_BYTES, np.uint8)
