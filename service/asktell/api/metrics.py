"""Prometheus metrics. They name routes, never experiments, keys or clients."""

import os

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, multiprocess

#: Where the workers of one server keep their counts, so that any of them can report the sum.
SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_SECONDS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._requests = Counter(
            "asktell_requests",
            "Requests, by status and error code.",
            ("method", "route", "status", "code"),
            registry=self._registry,
        )
        self._seconds = Histogram(
            "asktell_request_seconds",
            "Time from a request's arrival to the end of its reply.",
            ("method", "route"),
            buckets=_SECONDS,
            registry=self._registry,
        )

    def observe(self, method: str, route: str, status: int, code: str, seconds: float) -> None:
        self._requests.labels(method, route, status, code).inc()
        self._seconds.labels(method, route).observe(seconds)

    def exposition(self) -> bytes:
        registry = self._registry
        if SHARED_FOLDER_VARIABLE in os.environ:
            registry = CollectorRegistry()
            multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        return generate_latest(registry)
