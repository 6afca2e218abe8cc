"""The Java classes that are simulated, and calls of their methods."""

from __future__ import annotations

from importlib import import_module
from types import GeneratorType

from cfkernel.library.java.atomics import AtomicBoolean, AtomicInteger, AtomicLong, AtomicReference
from cfkernel.library.java.carriers import Proxy
from cfkernel.library.java.clock import TimeUnit, TimeUnits
from cfkernel.library.java.contents import Contents, call_on_contents
from cfkernel.library.java.gates import CountDownLatch, CyclicBarrier, Semaphore
from cfkernel.library.java.hashes import identity_hash
from cfkernel.library.java.maps import ConcurrentHashMap
from cfkernel.library.java.methods import (
    Given,
    JavaObject,
    JavaType,
    Method,
    Statics,
    as_number,
    copies_a_collection,
    fit,
    looks_to_fit,
    no_match,
    no_static_match,
)
from cfkernel.library.java.queues import ArrayBlockingQueue, ConcurrentLinkedQueue, LinkedBlockingQueue
from cfkernel.library.java.system import System
from cfkernel.library.java.threads import Threads
from cfkernel.machine.schedule import CONTAINER_STEPS, OLDEST_VERSION
from cfkernel.machine.synchronisers import SETTINGS, Operation, Synchroniser, perform
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words, say
from cfkernel.runtime.looks import look, look_at_items
from cfkernel.runtime.reporting import note_read
from cfkernel.values.containers import Value
from cfkernel.values.errors import Refusal
from cfkernel.values.functions import Steps

_FOR_THREADS: dict[str, type[JavaObject]] = {
    each.java_name(): each
    for each in (
        *(AtomicInteger, AtomicLong, AtomicBoolean, AtomicReference, ConcurrentHashMap),
        *(ConcurrentLinkedQueue, LinkedBlockingQueue, ArrayBlockingQueue),
        *(Semaphore, CountDownLatch, CyclicBarrier, TimeUnits, Threads, System),
    )
}
# The module of each other class, which is imported when it is first wanted and lists them as `OFFERED`.
_MODULES = {
    f"java.{package}.{name}": module
    for module, package, names in (
        ("numbers", "lang", "Math StrictMath Integer Long Double"),
        ("big_numbers", "math", "BigInteger BigDecimal RoundingMode MathContext"),
        ("text", "lang", "String Character StringBuilder StringBuffer"),
        ("host_facts", "lang", "Runtime management.ManagementFactory"),
        ("host_facts", "net", "InetAddress"),
        ("times", "time", "Duration Instant LocalDateTime ZoneId ZoneOffset"),
        ("times", "time.temporal", "ChronoUnit ChronoField"),
        ("times", "util", "Date"),
        ("file_objects", "io", "File"),
        ("optionals", "util", "Optional"),
        ("digests", "security", "MessageDigest"),
        ("patterns", "util.regex", "Pattern"),
        ("lists", "util", "ArrayList LinkedList ArrayDeque PriorityQueue Stack Vector"),
        ("tables", "util", "HashMap LinkedHashMap TreeMap HashSet LinkedHashSet TreeSet"),
        ("utilities", "util", "Arrays Collections Random UUID"),
        ("exceptions", "lang", "Exception RuntimeException IllegalArgumentException IllegalStateException"),
        ("exceptions", "lang", "NullPointerException"),
        ("exceptions", "util.concurrent", "TimeoutException"),
        ("locks", "util.concurrent.locks", "ReentrantLock ReentrantReadWriteLock"),
        ("executors", "util.concurrent", "ThreadPoolExecutor ScheduledThreadPoolExecutor"),
        ("pool_makers", "util.concurrent", "Executors ForkJoinPool"),
        ("rejection", "util.concurrent", "SynchronousQueue ThreadPoolExecutor$AbortPolicy"),
        ("rejection", "util.concurrent", "ThreadPoolExecutor$CallerRunsPolicy ThreadPoolExecutor$DiscardPolicy"),
        ("rejection", "util.concurrent", "ThreadPoolExecutor$DiscardOldestPolicy"),
        ("batches", "util.concurrent", "ExecutorCompletionService"),
        ("references", "lang.ref", "SoftReference WeakReference ReferenceQueue"),
        ("thread_locals", "lang", "ThreadLocal"),
        ("tasks", "util.concurrent", "FutureTask ScheduledThreadPoolExecutor$ScheduledFutureTask"),
        ("completable", "util.concurrent", "CompletableFuture"),
    )
    for name in names.split()
}
CLASSES = (*_FOR_THREADS, *_MODULES)
_TIMED: tuple[type[JavaType], ...] = (TimeUnit, *_FOR_THREADS.values())
WAITING_METHODS = {name for each in _TIMED for name, found in each.methods.items() if found.waits}


