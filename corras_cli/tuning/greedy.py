"""The best exponent p of the greedy rule for weighted independent sets."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from corras_cli.core.theory import bounds
from corras_cli.core.theory.erm import Curve
from corras_cli.core.theory.independent_set import Graph, family_dimension, weight_curve
from corras_cli.errors import SettingError
from corras_cli.parallel import Workers
from corras_cli.tuning.result import Tuning

MOST_EXPONENT = 100
MOST_ADAPTIVE_VERTICES = 5000
FEW_EDGES, FEW_ADAPTIVE_EDGES = 300_000, 50_000
"""On fewer, starting the workers would take longer than the work."""


def greedy_curves(
    graphs: Sequence[Graph], end: float, adaptive: bool, workers: Workers | None = None
) -> list[Curve]:
    if not 0 < end <= MOST_EXPONENT:
        raise SettingError("max", f"must be above 0 and at most {MOST_EXPONENT}, not {end:g}.")
    if adaptive and max(len(graph.weights) for graph in graphs) > MOST_ADAPTIVE_VERTICES:
        raise SettingError(
            "adaptive", f"takes graphs of up to {MOST_ADAPTIVE_VERTICES:,} vertices."
        )
    small = sum(len(graph.edges) for graph in graphs) < (
        FEW_ADAPTIVE_EDGES if adaptive else FEW_EDGES
    )
    tasks = [(graph, end, adaptive) for graph in graphs]
    return (workers or Workers()).alone_if(small).map(weight_curve, tasks)


def _guarantee(
    graphs: Sequence[Graph], adaptive: bool, confidence: float, accuracy: float | None
) -> dict[str, float | None]:
    """Bound how far the best p on these graphs can be from the best on all of their kind."""
    risk, vertices = bounds.risk_of(confidence, accuracy), max(len(g.weights) for g in graphs)
    dimension = family_dimension(vertices, max(int(g.degrees.max()) for g in graphs), adaptive)
    span = max(float(graph.weights.sum()) for graph in graphs)
    target = accuracy or span / bounds.DEFAULT_PARTS

    def bound(instances: int) -> float:
        return bounds.pseudo_dimension_bound(instances, dimension, span, risk)

    return {
        "pseudo_dimension": dimension,
        "confidence": confidence,
        "accuracy": target,
        "range": span,
        "bound": min(bound(len(graphs)), span),
        "instances_needed": bounds.instances_needed(bound, target),
    }


def tune_greedy(
    graphs: Sequence[Graph],
    end: float = 1.0,
    adaptive: bool = False,
    confidence: float = bounds.CONFIDENCE,
    accuracy: float | None = None,
    seed: int = 0,
    workers: Workers | None = None,
) -> Tuning:
    """Find the exact best p in [0, end] for the independent set by w / (1 + degree)^p."""
    guarantee = _guarantee(graphs, adaptive, confidence, accuracy)
    # The usual choices reach to 1, so the curves do too.
    whole = greedy_curves(graphs, end if end <= 0 else max(end, 1), adaptive, workers)
    curves = [Curve(c.starts[c.starts <= end], c.costs[c.starts <= end]) for c in whole]
    usual = {"weight alone": 0.0, "the auction rule": 0.5, "weight over degree": 1.0}
    references = {name: (p, -float(np.mean([c.at(p) for c in whole]))) for name, p in usual.items()}
    tuning = Tuning.of(curves, "weight of the set", -1, end, seed)
    return replace(tuning, references=references, extra={"guarantee": guarantee})
