"""The page, from the advice down to the command that made it."""

from collections.abc import Iterable, Iterator
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from corras_cli import __version__
from corras_cli.errors import counted
from corras_cli.evaluation.report import Report
from corras_cli.report import evaluations
from corras_cli.report.advice import conclusion
from corras_cli.report.blocks import Listing
from corras_cli.report.charts.evaluation import (
    against_single_best,
    instance_map,
    learning_chart,
    policy_cactus,
)
from corras_cli.report.page.markup import prose, table, tag
from corras_cli.report.page.svg import figure_of
from corras_cli.report.rules import MISSING, action, condition
from corras_cli.selection.rules import Leaf, Node, tree_of
from corras_cli.selection.selector import Selector

SHOWN_LOSSES = 10
TERMS = {
    "PAR10": "The mean time, with ten times the cutoff for an unsolved instance.",
    "top pick": "Run the solver that the selector ranks first.",
    "schedule": "Run the selector's plan, which may give several solvers a slice of the time.",
    "single best": "The one solver that turned out best on these instances.",
    "trained single best": "The one solver that was best on the training instances.",
    "fixed portfolio": "A solver on each core: the team that was best on the training instances.",
    "fixed schedule": "One plan for all instances, made without features.",
    "virtual best": "The best solver of each instance, as if it were known in advance.",
    "gap closed": "How far a policy gets from the single best (0) to the virtual best (1).",
    "τ": "How well the ranking agrees with the solvers' real order, from −1 to 1.",
}


def _blocks(blocks: Iterable[Listing | str]) -> Iterator[Element]:
    for block in blocks:
        if isinstance(block, str):
            yield tag("p", block)
        else:
            if block.title:
                yield tag("h2", block.title)
            yield table(block)


def _head(title: str) -> Element:
    style = tag("style")
    style.text = files(__package__).joinpath("style.css").read_text("utf-8")
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    return tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("title", f"{title}: corras evaluation"),
        style,
    )


def _card(heading: str, text: str, tone: str) -> Element:
    return tag("li", tag("h2", heading), tag("p", *prose(text[0].upper() + text[1:])), class_=tone)


def _cards(report: Report) -> Element:
    """A failed gate leads the page, and then comes what to do."""
    cards = [_card("Gate failed", f"{check}.", "failed") for check in report.failures]
    *reasons, remedy = conclusion(report).items()
    cards += [_card(*remedy, "action"), *(_card(*reason, "reason") for reason in reasons)]
    return tag("ul", *cards, class_="cards")


def _terms(results: Listing) -> Element:
    shown = [*results.header, *(str(row[0]) for row in results.rows)]
    used = (term for term in TERMS if any(name.startswith(term) for name in shown))
    return tag("dl", *(part for term in used for part in (tag("dt", term), tag("dd", TERMS[term]))))


def _branches(node: Node, unit: str | None) -> Element:
    if isinstance(node, Leaf):
        return tag("b", action(node, unit))
    sides = (node.passed, True), (node.failed, False)
    items = (
        tag("li", f"{condition(node.test, holds)}: ", _branches(side, unit))
        for side, holds in sides
    )
    return tag("ul", *items, class_="tree")


def _tree(selector: Selector | None) -> Iterator[Element]:
    if selector:
        yield tag("h2", "The tree")
        yield _branches(tree_of(selector), selector.measure.unit)
        yield tag("p", MISSING, class_="quiet")


def page(report: Report, command: str, tree: Selector | None = None) -> str:
    """`tree` is the tree model to show: the saved one, or a fit on all of the data."""
    evaluation, scenario = report.evaluation, report.evaluation.scenario
    sizes = counted(len(scenario.instances), "instance"), counted(len(scenario.solvers), "solver")
    subtitle = f"{', '.join(sizes)}, {scenario.measure}. {evaluations.method_sentence(report)}"
    charts = [draw(evaluation) for draw in (policy_cactus, against_single_best, instance_map)]
    if report.curve:
        charts.append(learning_chart(report.curve))
    body = tag(
        "main",
        tag("h1", scenario.name),
        tag("p", subtitle, class_="quiet"),
        _cards(report),
        *_blocks([evaluations.short_table(report), *report.notes]),
        *_blocks(evaluations.requested_blocks(report)),
        *_tree(tree),
        tag("div", *map(figure_of, charts), class_="charts"),
        *_blocks(evaluations.detail_blocks(report, SHOWN_LOSSES)),
        tag("h2", "Terms"),
        _terms(evaluations.full_table(report)),
        tag("h2", f"Made by corras {__version__} with"),
        tag("pre", command),
    )
    root = tag("html", _head(scenario.name), tag("body", body), lang="en")
    return f"<!doctype html>\n{tostring(root, encoding='unicode', method='html')}\n"
