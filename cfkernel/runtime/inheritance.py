"""Finding a component's definition, what it extends and implements, and whether it keeps their promises."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.runtime.locations import current_template, mappings_of, source_path
from cfkernel.runtime.reporting import note_read
from cfkernel.syntax.source import Source
from cfkernel.values.components import Component, Definition, Method
from cfkernel.values.errors import CfmlError, Refusal, did_you_mean
from cfkernel.values.templates import parent_of

# Among the server's files, this key has the last names of the components whose files runs have changed.
CHANGED_COMPONENTS = "#components"


def full_names(name: str, imports: Sequence[str]) -> Iterator[str]:
    """All that a name may stand for, where those paths are imported."""
    for path in imports:
        package, _, last = path.rpartition(".")
        if last == "*" or last.lower() == name.lower():
            yield f"{package}.{name}" if last == "*" else path
    yield name


def look_for(
    thread: Thread, name: str, beside: str = "", imports: Sequence[str] = (), named_in: Source | None = None
) -> Definition | None:
    """Looks in the folder of the file that names it, in that of the component `beside`, and from the web root."""
    library = thread.job.components
    assert library is not None
    for files in thread.machine.keyed.values():
        note_read(thread, files, CHANGED_COMPONENTS)
        if name.replace("/", ".").rpartition(".")[2].lower() in files.data.get(CHANGED_COMPONENTS, ()):
            raise Refusal.worded("refusal.files.component", "unsupported", hint=say("hint.use-lucee"), name=name)
    near = parent_of(source_path(thread, named_in) if named_in else current_template(thread))
    for full_name in full_names(name, imports):
        if found := library.find(full_name, beside, near, mappings_of(thread)):
            thread.job.components_used.add(found.key)
            return found
    return None


def not_found(thread: Thread, name: str, *, by_new: bool = False) -> CfmlError:
    assert thread.job.components is not None
    if "$" in name:
        return Refusal(Words("refusal.sub-component", name=name), hint=say("hint.use-lucee"))
    hint = did_you_mean(name, thread.job.components.names()) or say("hint.component.define", name=name)
    if by_new:
        return CfmlError(f"could not find component or class with name [{name}]", "application", hint=hint)
    return CfmlError(f"invalid component definition, can't find component [{name}]", hint=hint)


def named_by(thread: Thread, definition: Definition, name: str) -> Definition:
    found = look_for(thread, name, definition.name, definition.imports, definition.syntax.at.source)
    if found is None:
        raise not_found(thread, name)
    return found


def lineage_of(thread: Thread, definition: Definition) -> tuple[Definition, ...]:
    lineage = [definition]
    while lineage[-1].extends:
        base = named_by(thread, lineage[-1], lineage[-1].extends)
        if base in lineage:
            raise CfmlError(Words("failure.extends-itself", name=base.name))
        if base.modifier == "final":
            raise CfmlError(f"you cannot extend a final component [{base.name}]", "application")
        lineage.append(base)
    return tuple(lineage)


def interfaces_of(thread: Thread, lineage: Sequence[Definition]) -> tuple[Definition, ...]:
    found = list(lineage)
    for definition in found:
        for name in definition.implements:
            interface = named_by(thread, definition, name)
            if not interface.is_interface:
                raise CfmlError(f"the component [{interface.name}] cannot be used as an interface.", "application")
            if interface not in found:
                found.append(interface)
    return tuple(found[len(lineage) :])


def _signature(method: Method) -> tuple[object, ...]:
    code = method.function.code
    return method.is_public, code.returns, *((each.key, each.type, each.required) for each in code.parameters)


def _check_kept(component: Component, promiser: Definition, promise: Method) -> None:
    name = promise.function.code.name
    methods = (each.methods.get(name.upper()) for each in component.lineage)
    kept = next((method for method in methods if method and method.modifier != "abstract"), None)
    promised = f"[{name}()] of the abstract component/interface [{promiser.name}]"
    if kept is None:
        raise CfmlError(f"component [{component.name}] does not implement the function {promised}", "application")
    if _signature(kept) != _signature(promise):
        message = f"function [{name}()] of component [{component.name}] does not match the function declaration"
        raise CfmlError(f"{message} {promised}", "application", hint=say("hint.component.signature"))


def check_instantiable(component: Component) -> None:
    own = component.lineage[0]
    if own.modifier == "abstract":
        reason = "this component can only be extended by other components"
        raise CfmlError(f"you cannot instantiate an abstract component [{own.name}], {reason}", "application")
    for place, definition in enumerate((*component.lineage, *component.interfaces)):
        if definition.is_interface and place < len(component.lineage):
            raise CfmlError(f"the interface [{definition.name}] cannot be used as a component.", "application")
        for key, method in definition.methods.items():
            if method.modifier == "abstract":
                _check_kept(component, definition, method)
            elif method.modifier == "final" and any(key in each.methods for each in component.lineage[:place]):
                fault = f"tries to override a final method with the same name from component [{definition.name}]"
                raise CfmlError(f"the function [{key}] from component [{own.name}] {fault}", "application")
