"""Bayesian optimisation and active learning as a REST service."""
