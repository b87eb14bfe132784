"""A sweep's finished work: a small file per fold, named after all that went into it."""

from dataclasses import asdict, dataclass
from hashlib import blake2b
from pathlib import Path

import numpy as np

from corras_cli.core import method
from corras_cli.core.models.tree import TREE
from corras_cli.core.settings import Settings
from corras_cli.errors import InputError
from corras_cli.evaluation.splits import Split
from corras_cli.io.files.atomic import check_output, write_file, writing
from corras_cli.io.files.versioned import check_format, read_json, stamped, to_json
from corras_cli.scenario import Scenario

KIND, VERSION = "sweep checkpoint", 1
METHOD = 3
"""Raise it when a change of code alters a fit's results, and let `find` say which still serve."""
Sums = list[float | None]
"""A fold's instances, top picks' costs, schedules' costs, τ, and instances with a τ, added up."""
Scores = dict[str, Sums]
"""Each λ has its sums here."""
_FIRST_DEFAULTS = {
    **{"loss": "pl", "lambda_": 0.5, "feature_costs": True, "steps": "auto", "seed": 0},
    **{"trees": None, "leaf_size": 2, "epsilon": 1.0, "gamma": None, "pairs": None, "keep": None},
    **{"censored": False, "max_iterations": 100, "hidden": 32, "learning_rate": 1e-3},
    **{"batch_size": 128, "validation_fraction": 0.3, "check_every": 8, "patience": 8},
    **{"max_epochs": 1000},
}
"""The settings that the keys of method 1 leave out."""
_SECOND_NUMBERS = {"LEAST_TREES": 50, "LEAST_SCOUTS": 20, "TRIAL_TREES": 15, "TRIAL_NEIGHBOURS": 24}
"""Method 2 had these larger samples. Its results differ as another seed's do, so they serve."""


def _hash(inputs: object) -> str:
    return blake2b(repr(inputs).encode(), digest_size=16).hexdigest()


@dataclass(frozen=True, eq=False)
class Work:
    """One model and loss on one fold, at any λ."""

    scenario: Scenario
    digest: str
    """The scenario's, which is too slow to compute for each fold."""
    split: Split
    settings: Settings
    scheduled: bool

    def _settings(self) -> dict[str, object]:
        """Only the tree's keys hold its setting, so the other models' stay as they were stored."""
        settings = asdict(self.settings)
        if self.settings.model != TREE:
            del settings["leaves"]
        return settings

    def key(self, version: int) -> str:
        """Hash the data's digest, the method with its tuned numbers, the settings and the rows."""
        settings = self.settings
        tuned = {name: value for name, value in vars(method).items() if name.isupper()}
        tuned |= _SECOND_NUMBERS if version == 2 else {}
        chosen = self._settings(), settings.weight_decay, settings.pairs_per_instance
        rows = self.split.training.tolist(), self.split.testing.tolist()
        return _hash((version, tuned, self.digest, chosen, self.scheduled, rows))

    def first_key(self) -> str | None:
        """Return the key under method 1 for the paper's ranking, which alone is still the same."""
        if self.scheduled or not self.settings.paper:
            return None
        split = self.split
        other_folds = (split.numbers != split.fold) & (split.numbers != split.outer)
        values = self.scenario.features.values[split.training]
        # With no feature that varies, the ranking is not the paper's.
        varied = (np.fmin.reduce(values) < np.fmax.reduce(values)).any()
        if len(split.training) != other_folds.sum() or not varied:
            return None
        given = sorted(self._settings().items() - _FIRST_DEFAULTS.items())
        inputs = 1, self.digest, given, self.scheduled, split.fold, split.outer
        return _hash((inputs, split.numbers.tolist()))

    def find(self, directory: Path) -> Scores:
        first = self.first_key()
        earlier = _read(directory, first) if first else {}
        # Method 1 chooses λ in another way.
        earlier.pop("auto", None)
        return earlier | _read(directory, self.key(2)) | _read(directory, self.key(METHOD))

    def write(self, directory: Path, scores: Scores) -> None:
        key = self.key(METHOD)
        document = stamped(KIND, VERSION, {"key": key, "scores": scores})
        write_file(directory / f"{key}.json", to_json(document))


def _read(directory: Path, key: str) -> Scores:
    path = directory / f"{key}.json"
    try:
        document = read_json(path, KIND)
    except InputError:
        # Absent or damaged: either way, the work is done again.
        return {}
    check_format(document, KIND, VERSION, path)
    return dict(document.get("scores", {})) if document.get("key") == key else {}


def prepare_checkpoints(directory: Path) -> None:
    if directory.exists() and not directory.is_dir():
        raise InputError(f"--resume {directory} can't be made a directory. Choose another.")
    with writing(directory):
        directory.mkdir(parents=True, exist_ok=True)
    check_output(directory / "checkpoint")
