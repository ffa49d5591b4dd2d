"""Figures for Prometheus. A label is only ever one of our own words."""

import math
from functools import cache

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.metrics_core import CounterMetricFamily, GaugeMetricFamily, Metric

from graphfriends.model.results import Health

BUCKETS = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)


class Metrics:
    def __init__(self) -> None:
        self._registry, self._health = CollectorRegistry(), Health(False, "nowhere")
        ProcessCollector(registry=self._registry)
        seconds = Histogram(
            "graphfriends_request_seconds",
            "The time to answer, by route and status.",
            ["route", "status"],
            buckets=BUCKETS,
            registry=self._registry,
        )
        self.seconds_for = cache(seconds.labels)
        self._registry.register(self)

    def text(self, health: Health) -> bytes:
        self._health = health
        return generate_latest(self._registry)

    def collect(self) -> list[Metric]:
        health = self._health
        lag = math.nan if health.lag is None else health.lag
        return [
            GaugeMetricFamily("graphfriends_ready", "As in /health.", health.ready),
            GaugeMetricFamily("graphfriends_lag_seconds", "Since the copy was last current.", lag),
            CounterMetricFamily(
                "graphfriends_whole_reads", "Readings of the whole graph.", health.whole_reads
            ),
            CounterMetricFamily(
                "graphfriends_database_answers",
                "Look-ups that Cypher answered in place of the copy.",
                health.database_answers,
            ),
        ]
