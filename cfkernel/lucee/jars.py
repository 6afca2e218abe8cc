"""The pinned jars, in the user's cache. Nothing is fetched until `ensure_jars` is called."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cfkernel.cpython import downloads
from cfkernel.lucee.errors import Unavailable
from cfkernel.lucee.mirror import Repository, find_repository
from cfkernel.messages import say
from cfkernel.messages.system import reason_of
from cfkernel.session.state import LUCEE_VERSION

# Takes what is going on, and the share of it that is done, if that is known.
Progress = Callable[[str, float | None], None]


@dataclass(frozen=True, slots=True)
class Jar:
    group: str
    artifact: str
    version: str
    size: int
    sha256: str

    @property
    def name(self) -> str:
        return f"{self.artifact}-{self.version}.jar"

    @property
    def path(self) -> str:
        """In a Maven repository."""
        return "/".join([*self.group.split("."), self.artifact, self.version, self.name])


JARS = (
    Jar(
        "org.lucee",
        "lucee",
        LUCEE_VERSION,
        65_208_894,
        "6f5dffc09a9d8748069cb291f466465020d76e46450b65594493032c0e3d6f8a",
    ),
    Jar(
        "org.apache.tomcat.embed",
        "tomcat-embed-core",
        "11.0.29",
        3_708_366,
        "45302cad046c8b8c51ba80b34f2a01d1c75a66792587c3ac5e8fda9ff8abf837",
    ),
    Jar(
        "org.apache.tomcat",
        "tomcat-annotations-api",
        "11.0.29",
        13_747,
        "9271ec566115f35ef84649f31f45704e1e7b4b94da74a59d0780d1faa4668379",
    ),
    Jar(
        "jakarta.servlet.jsp",
        "jakarta.servlet.jsp-api",
        "3.1.1",
        71_370,
        "429b24f0049baaad272f4e719fec564739ff33798741f4c94bcb3510944cc5e5",
    ),
    Jar(
        "jakarta.el",
        "jakarta.el-api",
        "5.0.1",
        88_314,
        "90432d18281717b363b819978c6a172433a2654b77eb87c863c22fc19c20eced",
    ),
    Jar(
        "javax.servlet",
        "javax.servlet-api",
        "4.0.1",
        95_505,
        "83a03dd877d3674576f0da7b90755c8524af099ccf0607fc61aa971535ad7c60",
    ),
)


def cache_folder() -> Path:
    return downloads.cache_folder() / "lucee"


def missing_jars(*more: Jar) -> list[Jar]:
    """A damaged jar counts as missing."""
    return [jar for jar in (*JARS, *more) if not downloads.is_intact(cache_folder() / jar.name, jar)]


def ensure_jars(progress: Progress, *more: Jar) -> list[Path]:
    """Their paths, Lucee's first."""
    folder = cache_folder()
    try:
        if missing := missing_jars(*more):
            folder.mkdir(parents=True, exist_ok=True)
            _fetch_all(missing, find_repository(), folder, progress)
    except OSError as error:
        raise Unavailable(say("fetch.bad-cache", folder=folder, reason=reason_of(error))) from None
    return [folder / jar.name for jar in (*JARS, *more)]


def _fetch_all(jars: list[Jar], repository: Repository, folder: Path, progress: Progress) -> None:
    total, done = sum(jar.size for jar in jars), 0

    def received(count: int) -> None:
        nonlocal done
        done += count
        progress(say("progress.fetch", done=f"{done / 1e6:.1f}", total=f"{total / 1e6:.1f}"), min(done / total, 1))

    received(0)
    for jar in jars:
        url = f"{repository.url.rstrip('/')}/{jar.path}"
        try:
            downloads.fetch(url, jar, folder / jar.name, received, auth=repository.login)
        except downloads.NotFetchedError as error:
            facts = {"jar": jar.name, "url": repository.shown, "folder": folder}
            raise Unavailable(say("fetch.failed", reason=error, **facts)) from None
        except downloads.WrongChecksumError:
            raise Unavailable(say("fetch.checksum", jar=jar.name, url=repository.shown)) from None
