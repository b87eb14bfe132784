"""Read the YAML file, which says how to start each solver and the feature extractor."""

import difflib
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from corras_cli.errors import InputError, listed, quoted, raise_all
from corras_cli.features.kinds import AUTO, KIND_NAMES
from corras_cli.io.files import limits
from corras_cli.io.files.text import read_bytes
from corras_cli.io.files.yaml_text import as_list, parse_yaml
from corras_cli.judging import TOLERANCE, Judge
from corras_cli.portfolio.feature_source import FeatureSource
from corras_cli.portfolio.parameters.settings import PARAMETERS, Parameters, read_settings
from corras_cli.portfolio.solvers.answers import CONVENTIONAL, AnswerReader
from corras_cli.portfolio.solvers.commands import FOR_CHECKS, FOR_FEATURES, Command, split_words
from corras_cli.portfolio.solvers.presets import Preset, preset_named, preset_of, presets
from corras_cli.portfolio.solvers.solver import CODES_WITH_AN_ANSWER, Solver

_KEYS = ("cutoff", "solvers", "features", "memory", "goal", "check", "tolerance", "directory")
_PARAMETER_KEYS = ("settings", "parameters", "parameter_format")
_SOLVER_KEYS = (
    *("command", "preset", "program", "args", "env", "success", "answer", "objective"),
    *_PARAMETER_KEYS,
)
_FEATURE_COMMAND_KEYS = ("command", "timeout", "success", "env")
_FEATURE_KIND_KEYS = ("command", "timeout", "kind")
_OFF = ("none", "false", "no", "off")
_GOALS = {"minimize": False, "minimise": False, "maximize": True, "maximise": True}
T = TypeVar("T")


@dataclass(frozen=True)
class PortfolioConfig:
    cutoff: float
    solvers: Mapping[str, Solver]
    features: FeatureSource | None = None
    memory: float | None = None
    """Each run may take so many MiB."""
    check: Command | None = None
    judge: Judge = field(default_factory=Judge)
    verify: bool = True
    """corras checks solutions itself, unless the file says `check: none`."""
    document: Mapping[str, Any] = field(default_factory=dict)
    """This is the file as it was read."""

    @property
    def directory(self) -> Path:
        """Return where the commands run."""
        return next(iter(self.solvers.values())).command.directory

    @property
    def feature_cutoff(self) -> float:
        """Return the seconds that `collect` gives to one instance's features."""
        return (self.features and self.features.timeout) or self.cutoff

    def require_programs(self, solvers: Iterable[str], features: bool = True) -> None:
        commands = [self.check, *(self.solvers[name].command for name in solvers)]
        if features and self.features:
            commands.append(self.features.command)
        if absent := {c.words[0] for c in commands if c and not c.program()}:
            raise InputError(
                f"Not found, or not executable: {listed(sorted(absent))}. Install it, or give its "
                "path; a relative one starts with ./ from the directory of the YAML file."
            )


def _closest(word: str, known: Sequence[str]) -> str:
    return " or ".join(difflib.get_close_matches(word.lower(), known, 1) or known)


def _check_keys(entry: Mapping[str, Any], known: Sequence[str]) -> None:
    for key in entry:
        if key not in known:
            raise InputError(f"the key {quoted(key)} is unknown. Use {_closest(key, known)}.")


def _positive(value: Any, name: str, unit: str = " of seconds", example: float = 60) -> float:
    try:
        if 0 < float(value) < math.inf:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} must be a plain, positive number{unit}, such as `{name}: {example}`.")


def _words(value: Any, key: str, example: str) -> str | list[str]:
    if not value or not all(isinstance(word, str) for word in as_list(value)):
        raise InputError(f'it needs its {key} in quotes, as in `{key}: "{example}"`.')
    return value if isinstance(value, str) else list(value)


def _as_mapping(entry: Any) -> dict[str, Any]:
    """Return an entry with its keys. One without any is short for `command: …`."""
    return entry if isinstance(entry, dict) else {"command": entry}


