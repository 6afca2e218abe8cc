"""Making, listing, copying, renaming and deleting folders."""

from __future__ import annotations

import posixpath

from cfkernel.library.checks import aliases
from cfkernel.library.dispatch import unsupported
from cfkernel.library.files._common import check_mode, destination_of, failure, make_parents
from cfkernel.library.files._listing import Entry, as_query, check_folder, filtered, listed
from cfkernel.library.files._moving import name_conflict, transfer
from cfkernel.library.files.entries import kind_of
from cfkernel.library.registry import builtin, tag
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.runtime.paths import write_path
from cfkernel.server.files import effects
from cfkernel.server.files.access import inside, look, peek, store, turn
from cfkernel.server.files.naming import located
from cfkernel.server.files.table import FOLDER
from cfkernel.server.files.writing import IO_ERROR, rename
from cfkernel.values.containers import Array, Value
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError
from cfkernel.values.functions import Frame, Steps
from cfkernel.values.templates import is_ram, parent_of

_ACTIONS = ("list", "create", "delete", "forceDelete", "rename", "copy")
_PATH = aliases(path="absolute_path absolutePath")


@builtin("directoryExists", reads=Reads.TEXT, asks="exists", aliases=_PATH)
def directory_exists(thread: Thread, path: str, allow_real_path: Value = None) -> Steps:
    """Tells whether there is such a folder. Another thread can change that before the next step."""
    kind = yield from kind_of(thread, path, allow_real_path)
    return kind is True


def _make_room(thread: Thread, path: str, create_path: bool) -> None:
    if not create_path and peek(thread, parent_of(path)) is None:
        if is_ram(path):
            raise CfmlError(f"can't create file [{path}], missing parent directory", IO_ERROR)
        raise CfmlError(path, "java.nio.file.NoSuchFileException")
    if make_parents(thread, path) is None:
        return
    if is_ram(path):
        raise CfmlError(f"can't create directory [{path}], parent is a file", IO_ERROR)
    raise CfmlError(f"{path}: Not a directory", "java.nio.file.FileSystemException")


@builtin("directoryCreate", aliases=aliases(createPath="doParent"))
def directory_create(
    thread: Thread, path: str, create_path: bool = True, ignore_exists: bool = False, mode: str = ""
) -> Steps:
    """Makes a folder, in memory only. It fails if the folder is there already, unless `ignoreExists` is true."""
    check_mode(mode)
    path, effect = located(thread, path), effects.ENSURE_FOLDER if ignore_exists else effects.MAKE_FOLDER
    yield from turn(thread, effect, path)
    if (kind := peek(thread, path)) is None:
        _make_room(thread, path, create_path)
        store(thread, effect, path, FOLDER)
        return
    look(thread, effects.FAIL, path)
    if not kind:
        raise failure(f"Can't create directory [{path}], a file exists with the same name")
    if not ignore_exists:
        raise failure(f"Directory [{path}] already exists")


@builtin("directoryDelete", aliases=aliases(recurse="recursive"))
def directory_delete(thread: Thread, path: str, recurse: bool = False) -> Steps:
    """Deletes a folder, in memory only. With `recurse` it first deletes what is inside, a step for each."""
    path = located(thread, path)
    yield from turn(thread, effects.DELETE, path)
    if (kind := peek(thread, path)) is not True:
        look(thread, effects.FAIL, path)
        if kind is False:
            raise failure(f"Can't delete [{path}], it isn't a directory, it's a file")
        in_ram = f"Can't remove resource [{path}], resource does not exist"
        raise CfmlError(in_ram if is_ram(path) else f"Can't delete [{path}], as it doesn't exist", IO_ERROR)
    pending = list(inside(thread, path, deep=True)) if recurse else []
    while pending:
        if peek(thread, each := pending.pop()) is not None:
            _delete_with_latecomers(thread, each)
        yield from turn(thread, effects.DELETE, pending[-1] if pending else path)
    if inside(thread, path, deep=False):
        look(thread, effects.FAIL, path)
        raise failure(f"Directory [{path}] is not empty")
    store(thread, effects.DELETE, path, None)


def _delete_with_latecomers(thread: Thread, path: str) -> None:
    """Another thread may have put something into a folder since it was listed."""
    for each in reversed(inside(thread, path, deep=True)) if peek(thread, path) else ():
        store(thread, effects.DELETE, each, None)
    store(thread, effects.DELETE, path, None)


