"""Metrics: stored predictions in, scores out, for many candidates and folds at once."""

from foldwise.metrics.base import Metric
from foldwise.metrics.batch import Batch
from foldwise.metrics.catalogue import plain_name
from foldwise.metrics.choose import choose_metrics
from foldwise.metrics.functions import metric
from foldwise.metrics.replay import Replay
from foldwise.metrics.trial import require_direction
from foldwise.metrics.twins import sklearn_twin

__all__ = [
    "Batch",
    "Metric",
    "Replay",
    "choose_metrics",
    "metric",
    "plain_name",
    "require_direction",
    "sklearn_twin",
]
