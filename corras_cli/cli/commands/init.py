"""`corras init`."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from corras_cli.cli.cutoffs import cutoff_option
from corras_cli.cli.instances import OptionalInstances, found_instances
from corras_cli.cli.options import ListFile, Pattern, option
from corras_cli.cli.terminal import Format, FormatOption, progress, show
from corras_cli.errors import InputError, counted
from corras_cli.features.folders import common_extractor, kind_or_none
from corras_cli.features.kinds import KINDS
from corras_cli.io.files.atomic import write_file
from corras_cli.io.files.compressed import suffix_of
from corras_cli.portfolio.config import read_solver
from corras_cli.portfolio.starter import (
    Candidate,
    candidates,
    check_replaceable,
    install_hints,
    yaml_text,
)
from corras_cli.report.blocks import Listing

_BY_HAND = (
    "For a solver of your own, write the YAML file yourself, with `cutoff: 60` and, under "
    '`solvers:`, a line such as `mine: "./mysolver {instance}"`.'
)


def _require_solvers(found: list[Candidate], instances: Path, title: str) -> None:
    if not found:
        raise InputError(
            f"corras knows no solver for the files in {instances}, which are not DIMACS, SMT-LIB, "
            f"MPS, LP, MiniZinc or ASP. {_BY_HAND}"
        )
    if not any(candidate.works for candidate in found):
        broken = [f"{c.name}: {c.problem}" for c in found if c.problem]
        looked = ", ".join(dict.fromkeys(candidate.preset.programs[0] for candidate in found))
        head = f"No solver for {title} was found on PATH that works ({looked}). Install some."
        raise InputError("\n  ".join([head, *broken, *install_hints(found), _BY_HAND]))


def _next_steps(found: list[Candidate], output: Path, given: list[str]) -> Iterator[str]:
    yield "  " + shlex.join(["corras", "collect", str(output), *given])
    if len(working := [candidate for candidate in found if candidate.works]) == 1:
        yield "With one solver there is nothing to choose from. Let corras find better settings:"
        yield "  " + shlex.join(["corras", "configure", str(output), *given, "--budget", "1"])
        if not read_solver(working[0].entry, Path()).space().parameters:
            yield f"For that, give {working[0].name} the `parameters` to try in {output}."
        yield "Or install another solver, or add your own to the file."
        yield from install_hints([candidate for candidate in found if not candidate.program])


def command(
    instances: OptionalInstances = None,
    list_file: ListFile = None,
    output: Annotated[
        Path, option("The YAML file to write.", "Output", "--output", "-o", metavar="FILE")
    ] = Path("solvers.yaml"),
    cutoff: Annotated[float, cutoff_option("Each run's time limit.", "Output")] = 60,
    style: FormatOption = Format.table,
    pattern: Pattern = "*",
) -> None:
    """Find the installed solvers that suit the instances, and write solvers.yaml.

    ```
    corras init instances/
    corras init --list instances.txt
    ```
    """
    check_replaceable(output)
    source, files = found_instances(instances, list_file, pattern, None, solvers=None)
    kinds = {name: kind_or_none(*own) for name, own in files.items()}
    kind = common_extractor(kinds, "Give instances of one kind, as with --pattern.").kind
    suffixes = {f".{suffix_of(path.name)}" for own in files.values() for path in own}
    with progress("Trying the solvers"):
        found = candidates(kind, suffixes)
    _require_solvers(found, source, KINDS[kind].title)
    write_file(output, yaml_text(kind, found, cutoff))
    rows = [(c.name, str(c.program or ""), c.state) for c in found]
    table = Listing("Solvers", ("solver", "program", "state"), rows)
    given = ["--list", str(source)] if list_file else [str(source)]
    given += ["--pattern", pattern] if pattern != "*" else []
    document: list[Listing | str] = [
        f"Found {counted(len(files), 'instance')} of the kind {kind}.",
        table,
        f"Wrote {output}, with a cutoff of {cutoff:g} s. Next:",
        *_next_steps(found, output, given),
    ]
    report = {
        "file": str(output),
        "kind": kind,
        "instances": len(files),
        "cutoff": cutoff,
        "solvers": [c.name for c in found if c.works],
        "left_out": {c.name: c.state for c in found if not c.works},
    }
    show(style, report, document, table)
