import doctest
import inspect
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import nashgraph as ng
import pytest
from references import run_python
from sklearn.base import BaseEstimator

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.name)
def test_each_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples(page)), {"__name__": "example"})


def test_docstring_examples_give_what_they_show():
    names = [module.name for module in pkgutil.walk_packages(ng.__path__, "nashgraph.")]
    results = [doctest.testmod(import_module(name)) for name in names if "._core" not in name]
    assert sum(result.attempted for result in results) > 15
    assert sum(result.failed for result in results) == 0


def entries(*headings):
    """Return the code in the first cells of a section's tables, and at the start of its lines."""
    text = (ROOT / "docs" / "api.md").read_text("utf-8")
    sections = [text.split(f"## {heading}\n")[1].split("\n## ")[0] for heading in headings]
    starts = re.findall(r"^\| ([^|]+) \||^(`[^`]+`)", "\n".join(sections), re.MULTILINE)
    return [code for start in starts for code in re.findall(r"`([^`]+)`", "".join(start))]


def names_of(*headings):
    return {re.match(r"[\w.]+", entry)[0] for entry in entries(*headings)}


def public(owner):
    return {name for name in dir(owner) if name[0] != "_"}


def test_each_member_of_a_game_has_an_entry_and_each_entry_a_member():
    listed = {name.removeprefix("Game.") for name in names_of("Games")}
    assert listed - set(ng.__all__) == public(ng.Game([[0]], 1))


def test_each_parameter_and_result_of_the_learner_has_an_entry(X):
    model = ng.GameLearner().fit(X)
    inherited = public(BaseEstimator) | {name for name in public(model) if "_request" in name}
    listed = {name for name in names_of("Learning") if name.split(".")[0] not in ng.__all__}
    assert listed == public(model) - inherited


def test_each_function_of_the_modules_has_an_entry():
    functions = {
        f"{module}.{name}"
        for module in ("metrics", "theory", "plot", "datasets")
        for name in getattr(ng, module).__all__
        if inspect.isfunction(getattr(getattr(ng, module), name))
    }
    assert names_of("Modules") == functions | {"show_config"}


@pytest.mark.parametrize("function", [ng.solve, ng.solve_path, ng.alpha_max])
def test_the_solvers_signatures_show_every_keyword(function):
    keywords = names_of("Solving") - set(ng.__all__)
    assert len(keywords) == 9
    assert keywords | {"tol", "max_iter", "n_threads"} < set(inspect.signature(function).parameters)


def test_the_quickstart_recovers_its_planted_game():
    shown = run_python((ROOT / "examples" / "quickstart.py").read_text("utf-8"))
    assert "edge F1:       1.000" in shown
    assert "1000 of 1000" in shown