def _env(entry: Mapping[str, Any]) -> dict[str, str]:
    env = entry.get("env") or {}
    if not isinstance(env, dict) or not all(
        re.fullmatch(r"[^=\0]+", name) and isinstance(value, str) for name, value in env.items()
    ):
        raise InputError('env must map names to values, as in `env: {OMP_NUM_THREADS: "1"}`.')
    return env


def _codes(entry: Mapping[str, Any]) -> Sequence[int]:
    codes = as_list(entry.get("success"))
    are_codes = codes and all(re.fullmatch("[0-9]{1,3}", str(code)) for code in codes)
    if "success" in entry and not are_codes:
        raise InputError("success must list exit codes, as in `success: [10, 20]`.")
    return list(map(int, codes))


def _pattern(entry: Mapping[str, Any], key: str) -> str | None:
    if key not in entry:
        return None
    pattern = entry[key]
    if not (isinstance(pattern, str) and pattern):
        raise InputError(f"{key} must be a regular expression in single quotes.")
    if "\b" in pattern:
        raise InputError(
            rf"{key} needs single quotes: in double ones, YAML reads \b as a backspace."
        )
    try:
        groups = re.compile(pattern).groups
    except re.error as error:
        raise InputError(f"{key} is no regular expression: {error}.") from None
    if key == "objective" and not groups:
        raise InputError(r"objective needs a group around the number, as in 'Cost: (\S+)'.")
    return pattern


def _preset(name: Any) -> Preset:
    if preset := preset_named(str(name).lower()):
        return preset
    raise InputError(
        f"there is no preset {quoted(str(name))}. Use {_closest(str(name), list(presets()))}, or "
        "give a command."
    )


def read_solver(entry: Any, directory: Path) -> Solver:
    if isinstance(entry, str) and preset_named(entry):
        entry = {"preset": entry}
    entry = _as_mapping(entry)
    _check_keys(entry, _SOLVER_KEYS)
    preset = _preset(entry["preset"]) if "preset" in entry else None
    words: Sequence[str]
    args = None
    if preset and "command" not in entry:
        args = split_words(_words(entry["args"], "args", "--sat")) if entry.get("args") else ()
        words = preset.words(entry.get("program") and str(entry["program"]), [*args, PARAMETERS])
    elif entry.keys() & {"args", "program"}:
        raise InputError("args and program go with a preset. Write them into the command instead.")
    else:
        words = split_words(_words(entry.get("command"), "command", "solver {instance}"))
    # A preset's space is read only if it is needed, to keep it out of each start of `run`.
    is_plain = entry.keys().isdisjoint(_PARAMETER_KEYS)
    known = preset or preset_of(words[:1])
    parameters = Parameters() if is_plain else Parameters.of(entry, known, directory)
    settings, env = read_settings(entry), _env(entry)
    filled, filled_env, settings_file = parameters.applied(settings, words, env)
    command = Command.parse(filled, directory, filled_env)
    answer, objective = _pattern(entry, "answer"), _pattern(entry, "objective")
    success = _codes(entry)
    tolerated: Sequence[int] = ()
    # If the command starts a known solver, its preset fills in the rest.
    if preset := preset or preset_of(command.started):
        reader = AnswerReader(preset.lines, answer, objective or preset.objective)
        success, tolerated = (success, ()) if success else (preset.success, preset.tolerated)
    else:
        reader = AnswerReader(CONVENTIONAL, answer, objective)
        success = success or (CODES_WITH_AN_ANSWER if answer else (0,))
    return Solver(
        command,
        reader,
        success,
        tolerated,
        preset,
        entry=entry,
        args=None if args is None else (*args, *parameters.words(parameters.values(settings))),
        family=repr((list(words), sorted(env.items()))),
        settings_file=settings_file,
    )


