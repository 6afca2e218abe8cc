"""Writes `course/`: JupyterLite's built application, our two extensions, and the notebooks."""

import json
import shutil
import tarfile
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path, PurePosixPath
from typing import Any

from cfkernel.jupyter.replies import about
from cfkernel.messages import LANGUAGES, catalogue, say, say_in
from cfkernel.site.course_files import write_files, write_json
from cfkernel.site.draft import BUILT, Draft
from cfkernel.values.usage import UsageError

# Our extension subclasses JupyterLite's services, so it is made for this version alone.
JUPYTERLITE = "0.8.8"
_SHARE = Path(__file__).parents[1] / "share"
_KERNELS = {"en": ("cfkernel", "kernelspec"), "ms": ("cfkernel-ms", "kernelspec-ms")}

_PAGES = ("index.html", "config-utils.js", "jupyter-lite.ipynb", "jupyter-lite.json", "manifest.webmanifest")
_OTHER_APPS = ("consoles", "edit", "notebooks", "repl", "tree")
_NOT_NEEDED = "audio csvviewer help htmlviewer json mathjax mermaid pdf terminal vega5 video"
_DISABLED = [
    *(f"@jupyterlab/{name}-extension" for name in _NOT_NEEDED.split()),
    "@jupyterlite/application-extension:service-worker-manager",
    # It would call a kernel that has no engine yet broken, or still loading.
    "@jupyterlite/apputils-extension:kernel-status",
    # Ours take the place of these.
    "@jupyterlab/notebook-extension:cell-executor",
    "@jupyterlite/services-extension:kernel-client",
    "@jupyterlite/services-extension:session-manager",
    "@jupyterlite/services-extension:settings",
]
_SETTINGS = {
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    # Our extension saves, and only what has changed in a cell.
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
    "@jupyterlab/filebrowser-extension:browser": {"showLastModifiedColumn": False},
}
_EMPTY_ANSWERS: dict[str, object] = {
    "api/translations/all.json": {"data": {"en": {"displayName": "English", "nativeName": "English"}}, "message": ""},
    "api/translations/en.json": {"data": {}, "message": ""},
    "build/schemas/all_federated.json": [],
}


def build(draft: Draft) -> None:
    course = draft.root / "course"
    _unpack_application(course, draft)
    for folder in (course / "build", BUILT / "lite/static"):
        for bundled in json.loads((folder / "third-party-licenses.json").read_bytes())["packages"]:
            draft.credit(bundled["name"], bundled["extractedText"] or bundled["licenseId"])
    editions = [_edition(language, course) for language in LANGUAGES]
    revisions = write_files(
        draft.notebooks, course, sorted(editions, key=lambda each: each["language"] != draft.language)
    )
    settings = course / "jupyter-lite.json"
    config = json.loads(settings.read_bytes())
    config["jupyter-config-data"] |= {
        "appName": "cfkernel",
        "cfkernel": {"engine": draft.engine, "language": draft.language, "editions": editions, "revisions": revisions},
        "contentsAllJsonFile": "all.json",
        "defaultKernelName": _KERNELS[draft.language][0],
        "disabledExtensions": _DISABLED,
        "faviconUrl": "./favicon.png",
        "federated_extensions": [_add_extension(each, course) for each in (_SHARE / "labextension", BUILT / "lite")],
        "settingsOverrides": _SETTINGS,
    }
    write_json(settings, config)
    for path, content in _EMPTY_ANSWERS.items():
        write_json(course / path, content)
    shutil.copyfile(_SHARE / "kernelspec/logo-32x32.png", course / "favicon.png")
    _mend_pages(course)


def _mend_pages(course: Path) -> None:
    # A browser would otherwise look for an icon outside the site, before JupyterLite names one.
    head = b'<head><link rel="icon" href="data:,"><script>%s</script>' % (BUILT / "lite/fresh.js").read_bytes()
    for page in (course / "index.html", course / "lab/index.html"):
        page.write_bytes(page.read_bytes().replace(b"<head>", head, 1))


def _unpack_application(course: Path, draft: Draft) -> None:
    try:
        package = distribution("jupyterlite-core")
    except PackageNotFoundError:
        package = None
    if package is None or package.version != JUPYTERLITE:
        raise UsageError(say("course.no-jupyterlite", version=JUPYTERLITE))
    draft.credit("JupyterLite", package.read_text("licenses/LICENSE") or "")
    with tarfile.open(str(package.locate_file(f"jupyterlite_core/jupyterlite-app-{JUPYTERLITE}.tgz")), "r|gz") as app:
        for member in app:
            path = PurePosixPath(member.name).relative_to("package")
            if _is_needed(path) and (content := app.extractfile(member)):
                (course / path).parent.mkdir(parents=True, exist_ok=True)
                (course / path).write_bytes(content.read())


def _is_needed(path: PurePosixPath) -> bool:
    if path.parts[0] == "build":
        return path.suffix not in (".map", ".eot") and path.parts[1] not in _OTHER_APPS
    return path.parts[0] in (*_PAGES, "lab") or path.suffix == ".png"


def _add_extension(built: Path, course: Path) -> dict[str, str]:
    package = json.loads((built / "package.json").read_bytes())
    # Only contents are copied, so a read-only installation still gives a site that can be replaced.
    target = course / "extensions" / package["name"] / "static"
    target.mkdir(parents=True)
    for file in (built / "static").iterdir():
        shutil.copyfile(file, target / file.name)
    return {"name": package["name"], **package["jupyterlab"]["_build"]}


def _edition(language: str, course: Path) -> dict[str, Any]:
    name, folder = _KERNELS[language]
    spec = json.loads((_SHARE / folder / "kernel.json").read_bytes())
    shutil.copyfile(_SHARE / folder / "logo-svg.svg", course / f"{name}.svg")
    info = about()
    return {
        "language": language,
        "index": f"{language}/00-index.ipynb",
        "spec": spec | {"name": name, "argv": [], "resources": {"logo-svg": f"../{name}.svg"}},
        "info": info | {"banner": say_in(language, "kernel.banner", version=info["implementation_version"])},
        "words": catalogue("course", language),
    }
