import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
from samples import Sample

from corras_cli import Selector, evaluate
from corras_cli.evaluation.report import summarise
from corras_cli.report.charts.costs import solver_cactus
from corras_cli.report.page.document import page
from corras_cli.report.plots import write_plot


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_the_page_is_whole_and_names_stay_text(corras, sample, tmp_path, monkeypatch):
    solvers = ["<script>a</script>", '"><img src=x>', "</style>&amp;"]
    names = [f"<iframe>{name}" for name in sample.names]
    data = replace(sample, solvers=solvers, names=names).written(tmp_path)
    monkeypatch.setattr("sys.argv", ["corras", "evaluate", "my data"])
    command = "evaluate", *data.arguments, "--model", "linear", "--cores", 2, "--html"
    assert corras(*command, "r.html").code == 0
    html = (tmp_path / "r.html").read_text("utf-8")
    parsed = Parsed(html)
    assert not {"script", "img", "iframe", "link"} & set(parsed.tags)
    assert not {"src", "href"} & parsed.attributes
    assert not re.search(r"url\(|@import|http:|https:|nan", html)
    assert (parsed.tags.count("figure"), parsed.tags.count("title")) == (3, 241)
    for text in (
        *solvers[:2],
        "What to do",
        "loses most",
        "corras evaluate 'my data'",
        "cutoff 100",
    ):
        assert text in parsed.text
    (tmp_path / "notes.txt").write_text("mine")
    corras(*command, "notes.txt").refused("HTML page")


def test_a_failed_gate_leads_the_page(corras, sample, tmp_path):
    options = "--model", "linear", "--folds", 2, "--min-tau", 2, "--html", "r.html"
    assert corras("evaluate", *sample.arguments, *options).code == 1
    text = Parsed((tmp_path / "r.html").read_text("utf-8")).text
    assert text.index("must be at least 2") < text.index("What to do")


def test_the_page_does_not_grow_with_the_instances(model, tmp_path):
    scenario = Sample.make(2000, 1, "new").written(tmp_path).load()
    evaluation = evaluate(Selector.load(model), scenario)
    html = page(summarise(evaluation), "corras")
    assert html.count("<title>new") == 3000
    assert "A random 1,500 of the 2,000" in html


def test_the_solver_with_most_wins_is_never_grey(sample, tmp_path):
    times = np.random.default_rng(0).uniform(10, 20, (120, 14))
    times[:, 0] = np.where(np.arange(120) < 60, 1, 100)
    solvers = ["sprinter", *"abcdefghijklm"]
    data = replace(sample, solvers=solvers, times=times).written(tmp_path)
    write_plot(tmp_path / "p.svg", [solver_cactus(data.load(time_unit="min"))])
    drawn = (tmp_path / "p.svg").read_text()
    assert all(text in drawn for text in ("sprinter", "other solvers", "time (min)", "cutoff 100"))
    chart = solver_cactus(data.load())
    assert chart.up.label == "time"
    looks = [series.look for series in chart.legend.values()]
    assert len(
        {
            (look.dashes, look.marker, look.colour * (not look.dashes and not look.marker))
            for look in looks
        }
    ) == len(looks)
