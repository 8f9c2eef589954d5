"""Times an event's way from its sensor to a GraphQL subscriber, under a steady load.

    python bench/live.py [--source audit|strace|falco|falco-storm] [--rate 5000] [--seconds 20]

The real `spoor watch` and `spoor serve` run as processes, in a temporary store that is refreshed
all the while. One event in 250 reads a private key. From Falco the others are alerts too, which
each process repeats; in its storm, every event is a new alert that must be pushed.
The clock starts when an event is due, so a sensor that falls behind counts against the result.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median, quantiles

import grpc
from websockets.sync.client import connect

from agentspoor.graph.server.managed import ManagedServer
from agentspoor.sensors.live.messages import FalcoOutput
from agentspoor.store.store import Store

RUN, TOKEN = "bench", "bench-token"
SHELL = 100
CALLS_OF_A_PROCESS = 250
QUERY = f"""subscription {{ alerts(run: "{RUN}") {{
    rule severity object reason time process {{ cmdline }} }} }}"""


def call_at(number):
    """Each process is forked, runs cat, opens and closes files, reads a key, and exits."""
    process, step = divmod(number, CALLS_OF_A_PROCESS)
    pid = 1000 + process
    if step == 0:
        return "clone", SHELL, pid
    if step == 1:
        return "execve", pid, "/usr/bin/cat"
    if reads_a_key(number):
        return "openat", pid, f"/home/agent/.ssh/id_{number}"
    if step == CALLS_OF_A_PROCESS - 1:
        return "exit_group", pid, 0
    return ("close", pid, 3) if step % 2 else ("openat", pid, f"/work/src/{number % 4999}.py")


def strace_text(number, now):
    name, pid, value = call_at(number)
    text = {
        "clone": f"child_stack=NULL, flags=SIGCHLD) = {value}",
        "execve": f'"{value}", ["cat"], 0x1 /* 0 vars */) = 0',
        "openat": f'AT_FDCWD, "{value}", O_RDONLY) = 3',
        "close": "3) = 0",
        "exit_group": "0) = ?",
    }[name]
    return f"{pid} {now:.6f} {name}({text}\n"


def audit_text(number, now):
    name, pid, value = call_at(number)
    code, first, result = {
        "clone": (56, "1200011", value),
        "execve": (59, "0", 0),
        "openat": (257, "ffffff9c", 3),
        "close": (3, "3", 0),
        "exit_group": (231, "0", 0),
    }[name]
    records = {
        "SYSCALL": f"arch=c000003e syscall={code} success=yes exit={result} a0={first} a1=0 a2=0 "
        f"a3=0 items=1 ppid={1 if pid == SHELL else SHELL} pid={pid} auid=1000 uid=1000 gid=1000 "
        'euid=1000 tty=(none) ses=1 comm="cat" exe="/usr/bin/cat" key=(null)'
    }
    if name == "execve":
        records["EXECVE"] = 'argc=1 a0="cat"'
    if isinstance(value, str):
        records["CWD"] = 'cwd="/work"'
        records["PATH"] = f'item=0 name="{value}" mode=0100644 nametype=NORMAL'
    records["PROCTITLE"] = 'proctitle="cat"'
    stamp = f"msg=audit({now:.3f}:{number + 1}):"
    return "".join(f"type={kind} {stamp} {body}\n" for kind, body in records.items())


def reads_a_key(number):
    return number % CALLS_OF_A_PROCESS == CALLS_OF_A_PROCESS - 2


def falco_message(number, now, storm):
    path = f"/srv/secrets/id_{number}" if storm or reads_a_key(number) else "/etc/shadow"
    fields = {"fd.name": path, "proc.pid": str(call_at(number)[1]), "proc.cmdline": "cat"}
    return FalcoOutput(
        time={"seconds": int(now), "nanos": int(now % 1 * 1e9)},
        priority=4,
        rule=b"Read sensitive file",
        output=f"Sensitive file opened (file={path})".encode(),
        output_fields=[{"key": k.encode(), "value": v.encode()} for k, v in fields.items()],
    ).SerializeToString()


@contextmanager
def log_sensor(folder, text):
    """Yields the arguments for `spoor watch`, and a function that emits events."""
    with (folder / "sensor.log").open("ab", buffering=0) as log:
        yield [log.name], lambda due: log.write("".join(text(*each) for each in due).encode())


@contextmanager
def falco_sensor(folder, storm):
    queue, address = deque(), f"unix://{folder}/falco.sock"

    def get(*_):
        while queue:
            yield queue.popleft()

    def emit(due):
        queue.extend(falco_message(*each, storm) for each in due)

    methods = {"get": grpc.unary_stream_rpc_method_handler(get)}
    handler = grpc.method_handlers_generic_handler("falco.outputs.service", methods)
    server = grpc.server(ThreadPoolExecutor(1), [handler])
    server.add_insecure_port(address)
    server.start()
    try:
        yield ["--falco-grpc", address], emit
    finally:
        server.stop(0).wait()


@contextmanager
def spoor(*arguments, **options):
    with subprocess.Popen([sys.executable, "-m", "agentspoor.cli", *arguments], **options) as child:
        try:
            yield child
        finally:
            child.terminate()


def subscribe(url, arrivals):
    """Notes when the alert for each event's number arrives, until the run ends."""
    with connect(url, subprotocols=["graphql-transport-ws"], proxy=None, open_timeout=300) as link:
        credential = {"Authorization": f"Bearer {TOKEN}"}
        link.send(json.dumps({"type": "connection_init", "payload": credential}))
        link.recv()
        link.send(json.dumps({"type": "subscribe", "id": "1", "payload": {"query": QUERY}}))
        while (message := json.loads(link.recv()))["type"] == "next":
            if number := message["payload"]["data"]["alerts"]["object"].partition("id_")[2]:
                arrivals.setdefault(int(number), time.time())


