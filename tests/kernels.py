"""Working in a built notebook as a student does, in a real kernel."""

import contextlib
import shutil
import sys
import textwrap

import nbformat
from nbclient import NotebookClient

PATIENCE = 120  # Seconds, for one cell.


def hand_out(built, folder, zip_name="handout.zip"):
    """Put the notebook and the zip in a student's folder."""
    folder.mkdir(exist_ok=True)
    shutil.copy(built / "handout.ipynb", folder)
    shutil.copy(built / "handout.zip", folder / zip_name)
    return folder


def code_cells(path):
    cells = nbformat.read(path, as_version=4).cells
    return [cell.source for cell in cells if cell.cell_type == "code"]


@contextlib.contextmanager
def opened(folder, python=sys.executable, **options):
    """Open the folder's handout.ipynb in a new kernel."""
    notebook = nbformat.read(folder / "handout.ipynb", as_version=4)
    client = NotebookClient(
        notebook,
        allow_errors=True,
        interrupt_on_timeout=True,
        resources={"metadata": {"path": str(folder)}},
    )
    client.km = client.create_kernel_manager()
    client.km.kernel_spec.argv[0] = str(python)
    with client.setup_kernel(**options):
        yield Student(client, folder / "handout.ipynb")


class Student:
    def __init__(self, client, path):
        self.client, self.path, self.cells = client, path, client.nb.cells
        self.outputs = []  # Of the last cell that was run,
        self.number = 0  # and its number.

    def set_up(self):
        return self.run_cell("def set_up(")

    def run_all(self):
        """Run every cell, and return the names of the exceptions that they raise."""
        raised = []
        for index in range(len(self.cells)):
            self._run(index)
            raised += [output.ename for output in self.outputs if "ename" in output]
        return raised

    def run_cell(self, words, edited_to=None, **options):
        """Run the notebook's first code cell that has these words, and return what it shows."""
        index = next(
            index
            for index, cell in enumerate(self.cells)
            if cell.cell_type == "code" and words in cell.source
        )
        self.cells[index].source = edited_to or self.cells[index].source
        return self._run(index, **options)

    def run(self, code, **options):
        """Add a cell at the end, run it, and return what it shows."""
        self.cells.append(nbformat.v4.new_code_cell(textwrap.dedent(code)))
        return self._run(len(self.cells) - 1, **options)

    def save(self):
        nbformat.write(self.client.nb, self.path)
        return self.path

    def _run(self, index, stop_after=PATIENCE):
        self.client.timeout = stop_after
        cell = self.client.execute_cell(self.cells[index], index)
        self.outputs, self.number = cell.get("outputs", []), cell.get("execution_count")
        return "".join(map(_text, self.outputs))


def _text(output):
    if "ename" in output:
        return f"{output.ename}: {output.evalue}"
    return output.text if "text" in output else output.data["text/plain"]
