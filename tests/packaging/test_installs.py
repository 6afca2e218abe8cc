"""Every route in docs/install.md, followed outside the checkout. Needs git, uv and a package index."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from browser.jupyter_server import private_environment, serve

pytestmark = pytest.mark.packaging

CHECKOUT = Path(__file__).parents[2]
LOCK = CHECKOUT / "requirements.lock"
THREAD_PAGE = """\
<cfthread name="t"><cfset thread.answer = 6 * 7></cfthread>
<cfthread action="join" name="t" />
<cfoutput>#t.status# #t.answer#</cfoutput>
"""
RUN_IN_KERNEL = """
import sys
from jupyter_client.manager import run_kernel
with run_kernel(kernel_name="cfkernel") as client:
    client.execute_interactive(sys.argv[1], timeout=60, output_hook=lambda message: print(ascii(message["content"])))
"""
# No configuration, index or cache: whatever is installed can only have come from the folder.
OFFLINE_INSTALL = ["-m", "pip", "--isolated", "install", "--no-cache-dir", "--no-index", "--find-links"]


def run(*command, cwd, status=0):
    done = subprocess.run(
        command, cwd=cwd, env=private_environment(cwd), capture_output=True, encoding="utf-8", timeout=600
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def program(environment, name):
    return shutil.which(name, path=sysconfig.get_path("scripts", "venv", {"base": str(environment)}))


def new_python(environment):
    venv.create(environment, with_pip=True, symlinks=os.name != "nt")
    return program(environment, "python")


def assert_jupyter_has_cfml(server, python, folder):
    kernels = server.get("api/kernelspecs").json()["kernelspecs"]
    assert kernels["cfkernel"]["spec"]["language"] == kernels["cfkernel-ms"]["spec"]["language"] == "cfml"
    front_page = server.get("lab").text
    for extension in ["cfkernel-highlighter", "anywidget", "@jupyter-widgets/jupyterlab-manager"]:
        assert f'"name": "{extension}"' in front_page
    assert "COMPLETED 42" in run(python, "-c", RUN_IN_KERNEL, THREAD_PAGE, cwd=folder).stdout


def assert_works(cfkernel, environment, folder):
    with serve([*cfkernel, "lab", "course"], folder) as server:
        assert server.get("api/contents/en/00-index.ipynb").json()["content"]["cells"]
        assert_jupyter_has_cfml(server, program(environment, "python"), folder)

    (folder / "page.cfm").write_text(THREAD_PAGE, encoding="utf-8")
    assert run(*cfkernel, "run", "page.cfm", "--html", "run.html", cwd=folder).stdout.strip() == "COMPLETED 42"
    assert "<script" in (folder / "run.html").read_text(encoding="utf-8")


def built_site(cfkernel, folder):
    """Its paths, of which those of the engine and the playground are named by their contents."""
    assert "Deno" not in run(*cfkernel, "site", "site", cwd=folder).stderr
    return {path.relative_to(folder / "site").as_posix() for path in (folder / "site").rglob("*")}


@pytest.fixture(scope="module")
def checkouts_site(tmp_path_factory):
    """What the tests in tests/site drive, but for the solutions."""
    paths = built_site([sys.executable, "-m", "cfkernel.cli"], tmp_path_factory.mktemp("checkouts"))
    assert {"index.html", "licences.txt", "course/files/ms/05-races.ipynb"} <= paths
    assert [path for path in paths if "solutions" in path] == []
    return paths


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the work tree as it is now, uncommitted changes included."""
    folder = tmp_path_factory.mktemp("repository")
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).stdout
    for name in listing.split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "--no-gpg-sign", "-m", "Snapshot", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from the source distribution, which is so tested too."""
    folder = tmp_path_factory.mktemp("dist")
    run("uv", "build", "--out-dir", folder, cwd=repository)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def pip(tmp_path_factory):
    return [new_python(tmp_path_factory.mktemp("pip")), "-m", "pip"]


@pytest.fixture(scope="module")
def wheels(pip, repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    run(*pip, "wheel", "-c", "requirements.lock", "-w", folder, ".[lab,site]", cwd=repository)
    return folder


def test_uv_run_in_a_clone_keeps_to_the_lock(repository, tmp_path):
    clone = tmp_path / "clone"
    run("git", "clone", repository, clone, cwd=tmp_path)
    uv_run = ["uv", "run", "--project", clone, "--python", sys.executable]
    assert_works([*uv_run, "cfkernel"], clone / ".venv", tmp_path)
    assert run("git", "status", "--porcelain", cwd=clone).stdout == ""

    # As after a pull. The version is an old one, which uv would never choose by itself.
    others = [line for line in LOCK.read_text(encoding="utf-8").splitlines() if not line.startswith("lark==")]
    (clone / LOCK.name).write_text("\n".join([*others, "lark==1.2.2"]), encoding="utf-8")
    (clone / "cfkernel/share/kernelspec/pulled.txt").touch()
    assert run(*uv_run, "python", "-c", "import lark; print(lark.__version__)", cwd=tmp_path).stdout.strip() == "1.2.2"
    assert (clone / ".venv/share/jupyter/kernels/cfkernel/pulled.txt").exists()


def test_pip_from_a_git_url(repository, checkouts_site, tmp_path):
    environment = tmp_path / "environment"
    python = new_python(environment)
    url = repository.as_uri().replace("file://", "file://localhost")  # Older pips refuse a URL with no host.
    run(python, "-m", "pip", "install", "-c", LOCK, f"cfkernel[lab,site] @ git+{url}", cwd=tmp_path)
    assert_works([program(environment, "cfkernel")], environment, tmp_path)
    assert built_site([program(environment, "cfkernel")], tmp_path) == checkouts_site


def test_pip_offline_from_a_folder_of_wheels(wheels, tmp_path):
    environment = tmp_path / "environment"
    run(new_python(environment), *OFFLINE_INSTALL, wheels, "cfkernel[lab]", cwd=tmp_path)
    assert_works([program(environment, "cfkernel")], environment, tmp_path)


def test_a_built_wheel_builds_the_site_with_that_extra_alone(wheel, wheels, checkouts_site, tmp_path):
    environment = tmp_path / "environment"
    install = ["uv", "pip", "install", "-p", environment, "--no-index", "--find-links", wheels]
    run("uv", "venv", "--python", sys.executable, environment, cwd=tmp_path)
    run(*install, wheel, cwd=tmp_path)
    assert "[site]" in run(program(environment, "cfkernel"), "site", "site", cwd=tmp_path, status=2).stderr

    run(*install, f"{wheel}[site]", cwd=tmp_path)
    assert built_site([program(environment, "cfkernel")], tmp_path) == checkouts_site


def test_a_built_wheel_serves_a_jupyter_in_another_environment(wheel, wheels, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    for environment, packages in {ours: [wheel], theirs: ["jupyterlab", "anywidget"]}.items():
        run("uv", "venv", "--python", sys.executable, environment, cwd=tmp_path)
        run("uv", "pip", "install", "-p", environment, "--no-index", "--find-links", wheels, *packages, cwd=tmp_path)
    assert "JupyterLab is not installed" in run(program(ours, "cfkernel"), "lab", cwd=tmp_path, status=2).stderr

    run(program(ours, "cfkernel"), "install", cwd=tmp_path)

    with serve([program(theirs, "jupyter-lab")], tmp_path) as server:
        assert_jupyter_has_cfml(server, program(theirs, "python"), tmp_path)


@pytest.mark.parametrize(
    ("system", "platform", "only_there"),
    [
        ("windows", "win_amd64", "pywinpty"),
        ("aarch64-apple-darwin", "macosx_14_0_arm64", "appnope"),
        ("x86_64-apple-darwin", "macosx_14_0_x86_64", "appnope"),
    ],
)
def test_wheels_for_another_system_are_complete(pip, repository, wheel, tmp_path, system, platform, only_there):
    folder, wanted, version = tmp_path / "wheels", tmp_path / "wanted.txt", ["--python-version", "3.13"]
    target = ["--python-platform", system, *version]
    run("uv", "pip", "compile", "pyproject.toml", "--extra=lab", "-c", LOCK, *target, "-o", wanted, cwd=repository)
    run(
        *pip,
        "download",
        "--no-deps",
        "--only-binary=:all:",
        "--platform",
        platform,
        *version,
        "-r",
        wanted,
        "-d",
        folder,
        cwd=tmp_path,
    )
    shutil.copy(wheel, folder)

    installed = tmp_path / "installed"
    run(
        "uv",
        "pip",
        "install",
        "--no-index",
        "--find-links",
        folder,
        *target,
        "--target",
        installed,
        "cfkernel[lab]",
        cwd=tmp_path,
    )
    assert any(installed.glob(f"{only_there}-*.dist-info"))
    assert json.loads((installed / "share/jupyter/kernels/cfkernel/kernel.json").read_bytes())["argv"][0] == "python"
