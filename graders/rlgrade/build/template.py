"""The files that students work on. `make template` keeps a copy of them in the repository."""

from rlgrade.build.figures import with_figures
from rlgrade.build.files import Files, encoded, read_tree, rendered, write_tree
from rlgrade.build.readme import course_readme
from rlgrade.common.errors import AuthorError
from rlgrade.key.opening import open_assignment
from rlgrade.result.selection import given_parts
from rlgrade.spec import tables
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.manifest import find_folder
from rlgrade.spec.settings import Settings

README = "README.md"
FOR_PYTEST = {"pytest.ini": "pytest.ini", "test_assignment.py": "test_assignment.py.txt"}
ADDED_LATER = ("requirements.txt", "rlgrade")  # By `checker_files`.


def template_files(assignment: Assignment, settings: Settings) -> Files:
    """Gather the assigned stubs, the given files, pytest's two files, and all of handout/."""
    texts = {f"{part}.py": assignment.outline.stubs[part] for part in settings.points}
    texts |= {name: rendered(template) for name, template in FOR_PYTEST.items()}
    files = encoded(texts) | assignment.given_files | given_parts(assignment, settings)
    documents = _documents(assignment, settings)
    for name in documents:
        if name in files or name.partition("/")[0] in ADDED_LATER:
            raise AuthorError(f"The handout gets a {name} anyway. Rename or remove handout/{name}.")
    return files | documents


def _documents(assignment: Assignment, settings: Settings) -> Files:
    """Read handout/, with the figures filled in and the README fitted to the course."""
    folder = assignment.manifest.folder / "handout"
    files, pages = read_tree(folder), {}
    for name in files:
        if name.endswith(".md"):
            with tables.naming_the_file(folder / name):
                pages[name] = (folder / name).read_text("utf-8-sig")
    pages = with_figures(assignment, pages)
    pages[README] = course_readme(pages.get(README), assignment, settings)
    return files | encoded(pages)


def main() -> None:
    """Write the folder that the manifest calls `template`, with every part assigned."""
    assignment = open_assignment(find_folder())
    manifest = assignment.manifest
    if not manifest.template:
        raise AuthorError(f"The assignment {manifest.title!r} names no `template` folder.")
    write_tree(manifest.template, template_files(assignment, Settings(manifest.points)))


if __name__ == "__main__":
    main()
