"""Prometheus metrics of one replica. No label holds a name or a key."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from earmark.decision.verdict import Decision
from earmark.service.queue import ScoringQueue
from earmark.verifier import Identification


class Metrics:
    def __init__(self, queue: ScoringQueue) -> None:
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
        held = Gauge("earmark_queue", "Requests with audio in hand", registry=registry)
        held.set_function(lambda: queue.admitted)

    def count_verdict(self, action: str, result: Decision | Identification) -> None:
        self.verdicts.labels(action, result.verdict, result.reason).inc()