@builtin("directoryRename")
def directory_rename(thread: Thread, old_path: str, new_path: str, create_path: bool = True) -> Steps:
    """Renames or moves a folder in one step, and gives its new path."""
    source = located(thread, old_path)
    target = destination_of(thread, new_path, source)
    yield from turn(thread, effects.LEAVE, source)
    check_folder(thread, source, "The directory", "The file", "it isn't")
    if peek(thread, target) is not None:
        look(thread, effects.FAIL, target)
        raise failure(f"New directory [{target}] already exists")
    if target.startswith(f"{source.rstrip('/')}/"):
        raise unsupported(Words("feature.folder.into-itself"))
    _make_room(thread, target, create_path)
    for each in inside(thread, source, deep=True):
        rename(thread, each, target + each[len(source) :], None)
    rename(thread, source, target, effects.ARRIVE)
    return target


def _copy(thread: Thread, given: str, destination: str, deep: bool, filter_: Value, conflict: str) -> Steps:
    source = located(thread, given)
    target = destination_of(thread, destination, source)
    yield from turn(thread, effects.LIST, source)
    check_folder(thread, source)
    look(thread, effects.LIST, source)
    found = [Entry(path, kind, ()) for path, kind in inside(thread, source, deep=deep).items() if deep or not kind]
    if filter_ in (None, "") and peek(thread, target) is None:
        found.insert(0, Entry(source, True, ()))
    found = yield from filtered(thread, found, filter_)
    found.reverse()
    while found:
        path, is_folder, _ = found.pop()
        copy = target + path[len(source) :]
        yield from turn(thread, effects.ENSURE_FOLDER if is_folder else effects.READ, copy if is_folder else path)
        _make_room(thread, copy, True)
        if not is_folder:
            yield from transfer(thread, path, copy, conflict, moves=False)
        elif peek(thread, copy) is None:
            store(thread, effects.ENSURE_FOLDER, copy, FOLDER)


@builtin(
    "directoryCopy",
    reads=Reads.TEXT,
    aliases=aliases(source="directory", destination="newDirectory", recurse="recursive"),
)
def directory_copy(
    thread: Thread,
    source: str,
    destination: str,
    recurse: bool = False,
    filter_: Value = None,
    create_path: bool = True,
) -> Steps:
    """Copies a folder's files, one after the other, and with `recurse` its folders too."""
    if not create_path:
        raise unsupported(Words("feature.folder.create-path"))
    yield from _copy(thread, source, destination, recurse, filter_, "")


@builtin("directoryList", reads=Reads.TEXT, aliases=_PATH)
def directory_list(
    thread: Thread,
    path: str,
    recurse: bool = False,
    list_info: str = "path",
    filter_: Value = None,
    sort: str = "",
    type_: str = "all",
) -> Steps:
    """An array of the paths or `name`s in a folder, or a `query`. As on Lucee, `sort` is only for a query."""
    path, form = located(thread, path), list_info.strip().lower()
    found = yield from listed(thread, path, recurse, type_, with_facts=form == "query")
    found = yield from filtered(thread, found, filter_)
    if form == "query":
        return as_query(found, path, sort)
    return Array([posixpath.basename(each.path) if form == "name" else each.path for each in found])


@tag("directory", {"action": _ACTIONS, "type": ("all", "file", "dir"), "listInfo": ("all", "name")}, reads=Reads.TEXT)
def directory_tag(
    thread: Thread,
    frame: Frame,
    directory: str,
    action: str = "list",
    name: str = "",
    variable: str = "",
    recurse: bool = False,
    filter_: Value = None,
    filter_delimiters: str = "|",
    sort: str = "",
    type_: str = "all",
    list_info: str = "all",
    new_directory: str = "",
    destination: str = "",
    create_path: bool = True,
    name_conflict_: str = "",
    mode: str = "",
) -> Steps:
    """Lists a folder into the query `name`, or makes, copies, renames or deletes one, in memory only."""
    given, action, conflict = action, action.strip().lower(), name_conflict(name_conflict_)
    if action == "list":
        path, only_names = located(thread, directory), list_info.strip().lower() == "name"
        found = yield from listed(thread, path, recurse, type_, with_facts=not only_names)
        found = yield from filtered(thread, found, filter_, filter_delimiters)
        if name or variable:
            yield from write_path(thread, frame, name or variable, as_query(found, path, sort, only_names=only_names))
    elif action == "create":
        yield from directory_create(thread, directory, create_path, conflict == "skip", mode)
    elif action in ("delete", "forcedelete"):
        yield from directory_delete(thread, directory, recurse or action == "forcedelete")
    elif action == "rename" and new_directory:
        yield from directory_rename(thread, directory, new_directory, create_path)
    elif action == "copy" and (destination or new_directory):
        yield from _copy(thread, directory, destination or new_directory, recurse, filter_, conflict)
    elif action == "info":
        raise unsupported('cfdirectory action="info"')
    else:
        lacks = {"rename": "The attribute [newDirectory]", "copy": "Attribute [destination]"}.get(action)
        raise failure(f"{lacks} is not defined" if lacks else f"Invalid action [{given}] for the tag [directory]")
