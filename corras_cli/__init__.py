"""Pick the right solver for each problem instance, from recorded runtimes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

if TYPE_CHECKING:
    from corras_cli.core.settings import Settings as Settings
    from corras_cli.data.load import load_scenario as load_scenario
    from corras_cli.errors import InputError as InputError
    from corras_cli.evaluation.comparison import Comparison as Comparison
    from corras_cli.evaluation.comparison import compare as compare
    from corras_cli.evaluation.evaluated import Evaluation as Evaluation
    from corras_cli.evaluation.protocols import cross_validate as cross_validate
    from corras_cli.evaluation.saved import evaluate as evaluate
    from corras_cli.io.datasets.options import DataOptions as DataOptions
    from corras_cli.parallel import Workers as Workers
    from corras_cli.portfolio.api import Choice as Choice
    from corras_cli.portfolio.api import Portfolio as Portfolio
    from corras_cli.portfolio.racing.result import Result as Result
    from corras_cli.scenario import Scenario as Scenario
    from corras_cli.selection.decision import Decision as Decision
    from corras_cli.selection.selector import Selector as Selector

_MODULES = {
    "Choice": "portfolio.api",
    "Comparison": "evaluation.comparison",
    "DataOptions": "io.datasets.options",
    "Decision": "selection.decision",
    "Evaluation": "evaluation.evaluated",
    "InputError": "errors",
    "Portfolio": "portfolio.api",
    "Result": "portfolio.racing.result",
    "Scenario": "scenario",
    "Selector": "selection.selector",
    "Settings": "core.settings",
    "Workers": "parallel",
    "compare": "evaluation.comparison",
    "cross_validate": "evaluation.protocols",
    "evaluate": "evaluation.saved",
    "load_scenario": "data.load",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    # Imported on first use, so that each command pays only for what it needs.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
