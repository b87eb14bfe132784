"""What a model file holds: each record, with the names under which its fields are stored.

The names here are the format. If a field comes, goes, is renamed or changes its meaning, raise the
version and add a step to `upgrades`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from corras_cli.core.decide.experience import Experience
from corras_cli.core.decide.familiarity import Familiarity
from corras_cli.core.decide.policy import Policy
from corras_cli.core.decide.simulation import Schedules
from corras_cli.core.measure import Measure
from corras_cli.core.models.base import Convergence
from corras_cli.core.models.forest import Forest
from corras_cli.core.models.linear import Linear
from corras_cli.core.models.neighbours import Neighbours, ScoreSpace
from corras_cli.core.models.neural import Network
from corras_cli.core.models.preprocessing import Encoder, Imputer, Ranks, Standardiser
from corras_cli.core.models.quadratic import Quadratic
from corras_cli.core.models.tree import Tree
from corras_cli.core.models.trees import Trees
from corras_cli.core.settings import Settings
from corras_cli.scenario import Extractor
from corras_cli.selection.decision import Terms
from corras_cli.selection.fingerprints import Fingerprints

VERSION = 3
MODEL = (
    "settings terms policy features levels extractor importance steps only_noise wrong_share "
    "seen familiarity fitted_by identities"
)
RECORDS: dict[str, tuple[type, str]] = {
    "Settings": (
        Settings,
        "model loss lambda_ paper feature_costs steps keep seed trees leaf_size leaves epsilon "
        "gamma pairs censored max_iterations hidden learning_rate batch_size validation_fraction "
        "check_every patience max_epochs",
    ),
    "Terms": (Terms, "solvers measure scores passed_over"),
    "Measure": (Measure, "cutoff maximize unit"),
    "Extractor": (Extractor, "kind version"),
    "Fingerprints": (Fingerprints, "names contents"),
    "Familiarity": (Familiarity, "quantiles whitening points reach blanks_are_usual"),
    "Policy": (Policy, "experience early encoder model space raw_scores lambda_ convergence"),
    "Experience": (Experience, "values ranks timed means feature_cost"),
    "Schedules": (Schedules, "solver length"),
    "Convergence": (Convergence, "converged steps unit"),
    "Encoder": (Encoder, "source level stages"),
    "Ranks": (Ranks, "knots ranks bounds"),
    "Imputer": (Imputer, "mean"),
    "Standardiser": (Standardiser, "mean scale"),
    "ScoreSpace": (ScoreSpace, "rows points"),
    "Forest": (Forest, "combinations trees"),
    "Trees": (Trees, "roots column threshold links members"),
    "Tree": (Tree, "threshold above children leaves sizes"),
    "Neighbours": (Neighbours, "index weight"),
    "Linear": (Linear, "weights intercept"),
    "Quadratic": (Quadratic, "weights intercept"),
    "Network": (Network, "hidden output"),
}
_NAMES = {kind: name for name, (kind, _) in RECORDS.items()}
Plain = dict[str, Any]


def plain_record(record: object, fields: str = MODEL) -> Plain:
    return {name: to_plain(getattr(record, name)) for name in fields.split()}


def to_plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"dtype": value.dtype.str, "shape": list(value.shape), "bytes": value.tobytes()}
    if name := _NAMES.get(type(value)):
        return {"type": name, **plain_record(value, RECORDS[name][1])}
    if isinstance(value, Mapping):
        # Pairs, so that a user's names are never mistaken for the keys above.
        return {"items": [to_plain(item) for item in value.items()]}
    if isinstance(value, tuple | list):
        return [to_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def arguments(record: Plain, fields: str = MODEL) -> dict[str, Any]:
    return {name: from_plain(record[name]) for name in fields.split()}


def from_plain(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(from_plain(item) for item in value)
    if not isinstance(value, dict):
        return value
    if "dtype" in value:
        return np.frombuffer(value["bytes"], value["dtype"]).reshape(value["shape"])
    if "items" in value:
        return dict(from_plain(value["items"]))
    kind, fields = RECORDS[value["type"]]
    return kind(**arguments(value, fields))
