"""Helpers for the tests of the database server."""

import sys
import time

import psutil

# A test's server lives too briefly to repay the optimising compiler.
QUICK_COMPILER = "-XX:TieredStopAtLevel=1"
# Less CPU time: room for all compiled code, fewer collections, no collector threads that spin
# beside the other worker, no verifying of jars whose hashes were checked, and fewer page faults.
THRIFTY = [
    QUICK_COMPILER,
    "-XX:ReservedCodeCacheSize=256m",
    "-XX:InitialRAMPercentage=8",
    "-XX:ParallelGCThreads=1",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    *["-XX:+UseTransparentHugePages"] * (sys.platform == "linux"),
]


def value(database, query, **parameters):
    return database.read(lambda tx: tx.run(query, parameters).single(strict=True)[0])


def change(database, query, **parameters):
    return database.write(lambda tx: tx.run(query, parameters).consume().counters)


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.1)


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
