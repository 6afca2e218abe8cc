"""Small programs in which a thread may be interrupted before, during or after each kind of wait."""

from random import Random

SET_UP = """request.gate = createObject("java", "java.util.concurrent.CountDownLatch").init(1);
request.jobs = createObject("java", "java.util.concurrent.LinkedBlockingQueue").init(); request.n = 0;"""
WAITS = [
    "sleep(2);",
    "threadJoin('q');",
    "threadJoin('q', 2);",
    "request.gate.await();",
    "request.jobs.take();",
    "lock name='x' timeout=1 { sleep(1); }",
    "runAsync(() => 1).get();",
    "thread.seen = isThreadInterrupted('p');",
    "thread.seen = q.status;",
    "while (!request.n) {}",
]
ACTS = [
    "",
    "sleep(2);",
    "request.n = 1;",
    "request.gate.countDown();",
    "request.jobs.offer(1);",
    "lock name='x' timeout=1 { sleep(1); }",
]
STOPS = ["threadInterrupt('p');", "threadInterrupt('p');", "threadTerminate('p');"]


def program(seed):
    random = Random(seed)
    waits = " ".join(random.choices(WAITS, k=2))
    stop, act = random.choice(STOPS), random.choice(ACTS)
    by_page = random.random() < 0.4
    other = f"thread name='q' {{ {act if by_page else ' '.join(random.sample([act, stop], 2))} }}"
    threads = f"{other} thread name='p' {{ {waits} }} {stop}" if by_page else f"thread name='p' {{ {other} {waits} }}"
    return f"{SET_UP}\n{threads}\nthreadJoin('p'); echo(p.status & (p.seen ?: '') & (p.error.message ?: ''));"
