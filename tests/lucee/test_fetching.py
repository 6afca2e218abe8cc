"""Finding Java and a mirror, and fetching jars. None of it needs Java or the network."""

import hashlib
import subprocess
from pathlib import Path

import pytest

from cfkernel.cli import main
from cfkernel.lucee import jars, java, mirror
from cfkernel.lucee.errors import Unavailable

CONTENT = bytes(range(256)) * 4000
JAR = jars.Jar("org.example", "thing", "1.0", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())
PATH = "/org/example/thing/1.0/thing-1.0.jar"


@pytest.fixture
def settings(tmp_path, monkeypatch):
    """The place of Maven's settings, in an empty home."""
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    for name in mirror.VARIABLES:
        monkeypatch.delenv(name, raising=False)
    (tmp_path / ".m2").mkdir()
    return tmp_path / ".m2" / "settings.xml"


@pytest.fixture
def cache(tmp_path, monkeypatch, web, settings):
    monkeypatch.setattr(jars, "JARS", (JAR,))
    monkeypatch.setenv("CFKERNEL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("CFKERNEL_MAVEN_URL", f"{web.url}/")
    web.files[PATH] = CONTENT
    return tmp_path / "cache" / "lucee"


def fetch():
    shares = []
    jars.ensure_jars(lambda _, share: shares.append(share))
    return shares


def test_a_jar_is_fetched_once_with_progress(cache, web):
    shares = fetch()
    assert (shares[0], shares[-1], sorted(shares)) == (0, 1, shares)
    assert len(shares) > 2
    assert [path.read_bytes() for path in cache.iterdir()] == [CONTENT]
    assert (fetch(), web.asked) == ([], [PATH])


def test_a_damaged_jar_is_fetched_again(cache):
    fetch()
    (cache / JAR.name).write_bytes(CONTENT[:-1] + b"x")
    fetch()
    assert (cache / JAR.name).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("served", "breaks_after", "message"),
    [(CONTENT[::-1], None, "wrong checksum"), (CONTENT, 500_000, "Cannot fetch thing-1.0.jar"), (None, None, "404")],
    ids=["checksum", "broken", "missing"],
)
def test_a_failed_download_leaves_nothing(cache, web, served, breaks_after, message):
    web.files[PATH], web.breaks_after = served, breaks_after
    with pytest.raises(Unavailable, match=message):
        fetch()
    assert list(cache.iterdir()) == []


def test_an_interrupted_download_leaves_nothing(cache):
    def interrupt(_, share):
        if share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        jars.ensure_jars(interrupt)
    assert list(cache.iterdir()) == []


def test_a_mirrors_password_is_not_shown(cache, web, monkeypatch):
    web.files.clear()
    monkeypatch.setenv("CFKERNEL_MAVEN_URL", web.url.replace("//", "//me:hunter2@"))
    with pytest.raises(Unavailable, match="404") as failure:
        fetch()
    assert "hunter2" not in str(failure.value)


def mirrors(*entries, servers=""):
    listed = "".join(f"<mirror><id>m</id><mirrorOf>{of}</mirrorOf><url> {url} </url></mirror>" for of, url in entries)
    return f'<settings xmlns="urn:any"><mirrors>{listed}</mirrors><servers>{servers}</servers></settings>'


@pytest.mark.parametrize(
    ("entries", "url"),
    [
        ([], mirror.MAVEN_CENTRAL),
        ([("*", "http://a.example")], "http://a.example"),
        ([("*", "http://a.example"), ("central", "http://b.example")], "http://b.example"),
        ([("*,!central", "http://a.example"), ("other", "http://b.example")], mirror.MAVEN_CENTRAL),
    ],
    ids=["none", "all", "exact-first", "excluded"],
)
def test_mavens_settings_choose_the_mirror(settings, entries, url):
    settings.write_text(mirrors(*entries))
    assert mirror.find_repository().url == url


def test_variables_come_before_mavens_settings(settings, monkeypatch):
    settings.write_text("not XML")
    with pytest.raises(Unavailable, match=r"settings\.xml"):
        mirror.find_repository()
    for name in ("MVNW_REPOURL", "CFKERNEL_MAVEN_URL"):
        monkeypatch.setenv(name, f"http://a.example/{name}")
        assert mirror.find_repository().url == f"http://a.example/{name}"


def test_a_mirror_gets_its_login(cache, web, settings, monkeypatch):
    monkeypatch.delenv("CFKERNEL_MAVEN_URL")
    monkeypatch.setenv("SECRET", "b")
    server = "<server><id>m</id><username>a</username><password>${env.SECRET}</password></server>"
    settings.write_text(mirrors(("central", web.url), servers=server))
    fetch()
    assert web.logins == ["Basic YTpi"]


def test_without_java_it_says_what_to_install_and_fetches_nothing(cache, web, tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "page.cfm").write_text("hello")
    assert main(["lucee", str(tmp_path / "page.cfm")]) == 2
    assert "Install a Java runtime" in capsys.readouterr().err
    assert (web.asked, cache.exists()) == ([], False)


def test_a_wrong_java_home_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(Unavailable, match="JAVA_HOME is"):
        java.find_java()


def java_that_says(monkeypatch, banner):
    monkeypatch.setattr(java.shutil, "which", lambda *_, **__: "java")
    monkeypatch.setattr(java.subprocess, "run", lambda *_, **__: subprocess.CompletedProcess([], 0, "", banner))
    return java.find_java()


@pytest.mark.parametrize(("version", "option"), [("17.0.15", 17), ("19", 17), ("21.0.1", 21), ("25-ea", 21)])
def test_javas_version_decides_our_option(monkeypatch, version, option):
    assert java_that_says(monkeypatch, f'Picked up options\nopenjdk version "{version}" 2025').option == option


@pytest.mark.parametrize(
    ("banner", "message"), [('java version "1.8.0_402"', "is Java 8"), ("No runtime here.", "work: No runtime here")]
)
def test_a_java_that_will_not_do_is_named(monkeypatch, banner, message):
    with pytest.raises(Unavailable, match=message):
        java_that_says(monkeypatch, banner)