def methods_for_threads(class_name: str) -> dict[str, Method]:
    """Those of a class for threads, by their names in lower case. None of them runs CFML or stops a thread."""
    found = _FOR_THREADS.get(class_name.strip())
    return {} if found is None else found.methods


def _class_named(name: str) -> Value:
    if name not in _MODULES:
        return _FOR_THREADS.get(name)
    return next(each for each in import_module(f"{__name__}.{_MODULES[name]}").OFFERED if each.java_name() == name)


class JavaClass(Synchroniser):
    """What `createObject` gives. It stands for its latest instance, and makes one if a call comes before `init`."""

    __slots__ = ()

    # verbatim: it stands for a class's name.
    title = "Java class"
    fits = ("struct",)

    def __init__(self, name: str) -> None:
        super().__init__(name=name, instance=None)
        self.shared = False

    def on_show(self) -> dict[str, Value]:
        instance = self.data["instance"]
        return {"class": self.data["name"]} | ({} if instance is None else {"instance": instance})


def java_class(thread: Thread, name: str) -> Value:
    found = _class_named(name.strip())
    if found is None:
        meant = (known for known in CLASSES if f".{known}".lower().endswith(f".{name.strip()}".lower()))
        hint = " ".join([*(say("hint.meant", name=known) for known in meant), say("hint.use-lucee")])
        raise Refusal(Words("refusal.java.unknown-class", name=name), hint=hint)
    if issubclass(found, Contents):
        return found.made_by(thread, awaits_init=True)
    return found() if issubclass(found, Statics) else JavaClass(name.strip())


def _construct(thread: Thread, name: str, given: Given) -> Value:
    made = _class_named(name)
    arguments = fit(made, made.constructors, given)
    if arguments is None:
        raise no_match("Constructor", name, given)
    return made(thread, *arguments)


def _instance(thread: Thread, owner: JavaClass, given: Given | None) -> Steps:
    """With `given`, a new one."""
    name = owner.data["name"]
    if given and not {"array", "pairs"}.isdisjoint(_class_named(name).constructors):
        yield from look_at_items(thread, thread.site, given[0])
    made = None if given is None else _construct(thread, name, given)

    def keep() -> None:
        if made is not None or owner.data["instance"] is None:
            owner.data["instance"] = made or _construct(thread, name, ())

    if owner.shared:
        yield from perform(thread, owner, "init", Operation(keep, takes=False, event="quiet"))
    else:
        keep()
    return owner.data["instance"]


def call_java(thread: Thread, owner: JavaType | JavaClass, name: str, given: Given) -> Steps:
    if isinstance(owner, JavaClass):
        kind = _class_named(owner.data["name"])
        if (method := kind.methods.get(name.lower())) is not None and method.static:
            return (yield from _call(thread, kind, None, method, given))
        instance = yield from _instance(thread, owner, given if name.lower() == "init" else None)
        if name.lower() == "init":
            return instance
        owner = instance
        note_read(thread, owner, SETTINGS)
    assert isinstance(owner, JavaType)
    owner = owner.stand_in()
    method = owner.methods.get(name.lower())
    if method is None and name.lower() == "hashcode" and not given and owner.hashes_by_identity:
        return float(identity_hash(thread, owner))
    if method is None and isinstance(owner, Proxy):
        return (yield from owner.call(thread, name, given))
    if method is None:
        raise owner.lacks(name, given)
    return (yield from _call(thread, type(owner), owner, method, given))


def _call(thread: Thread, kind: type[JavaType], owner: JavaType | None, method: Method, given: Given) -> Steps:
    if looks := looks_to_fit(method.effect, method.overloads, given):
        # The arguments are read in a step of their own.
        was_a_step = looks[0][0].shared and copies_a_collection(method.overloads, given)
        yield from look(thread, thread.site, looks, OLDEST_VERSION if was_a_step else CONTAINER_STEPS)
    arguments = fit(kind, method.overloads, given)
    if arguments is None:
        called = f"{kind.java_name()}.{method.name}"
        raise no_static_match(called, given) if owner is None else no_match("method", called, given)
    if isinstance(owner, Contents):
        result = yield from call_on_contents(thread, owner, method, arguments)
    else:
        result = method.implementation(owner, thread, *arguments)
    if isinstance(result, Operation):
        assert isinstance(owner, Synchroniser)
        result = yield from perform(thread, owner, method.name, result)
    elif isinstance(result, GeneratorType):
        result = yield from result
    return as_number(result) if type(result) is int else result
