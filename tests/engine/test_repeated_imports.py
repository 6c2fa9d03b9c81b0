"""A kernel's history loses only the imports that change nothing."""

import pytest
from rlgrade.notebook.repeats import without_repeated_imports

from rlgrade.submission.cells import Cell


def thinned(*texts):
    cells = [Cell(f"cell [{number}]", text) for number, text in enumerate(texts, 1)]
    return [cell.text for cell in without_repeated_imports(cells, ["sums"])]


def test_a_repeated_import_is_blanked_and_the_lines_keep_their_numbers():
    text = "%%time\nimport os\nfrom math import (\n    e,\n    pi,\n)\nx = 1"
    assert thinned(text, text) == [text, "%%time\n\n\n\n\n\nx = 1"]


@pytest.mark.parametrize(
    "texts",
    [
        ["from math import e", "e = 3", "from math import e"],
        ["from math import e", "from numpy import e", "from math import e"],
        ["from math import e", "from numpy import *", "from math import e"],
        ["from math import e", "del e", "from math import e"],
        ["from math import e", "from math import e, pi"],
        ["from math import e", "from math import e; x = 1"],
        ["from sums import total", "from sums import total"],
    ],
)
def test_an_import_that_may_change_something_stays(texts):
    assert thinned(*texts) == texts
