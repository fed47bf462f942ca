"""The array types, and the symbols that the engine uses for them.

x  (n, d)  points in the parameters' own units; a category is its position in its list
u  (n, d)  the same, with each number scaled to [0, 1] after its log, if any
z  (n, f)  what the models see: u - ½ for the numbers, then the categories' columns
y  (n, m)  outcomes in their own units, NaN where absent
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Rng = np.random.Generator
