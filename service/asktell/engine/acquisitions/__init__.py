"""Acquisition functions: how much a point is worth running.

μ, σ  a goal's mean and standard deviation at a point
y_k   its values at the known points: the measured and the approximated ones
d_k   the distance to each of those and, where no value is needed, to the failed ones
f*    the best value so far
"""
