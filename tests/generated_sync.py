"""Random programs that use futures, parallel loops and Java's synchronisers, for the oracle in generated.py."""

from functools import partial
from random import Random

import generated

# For each subject: how to make it, the calls on it, and what to report of it. `o` is the object, and `u` is ms.
SUBJECTS = [
    ("j('atomic.AtomicInteger').init(0)", "o.incrementAndGet();o.get();o.compareAndSet(0, 5);o.set(0)", "o.get()"),
    (
        "j('ConcurrentHashMap').init()",
        "o.put(1, ME);o.putIfAbsent(2, ME);o.remove(1);o.size();o.get(2)",
        "o.get(1) ?: 0",
    ),
    (
        "j('ArrayBlockingQueue').init(1)",
        "o.put(ME);o.put(ME);o.take();o.poll(1, u);o.offer(ME, 2, u);o.poll()",
        "o.peek() ?: 0",
    ),
    ("j('Semaphore').init(1)", "o.acquire();o.release();o.tryAcquire(1, u);o.getQueueLength()", "o.availablePermits()"),
    ("j('Semaphore').init(0, true)", "o.acquire();o.release();o.release();o.tryAcquire(2, 1, u)", "o.getQueueLength()"),
    ("j('CountDownLatch').init(1)", "o.countDown();o.countDown();o.await();o.await(1, u);o.getCount()", "o.getCount()"),
    ("j('CyclicBarrier').init(2)", "o.await();o.await();o.await(1, u);o.reset();o.getNumberWaiting()", "o.isBroken()"),
    ("runAsync(() => request.x)", "o.get();o.isDone();o.cancel();o.get(0.00000002)", "o.isCancelled()"),
    ("runAsync(() => 1 / request.x)", "o.get();o.isDone();o.error((e) => 7).get()", "o.isCancelled()"),
    ("[1, 2]", "o.some((n) => request.x, true);o.map((n) => request.x = n, true).len()", "1"),
]
OTHERS = ["request.x = 1", "request.x", "sleep(1)", "sleep(2)"]


def program(seed, size=1):
    random = Random(seed)
    make, calls, report = SUBJECTS[seed % len(SUBJECTS)]

    def body(me, extra):
        parts = [random.choice(calls.split(";")).replace("ME", str(me))]
        parts += [random.choice(calls.split(";") + OTHERS + extra) for _ in range(random.randint(0, size))]
        random.shuffle(parts)
        kept = " ".join(f"seen &= ',' & toString(say({part.replace('ME', str(me))}));" for part in parts)
        return f"var seen = ''; try {{ {kept} }} catch (any e) {{ seen &= e.type; }} return seen;"

    # A future or a parallel loop brings threads of its own.
    names = "pq"[: size - (not make.startswith("j("))]
    at_p = ["threadInterrupt('p')", "p.status"] if names else []
    threads = [
        f"thread name='{name}' o=o u=u f=function(o, u, say) {{ {body(me, [])} }}"
        " { f = attributes.f; thread.v = f(attributes.o, attributes.u, (v) => arguments.v ?: '-'); }"
        for me, name in enumerate(names, 1)
    ]
    return "\n".join(
        [
            "function j(name) { return createObject('java', 'java.util.concurrent.' & name); }",
            f"request.x = 0; function main(u, o) {{ {' '.join(threads)}",
            f"echo(page(o, u, (v) => arguments.v ?: '-')); threadJoin('{','.join(names)}'); echo({report}); }}",
            f"function page(o, u, say) {{ {body(0, at_p)} }}",
            f"main(j('TimeUnit').MILLISECONDS, {make});",
            *(f"echo(' ' & {name}.v);" for name in names),
        ]
    )


compare_with_enumeration = partial(generated.compare_with_enumeration, make=program)
compare_with_samples = partial(generated.compare_with_samples, make=program)
