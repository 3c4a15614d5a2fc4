"""Prometheus metrics of one replica. No label holds a name or a key."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from earmark.service.workers import Workers


class Metrics:
    def __init__(self, workers: Workers) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "earmark_requests", "Requests answered", ["route", "status"], registry=registry
        )
        self.seconds = Histogram(
            "earmark_request_seconds", "Time to answer", ["route"], registry=registry
        )
        self.verdicts = Counter(
            "earmark_verdicts", "Verdicts given", ["action", "verdict", "reason"], registry=registry
        )
        queue = Gauge("earmark_queue", "Requests with audio in hand", registry=registry)
        queue.set_function(lambda: workers.admitted)