def _directory(value: Any, start: Path) -> Path:
    if not isinstance(value, str) or not (path := start / Path(value).expanduser()).is_dir():
        raise InputError(f"directory must be one that exists, as seen from {start.absolute()}.")
    return path.resolve()


def _solver_entries(entries: Any) -> dict[str, Any]:
    """Return each solver's entry by its name. A preset's name alone stands for that preset."""
    if isinstance(entries, list) and all(isinstance(e, str) and preset_named(e) for e in entries):
        entries = dict.fromkeys(entries)
    if not isinstance(entries, dict) or not entries:
        raise InputError(
            "solvers must map each solver's name to its preset or command, as in "
            "`z3: {preset: z3}`."
        )
    return {
        name: name if not entry and preset_named(name) else entry for name, entry in entries.items()
    }


def _features(entry: Any, directory: Path) -> FeatureSource | None:
    if entry in _OFF:
        return None
    entry = entry or AUTO
    is_word = isinstance(entry, str) and "{" not in entry and " " not in entry
    entry = {"kind": entry} if is_word else _as_mapping(entry)
    _check_keys(entry, _FEATURE_COMMAND_KEYS if "command" in entry else _FEATURE_KIND_KEYS)
    timeout = _positive(entry["timeout"], "timeout") if entry.get("timeout") else None
    if "command" in entry:
        words = _words(entry["command"], "command", "extractor {instance}")
        command = Command.parse(words, directory, _env(entry), FOR_FEATURES)
        return FeatureSource(command=command, success=tuple(_codes(entry) or [0]), timeout=timeout)
    if (kind := entry.get("kind", AUTO)) not in KIND_NAMES:
        raise InputError(
            f"{quoted(str(kind))} is no kind of instance. Use {', '.join(KIND_NAMES)} or none, or "
            "give a command with {instance}."
        )
    return FeatureSource(kind, timeout=timeout)


def _check(entry: Any, directory: Path) -> Command:
    entry = _as_mapping(entry)
    _check_keys(entry, ("command", "env"))
    words = _words(entry.get("command"), "command", "verify {instance} {stdout}")
    return Command.parse(words, directory, _env(entry), FOR_CHECKS)


def _maximizes(goal: Any) -> bool:
    if str(goal).lower() not in _GOALS:
        raise InputError("goal must be minimize or maximize.")
    return _GOALS[goal.lower()]


def read_portfolio(path: Path) -> PortfolioConfig:
    document = parse_yaml(read_bytes(path, limits.YAML_BYTES), path)
    problems: list[str] = []

    def attempt(read: Callable[..., T], *arguments: Any, place: str = "") -> T | None:
        """Note an error and go on, so that all of the file's problems are reported together."""
        try:
            return read(*arguments)
        except InputError as error:
            problems.append(f"{place}{error}")
            return None

    def optional(key: str, read: Callable[..., T], *arguments: Any, place: str = "") -> T | None:
        return attempt(read, document[key], *arguments, place=place) if document.get(key) else None

    attempt(_check_keys, document, _KEYS)
    cutoff = attempt(_positive, document.get("cutoff"), "cutoff")
    directory = optional("directory", _directory, path.parent) or path.parent
    solvers = {}
    for name, entry in (attempt(_solver_entries, document.get("solvers")) or {}).items():
        if solver := attempt(read_solver, entry, directory, place=f"solver {quoted(name)}: "):
            solvers[name] = solver
    features = attempt(_features, document.get("features"), directory, place="features: ")
    memory = optional("memory", _positive, "memory", " of MiB", 8000)
    verify = document.get("check") not in _OFF
    check = optional("check", _check, directory, place="check: ") if verify else None
    goal = optional("goal", _maximizes)
    judge = Judge(goal, optional("tolerance", _positive, "tolerance", "", 0.01) or TOLERANCE)
    raise_all(str(path), problems)
    assert cutoff
    return PortfolioConfig(cutoff, solvers, features, memory, check, judge, verify, document)
