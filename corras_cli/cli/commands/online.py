"""These commands of `corras online` work on a state file."""

import math
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from corras_cli.cli.options import Seed, names, option
from corras_cli.cli.terminal import Format, FormatOption, results, show, show_record
from corras_cli.errors import InputError, counted, quoted
from corras_cli.io.tabular.statuses import failure_of
from corras_cli.online import state as online
from corras_cli.online.state import Feedback
from corras_cli.report.blocks import Listing, bar, figure, safe_for

StateFile = Annotated[
    Path, typer.Argument(metavar="STATE", help="The JSON file that wrappers share.")
]
FeedbackOption = Annotated[
    Feedback, option("Whether every solver's time is seen, or only the chosen one's.", "Learner")
]


def init(
    state: StateFile,
    solvers: Annotated[list[str], option("The solvers to choose among.", "Learner", metavar="A,B")],
    cutoff: Annotated[float, option("The runs' time limit.", "Learner", metavar="TIME")],
    feedback: FeedbackOption = Feedback.full,
    seed: Seed = 0,
    style: FormatOption = Format.table,
) -> None:
    """Start a state file.

    ```
    corras online init state.json --solvers A,B,C --cutoff 60
    ```
    """
    online.init(state, names(solvers), cutoff, feedback.value, seed)
    document = [f"Wrote {state}. Next:", f"  corras online choose {shlex.quote(str(state))}"]
    show_record(style, {"file": str(state), "feedback": feedback.value}, document)


def choose(state: StateFile, style: FormatOption = Format.table) -> None:
    """Print a solver, a tab, and the ticket for its update.

    ```
    read -r solver ticket < <(corras online choose state.json)
    ```
    """
    choice = online.choose(state)
    if style == Format.table:
        with results():
            print(safe_for(sys.stdout, choice.solver), choice.ticket, sep="\t")
    else:
        record = vars(choice)
        show_record(style, record, [Listing("", list(record), [list(record.values())])])


def _time(text: str) -> tuple[str, float]:
    solver, _, value = text.rpartition("=")
    try:
        return solver, math.inf if failure_of(value) else float(value)
    except ValueError:
        raise InputError(
            f"{quoted(text)} is not SOLVER=TIME, SOLVER=timeout or SOLVER=crash."
        ) from None


def update(
    state: StateFile,
    ticket: Annotated[str, typer.Argument(metavar="TICKET", help="As `choose` printed it.")],
    times: Annotated[
        list[str], typer.Argument(metavar="SOLVER=TIME...", help="A time, timeout or crash.")
    ],
    style: FormatOption = Format.table,
) -> None:
    """Report how an instance went.

    ```
    corras online update state.json "$ticket" A=3.2 B=timeout C=crash
    ```
    """
    parsed = dict(map(_time, times))
    if len(parsed) < len(times):
        raise InputError("A solver is given twice. Give each one's time once.")
    updates = online.update(state, ticket, parsed).updates
    # Silent by default, since wrappers call it between their own output.
    if style != Format.table:
        show_record(style, {"updates": updates}, [f"{counted(updates, 'update')} so far."])


def status(state: StateFile, style: FormatOption = Format.table) -> None:
    """Show each solver's chance to be chosen next.

    ```
    corras online status state.json
    ```
    """
    now = online.read_state(state)
    chances = dict(zip(now.solvers, now.probabilities(), strict=True))
    report = {
        "feedback": now.feedback,
        "updates": now.updates,
        "open_tickets": len(now.open_tickets),
    }
    rows = [(solver, chance, chance) for solver, chance in chances.items()]
    table = Listing("", ("solver", "chance", ""), rows, {"chance": "{:.1%}".format, "": bar})
    paid = "" if now.par10 is None else f", with a PAR10 of {figure(now.par10)}"
    sentence = (
        f"{counted(now.updates, 'update')}{paid}; {counted(len(now.open_tickets), 'open ticket')}."
    )
    plain = Listing("", ("solver", "probability"), list(chances.items()))
    show(style, {**report, "par10": now.par10, "probabilities": chances}, [table, sentence], plain)
