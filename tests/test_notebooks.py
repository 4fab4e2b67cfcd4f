"""The chapters as they are stored. `make notebooks` runs them."""

import inspect
import json
import re
from pathlib import Path

import pytest

from rnn_tutorial.exercises import EXERCISES

FOLDER = Path(__file__).parents[1] / "notebooks"
pytestmark = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda p: p.stem)


def cells(path, kind):
    return [c for c in json.loads(path.read_bytes())["cells"] if c["cell_type"] == kind]


def text(path, kind):
    return "\n".join("".join(cell["source"]) for cell in cells(path, kind))


def test_it_is_stored_from_one_clean_run(path):
    code = cells(path, "code")
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell["outputs"]]
    assert not [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"]
    assert path.stat().st_size < 1_500_000


def test_its_links_lead_somewhere(path):
    links = re.findall(r"\]\((\S+\.ipynb)\)", text(path, "markdown"))
    assert links and all((FOLDER / link).exists() for link in links)


def test_its_exercises_match_their_solutions(path):
    names = re.findall(r"exercises\.check\((\w+)\)", text(path, "code"))
    assert 2 <= len(names) <= 3
    for name in names:
        arguments = ", ".join(inspect.signature(EXERCISES[name].solution).parameters)
        assert f"def {name}({arguments}): ..." in text(path, "code")
