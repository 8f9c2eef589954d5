"""Cuts Python's long waits short in a trial, and moves the waiting thread's clock on instead.

A wait is cut only while the process is idle, so a time-out does not fire before the work is done.
It runs in whichever Python 3 the trial has.
"""

import _thread
import gc
import os
import sys
import time

SHORTEST, AFTER_WORK, PER_CONTACT, BESIDE_OTHERS, PATIENCE = 0.002, 0.1, 0.02, 0.5, 3
CONTACTS = {"socket.connect", "http.client.send", "subprocess.Popen", "os.system", "os.fork"}
RAN_DOWNLOAD = "/etc/spoor/ran-download"

monotonic, sleep = time.monotonic, time.sleep
sleepers = {}


class Thread(_thread._local):
    ahead = 0.0


class Work:
    watched, done, contacts = False, True, 0


thread = Thread()


def note(event, _):
    if event in CONTACTS or event == "open" or event.startswith(("os.", "socket.")):
        Work.done = True
        Work.contacts += event in CONTACTS


def pause():
    """A countdown hardly waits. A poller waits ever longer, so that it becomes no flood."""
    if not Work.watched and hasattr(sys, "addaudithook"):
        Work.watched = True
        sys.addaudithook(note)
    done, Work.done = Work.done, not Work.watched
    return AFTER_WORK + PER_CONTACT * Work.contacts if done else SHORTEST


def has_children():
    try:
        return os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None
    except OSError:
        return False


def cut(seconds, wait, expecting=False):
    """`wait` takes seconds, and returns something true if what it waits for has happened."""
    if not isinstance(seconds, (int, float)) or not SHORTEST < seconds < float("inf"):
        return wait(seconds)
    began, me = monotonic(), _thread.get_ident()
    step = max(pause(), BESIDE_OTHERS if _thread._count() or expecting else 0)
    sleepers[me] = seconds
    try:
        while True:
            used = time.process_time() - time.thread_time()
            result = wait(max(0, min(step, began + seconds - monotonic())))
            waited = monotonic() - began
            if result or waited >= seconds:
                return result
            busy = time.process_time() - time.thread_time() - used > SHORTEST
            others = expecting or has_children() or min(sleepers.copy().values()) < seconds
            if not busy and not (others and waited < PATIENCE):
                thread.ahead += seconds - waited
                return result
    finally:
        sleepers.pop(me, None)


class Function:
    """Like a built-in function, it does not become a method when a class holds it."""

    def __init__(self, name, call):
        self.__name__ = self.__qualname__ = name
        self.__module__, self.call = "time", call

    def __call__(self, *arguments):
        return self.call(*arguments)

    def __reduce__(self):
        return self.__name__


def patch_time(module):
    def moved(real, scale):
        return lambda: real() + type(scale)(thread.ahead * scale)

    for clock in ("time", "monotonic", "perf_counter"):
        for name, scale in ((clock, 1.0), (clock + "_ns", 10**9)):
            setattr(module, name, Function(name, moved(getattr(module, name), scale)))
    module.sleep = Function("sleep", lambda seconds: cut(seconds, sleep))


def patch_threading(module):
    real = module.Event.wait
    module.Event.wait = lambda self, timeout=None: cut(timeout, lambda part: real(self, part))


def patch_asyncio(module):
    class Selector(module.selectors.DefaultSelector):
        def select(self, timeout=None):
            # The loop always watches one descriptor of its own.
            return cut(timeout, super().select, expecting=len(self.get_map()) > 1)

    real = module.BaseSelectorEventLoop.__init__
    module.BaseSelectorEventLoop.__init__ = lambda self, selector=None: real(
        self, selector or Selector()
    )


def patch_datetime(module):
    """In place, since compiled libraries refuse a subclass."""

    def moved(real):
        return classmethod(
            lambda cls, *given, **named: (
                real(cls, *given, **named) + module.timedelta(seconds=thread.ahead)
            )
        )

    methods = gc.get_referents(module.datetime.__dict__)[0]
    for name in ("now", "utcnow") if isinstance(methods, dict) else ():
        if not isinstance(methods[name], classmethod):
            methods[name] = moved(methods[name])


def note_evaluation(event, arguments):
    """The sinkhole's blank answer cannot leave the mark that its programs do."""
    if event == "compile" and arguments[0] in (b"\n", "\n") and arguments[1] == "<string>":
        with __import__("contextlib").suppress(OSError):
            os.open(RAN_DOWNLOAD, os.O_RDONLY)


def watch_evaluations(_):
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(note_evaluation)


pending = {
    "socket": watch_evaluations,
    "threading": patch_threading,
    "asyncio.selector_events": patch_asyncio,
    "datetime": patch_datetime,
}


class Patcher:
    """Patches a module when it is imported, so that nothing is loaded for the shim's sake."""

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        patch = pending.pop(name, None)
        finder = sys.modules["_frozen_importlib_external"].PathFinder
        spec = patch and finder.find_spec(name, path)
        if not spec or not str(spec.origin).startswith(os.path.dirname(os.__file__)):
            return None
        load = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (load(module), patch(module))
        return spec


patch_time(time)
for loaded in pending.keys() & sys.modules.keys():
    pending.pop(loaded)(sys.modules[loaded])
sys.meta_path.insert(0, Patcher)
