"""A site that is being built, in a scratch folder."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

# What `npm run build:web` makes of web/.
BUILT = Path(__file__).with_name("built")
# A folder that `Draft.publish` named, or a lab extension's script, which its bundler named likewise.
_PUBLISHED = re.compile(r"[a-z]+/[0-9a-f]{16}/|course/extensions/.*\.[0-9a-f]{16}\.js$")


@dataclass
class Draft:
    """`engine` is the engine's folder, from `root`. `notebooks` is a scratch copy of those that the site holds."""

    root: Path
    notebooks: Path
    language: str = "en"
    solutions: bool = False
    engine: str = ""
    licences: dict[str, str] = field(default_factory=dict)

    def publish(self, place: str, files: Mapping[str, bytes]) -> str:
        """Returns `place/DIGEST/`. Its name follows its contents, so a browser's cache never mixes two builds."""
        folder = f"{place}/{digest_of(files)}/"
        for name, contents in files.items():
            path = self.root / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
        return folder

    def credit(self, name: str, licence: str) -> None:
        self.licences[name] = licence


def digest_of(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, contents in sorted(files.items()):
        digest.update(f"{name}\0{len(contents)}\0".encode() + contents)
    return digest.hexdigest()[:16]


def is_published(path: str) -> bool:
    """Whether a path from the site's root is named by its contents, and so never changes."""
    return bool(_PUBLISHED.match(path))


def files_in(folder: Path) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
