"""Bring the runs that earlier versions of corras recorded up to date, each of them once."""

import io
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from corras_cli.errors import InputError, counted, listed
from corras_cli.portfolio.checking.contents import Contents
from corras_cli.portfolio.collecting.campaign import Campaign
from corras_cli.portfolio.collecting.identity import key_of, named_files
from corras_cli.portfolio.collecting.instance_cache import cached_instance
from corras_cli.portfolio.collecting.jobs import Job
from corras_cli.portfolio.collecting.keys import basis, patterns
from corras_cli.portfolio.collecting.recorder import Recorder
from corras_cli.portfolio.journal import Record
from corras_cli.portfolio.solvers.answers import BY_EXIT_CODE
from corras_cli.portfolio.solvers.instances import BrokenInstanceError
from corras_cli.portfolio.solvers.preparation import supported, unsupported
from corras_cli.portfolio.solvers.solver import UNREAD, Run, Solver
from corras_cli.portfolio.solvers.trial import FIRST_SEED
from corras_cli.scenario import Status

_ALWAYS_READ_RIGHT = {"crlf", "trailer", "wrapped_clauses"}
"""corras 0.2 saw to it that every preset read these constructs right."""
_READ_RIGHT_OR_REFUSED = {"free_layout", "wrong_counts", "no_header", "late_header", "no_rows"}
"""A solver that can't read one of these constructs ends with an error."""


def _first_version_runs(campaign: Campaign) -> Iterator[tuple[Job, Record]]:
    """Match jobs with the records of corras 0.1, which have no time of ending."""
    records = campaign.records
    by_label = {record.label: record for record in records.values() if not record.ended}
    later = {record.label for record in records.values() if record.ended}
    bases = {t: basis(t, campaign.portfolio.memory, campaign.scored) for t in campaign.tools}
    for job in (job for job in campaign.each_job() if job.label in by_label):
        if digest := campaign.manifest.entries[job.instance].digest:
            record = records.get(key_of(bases[job.tool], job.instance, digest))
        else:
            # Only the name can be matched, as the file isn't at hand.
            last = by_label[job.label]
            is_short = last.stopped == "timeout" and last.wall < job.tool.seconds
            record = None if is_short or job.label in later else last
        if record:
            yield job, record


def _could_have_run(job: Job, campaign: Campaign) -> bool:
    """Tell whether the job is one of corras 0.1, which had no repetitions, `env` or patterns."""
    program = job.tool.program
    if job.seed != FIRST_SEED or job.tool.name in campaign.manifest.rounds:
        return False
    if not program.command or program.command.env:
        return False
    return not isinstance(program, Solver) or campaign.scored or patterns(program) == (None, None)


def _converted(job: Job, record: Record) -> Record:
    record = replace(record, key=job.key, ended=time.time())
    if not isinstance(solver := job.tool.program, Solver):
        return record
    score = solver.reader.read(io.BytesIO(record.output.encode())).objective
    return replace(record, answer=BY_EXIT_CODE.get(record.code, UNREAD), objective=score)


def _is_doubtful(job: Job, record: Record, scored: bool) -> bool:
    program = job.tool.program
    is_success = isinstance(program, Solver) and program.status(record) == Status.OK
    if is_success and record.answer == UNREAD and not scored:
        return True
    return not job.paths or bool(program.command and named_files(program.command))


def adopt_first_version(
    campaign: Campaign, recorder: Recorder, unknown: Collection[str], tell: Callable[[str], None]
) -> None:
    """Record 0.1's runs under today's keys. The scenario had only the names of the `unknown`."""
    if all(record.ended for record in campaign.records.values()):
        return
    matches = list(_first_version_runs(campaign))
    unmatched = set(unknown) - {job.instance for job, _ in matches}
    if clashes := sorted(unmatched & campaign.manifest.files.keys()):
        raise InputError(
            f"The scenario already has {counted(len(clashes), 'instance')} of the same name, "
            f"measured on other contents or with other solvers: {listed(clashes, 3)}. Rename the "
            "files or move them into a subdirectory, or choose another --output."
        )
    adopted = {
        job: _converted(job, record)
        for job, record in matches
        if job.key not in campaign.records and _could_have_run(job, campaign)
    }
    recorder.add(list(adopted.values()))
    doubtful = {
        job.tool.name for job, r in adopted.items() if _is_doubtful(job, r, campaign.scored)
    }
    if names := sorted(doubtful):
        tell(
            f"Warning: the runs of {listed(names)} by corras 0.1 are reused, but it recorded "
            "neither answers nor scripts, so corras can't tell whether they still hold. To measure "
            f"them again, add --redo {','.join(names)}."
        )


def misread(solver: Solver, run: Run, contents: Contents) -> str | None:
    """Return the construct for which a stored run must be measured again, or None if it holds."""
    if run.examined or not solver.preset:
        return None
    status, missing = solver.status(run), contents.constructs - supported(solver)
    if status == Status.NOT_APPLICABLE and unsupported(solver, contents):
        return None
    if contents.script and status == Status.CRASH:
        # The preset lacked the options for these, or took their errors for a failure.
        missing = contents.constructs - {"smt2", "models"}
    if contents.script and run.answer and status == Status.OK:
        is_whole = run.answer.count(",") + 1 == sum(contents.script.replies)
        return None if is_whole else "several_queries"
    if solver.preset.name == "highs" and run.code and run.answer == "optimal":
        # Its exit code after a warning was taken for a crash, and its objective wasn't kept.
        return "warnings"
    if contents.format == "wcnf" and run.objective is None and run.code in solver.success:
        # A solution that costs nothing was taken for one without a proof.
        missing |= {"no_costs"} if status == Status.TIMEOUT else set()
    if status != Status.CRASH:
        missing -= _READ_RIGHT_OR_REFUSED
    return min(missing - _ALWAYS_READ_RIGHT, default=None)


def drop_misread_runs(campaign: Campaign, recorder: Recorder, tell: Callable[[str], None]) -> None:
    """Drop the runs of corras 0.2 whose preset misread the instance, and mark the others."""
    dropped: dict[Job, str] = {}
    for instance, jobs in campaign.jobs.items():
        stored = ((job, campaign.records.get(job.key)) for job in jobs if job.paths)
        if not (old := {job: record for job, record in stored if record and not record.examined}):
            continue
        try:
            with cached_instance(recorder.runner, jobs[0].paths) as files:
                contents = files.read(recorder.runner)
        except BrokenInstanceError as error:
            recorder.broken[instance] = str(error)
            continue
        for job, record in old.items():
            solver = job.tool.program
            if isinstance(solver, Solver) and (construct := misread(solver, record, contents)):
                dropped[job] = construct
                del campaign.records[job.key]
        kept = (record for job, record in old.items() if job not in dropped)
        recorder.add([replace(record, examined=True, ended=time.time()) for record in kept])
    if dropped:
        tell(
            f"{counted(len(dropped), 'stored run')} will be measured again, as an earlier preset "
            f"misread {listed(sorted(set(dropped.values())))}: {listed(j.label for j in dropped)}."
        )