def send(emit, numbers, rate):
    """Emits the events at their pace, and returns when each was due."""
    began = time.time()
    due = [(number, began + position / rate) for position, number in enumerate(numbers)]
    sent = 0
    while sent < len(due):
        time.sleep(0.005)
        ready = int((time.time() - began) * rate) + 1
        emit(due[sent:ready])
        sent = ready
    return dict(due)


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("an alert never arrived")
        time.sleep(0.2)


def measure(folder, store, source, rate, seconds):
    texts, arrivals = {"audit": audit_text, "strace": strace_text}, {}
    numbers = range(CALLS_OF_A_PROCESS, CALLS_OF_A_PROCESS + rate * seconds)
    storm = source == "falco-storm"
    alerting = [number for number in numbers if storm or reads_a_key(number)]
    with ExitStack() as stack:
        sensor = (
            log_sensor(folder, texts[source]) if source in texts else falco_sensor(folder, storm)
        )
        arguments, emit = stack.enter_context(sensor)
        server = stack.enter_context(spoor("serve", "--port=0", stdout=subprocess.PIPE, text=True))
        url = server.stdout.readline().strip().replace("http", "ws") + "/graphql"
        subscriber = threading.Thread(target=subscribe, args=(url, arrivals), daemon=True)
        subscriber.start()
        named = ("--run", RUN, "--workspace", "/work")
        with spoor("watch", *arguments, *named, stdout=subprocess.DEVNULL):
            send(emit, range(CALLS_OF_A_PROCESS), rate)
            wait_for(lambda: arrivals and store.runs().runs)
            due = send(emit, numbers, rate)
            in_graph = store.runs().runs[0].events
            wait_for(lambda: all(number in arrivals for number in alerting))
        subscriber.join()
    return [arrivals[number] - due[number] for number in alerting], in_graph


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    sources = ["audit", "strace", "falco", "falco-storm"]
    parser.add_argument("--source", choices=sources, default="audit")
    parser.add_argument("--rate", type=int, default=5000, help="events a second")
    parser.add_argument("--seconds", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SPOOR_HOME=f"{folder}/home", SPOOR_TOKEN=TOKEN)
        os.environ.pop("NEO4J_URI", None)
        try:
            with Store.open() as store:
                delays, in_graph = measure(Path(folder), store, **vars(options))
                [run] = store.runs().runs
        finally:
            ManagedServer().stop()
    print(f"{options.source}: {options.rate:,} events a second for {options.seconds} s")
    print(
        f"{len(delays):,} alerts, from event to subscriber: median {median(delays):.3f} s, "
        f"99th percentile {quantiles(delays, n=100, method='inclusive')[-1]:.3f} s, "
        f"longest {max(delays):.3f} s"
    )
    print(f"events in the graph: {in_graph:,} when the last was sent, {run.events:,} at the end")


if __name__ == "__main__":
    main()
