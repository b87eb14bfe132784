"""The manifest lists the instances that were added to a scenario, and how often each is run."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

from corras_cli.errors import InputError, counted, listed
from corras_cli.io.aslib.arff import read_arff
from corras_cli.io.files.atomic import write_file
from corras_cli.io.files.versioned import check_format, read_json, stamped, to_json
from corras_cli.portfolio.collecting.identity import digest, key_of
from corras_cli.portfolio.journal import Journal

KIND, VERSION = "roster", 2
"""Stored manifests bear this name. Version 1 knew no instances of several files."""
InstanceFiles = Mapping[str, tuple[Path, ...]]
"""This maps the name of each instance to its files."""


def _joint_digest(paths: tuple[Path, ...]) -> str:
    return key_of(*map(digest, paths)) if len(paths) > 1 else digest(paths[0])


@dataclass(frozen=True)
class Entry:
    """An entry describes an instance. Its paths are relative, so that a project can be moved.

    All is empty for an instance of which only the name is known.
    """

    path: str = ""
    source: str = ""
    """The instance was found in this directory or list."""
    digest: str = ""
    more: list[str] = field(default_factory=list)
    """These are its further files."""

    @property
    def paths(self) -> tuple[str, ...]:
        return self.path, *self.more

    def clashes_with(self, other: "Entry") -> bool:
        """Tell whether the other has different files with different contents."""
        return bool(self.path) and self.paths != other.paths and self.digest != other.digest


@dataclass(frozen=True)
class Manifest:
    scenario: Path
    entries: Mapping[str, Entry] = field(default_factory=dict)
    rounds: Mapping[str, int] = field(default_factory=dict)
    """This counts how often the runs of each solver, or of `features`, were thrown away."""
    repetitions: int = 1

    @classmethod
    def read(cls, journal: Journal) -> "Manifest":
        scenario = journal.scenario.resolve()
        if not journal.manifest.exists():
            runs = scenario / "algorithm_runs.arff"
            names = read_arff(runs, "utf-8").columns[0] if runs.exists() else ()
            return cls(scenario, dict.fromkeys(names, Entry()))
        document = read_json(journal.manifest, KIND)
        check_format(document, KIND, VERSION, journal.manifest)
        try:
            entries = {name: Entry(**entry) for name, entry in document["instances"].items()}
            return cls(scenario, entries, document["rounds"], document["repetitions"])
        except (KeyError, TypeError, AttributeError):
            raise InputError(f"{journal.manifest} is damaged. Remove it.") from None

    def write(self, journal: Journal) -> None:
        content = {
            "instances": {name: asdict(entry) for name, entry in self.entries.items()},
            "rounds": self.rounds,
            "repetitions": self.repetitions,
        }
        write_file(journal.manifest, to_json(stamped(KIND, VERSION, content), indent=1))

    @cached_property
    def files(self) -> InstanceFiles:
        """Return the files that are still there. The finished runs on the others still count."""
        paths = {
            name: tuple(Path(os.path.normpath(self.scenario / path)) for path in entry.paths)
            for name, entry in self.entries.items()
        }
        return {name: own for name, own in paths.items() if all(map(Path.is_file, own))}

    def _relative(self, path: Path) -> str:
        # The file itself may be a link, whose name a solver goes by.
        real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        return os.path.relpath(real, self.scenario)

    def _refuse_clashes(
        self, old: Mapping[str, Entry], new: Mapping[str, Entry], source: Path
    ) -> None:
        if clashes := [name for name in old if name in new and old[name].clashes_with(new[name])]:
            raise InputError(
                f"The scenario already has {counted(len(clashes), 'instance')} of the same name "
                f"with other contents: {listed(clashes, 3)}, from "
                f"{os.path.normpath(self.scenario / old[clashes[0]].source)}. Rename the files "
                f"of {source} or move them into a subdirectory, or choose another --output."
            )

    def adding(self, source: Path, found: InstanceFiles) -> "Manifest":
        """Return a manifest with what `source` holds now, in place of what it held before."""
        origin, new = self._relative(source), {}
        for name, paths in found.items():
            first, *more = map(self._relative, paths)
            new[name] = Entry(first, origin, _joint_digest(paths), more)
        others = {name: entry for name, entry in self.entries.items() if entry.source != origin}
        # A file that another directory has brought under another name isn't added twice.
        known = {entry.paths for name, entry in others.items() if name not in new}
        new = {name: entry for name, entry in new.items() if entry.paths not in known}
        self._refuse_clashes(others, new, source)
        for name in others.keys() & self.files.keys() - new.keys():
            others[name] = replace(others[name], digest=_joint_digest(self.files[name]))
        return replace(self, entries=dict(sorted((others | new).items())))
