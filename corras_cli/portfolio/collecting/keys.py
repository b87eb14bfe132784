"""Each job has a key, under which the journal holds its run.

Keys are stored, so any change to what goes into one has users' runs made again.
"""

from collections.abc import Callable
from dataclasses import replace

from corras_cli.io.files.limits import MIB
from corras_cli.portfolio.collecting.identity import digest, key_of
from corras_cli.portfolio.collecting.jobs import Job, Tool
from corras_cli.portfolio.collecting.manifest import Manifest
from corras_cli.portfolio.feature_source import FeatureSource
from corras_cli.portfolio.solvers.commands import Command
from corras_cli.portfolio.solvers.solver import Solver

_FIRST_ARGUMENTS = {
    "cbc": "{instance} {options} timeMode elapsed sec {cutoff_ms}e-3 randomCbcSeed {seed} {args} "
    "solve solu {output}",
    "glpsol": "{options} --tmlim {cutoff} {args} {instance} -o {output}",
    "minizinc": "{args} {instance}",
    "clingo": "{args} {instance}",
}
"""A key holds these words in place of a preset's own, so that mending a preset repeats no run."""
NUMBER = r"(?<![\w.])([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
"""A key holds this pattern for a run that is scored by the last number that it prints."""


def patterns(program: Solver | FeatureSource) -> object:
    """Return how the output is read. Of a solver's patterns, only the user's own count."""
    if isinstance(program, FeatureSource):
        return program.extractor
    if program.scores:
        return None, NUMBER
    reader = program.reader
    return reader.answer, None if program.uses_preset_objective else reader.objective


def _words(program: Solver | FeatureSource) -> tuple[str, ...]:
    if not isinstance(program, Solver) or not program.preset or program.args is None:
        return program.command.words if program.command else ()
    arguments = _FIRST_ARGUMENTS.get(program.preset.name, program.preset.arguments)
    words = replace(program.preset, arguments=arguments, threads=()).words(
        program.command.words[0], program.args
    )
    return Command.parse(words, program.command.directory).words


def basis(tool: Tool, memory: float | None, scored: bool) -> tuple[object, ...]:
    """Return the part of a key that has been the same in every version of corras."""
    program, command = tool.program, tool.program.command
    # A configuration is named only after its search, whose runs must count for it all the same.
    name = "" if isinstance(program, Solver) and program.settings else tool.name
    output = MIB if isinstance(program, FeatureSource) else 1000 * scored
    binary = digest(command.program() if command else None)
    return name, _words(program), binary, tool.seconds, memory, output


def job_maker(
    tool: Tool, memory: float | None, manifest: Manifest, scored: bool
) -> Callable[[str, int], Job]:
    """Return the function that gives the tool's job for an instance and a seed."""
    program, command = tool.program, tool.program.command
    env = sorted(command.env.items()) if command else []
    binaries = [digest(command.program(word)) for word in command.started] if command else [""]
    redone = manifest.rounds.get(tool.name, 0)
    setup = key_of(basis(tool, memory, scored), binaries, env, patterns(program), redone)

    def job(name: str, seed: int) -> Job:
        key = key_of(setup, name, manifest.entries[name].digest, seed)
        return Job(tool, name, manifest.files.get(name, ()), seed, key)

    return job
