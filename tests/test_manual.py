import doctest
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import nashgraph as ng
import pytest
from references import run_python

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.name)
def test_each_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples(page)), {"__name__": "example"})


def test_docstring_examples_give_what_they_show():
    names = [module.name for module in pkgutil.iter_modules(ng.__path__) if module.name[0] != "_"]
    results = [doctest.testmod(import_module(f"nashgraph.{name}")) for name in names]
    assert sum(result.attempted for result in results) > 15
    assert sum(result.failed for result in results) == 0


def test_the_reference_covers_every_public_name():
    reference = (ROOT / "docs" / "api.md").read_text("utf-8")
    names = [*ng.__all__, *ng.metrics.__all__, *ng.theory.__all__, *ng.plot.__all__]
    names += [name for name in dir(ng.Game) if name[0] != "_"]
    assert [name for name in names if name not in reference] == []


def test_the_quickstart_recovers_its_planted_game():
    shown = run_python((ROOT / "examples" / "quickstart.py").read_text("utf-8"))
    assert "edge F1:       1.000" in shown
    assert "1000 of 1000" in shown
