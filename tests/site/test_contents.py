"""What goes into the engine, with or without the solutions."""

from cfkernel.grading.editions import packaged_notebooks
from cfkernel.grading.notebooks import answers_in, gist, read_cells
from cfkernel.site import archives


def answers(edition):
    paths = (packaged_notebooks() / edition).glob("*.ipynb")
    return {id: gist(text) for path in paths for id, text, _ in answers_in(read_cells(path))}


def test_the_python_archive_holds_no_solution():
    def squeezed(text):
        return "".join(text.replace("\\n", "").replace("\\", "").split())

    archive = squeezed(b"".join(archives.our_files().values()).decode("latin-1"))
    starters, solutions = answers("en"), answers("solutions/en")
    assert sum(squeezed(starter) in archive for starter in starters.values()) > 20
    assert [id for id, solution in solutions.items() if squeezed(solution) in archive] == []


def test_every_library_is_pure_python_and_has_its_licence():
    for name in (*archives.AT_START, *(name for group in archives.ON_DEMAND for name in group)):
        library = archives.read_library(name)
        assert len(library.licence) > 300, name
        assert any(path.endswith("/__init__.py") for path in library.files), name
