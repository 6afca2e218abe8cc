"""Builds a site from its parts."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from cfkernel.site import course, engine, licences, notebooks, playground
from cfkernel.site.draft import Draft
from cfkernel.site.folder import SiteFolder

# The pages name the engine's folder, and every part credits its libraries.
PARTS = (engine.build, playground.build, course.build, licences.write)


def build_site(folder: Path, *, language: str = "en", solutions: bool = False, own: Sequence[Path] = ()) -> list[str]:
    """The folder is not touched until every part is built. Returns what to tell the teacher of their `own` files."""
    site = SiteFolder(folder)
    with tempfile.TemporaryDirectory(prefix="cfkernel-site-") as scratch:
        draft = Draft(Path(scratch, "site"), Path(scratch, "notebooks"), language, solutions)
        notebooks.gather_course(draft.notebooks, solutions)
        news = [line for source in own for line in notebooks.gather_own(draft.notebooks, source, solutions)]
        for build_part in PARTS:
            build_part(draft)
        # GitHub Pages would otherwise leave out files whose names start with an underscore.
        (draft.root / ".nojekyll").touch()
        site.fill(draft.root)
    return news
