"""Holds off Python's search for garbage."""

import gc
import threading
from collections.abc import Generator
from contextlib import contextmanager


@contextmanager
def no_collections() -> Generator[None]:
    """For work that makes very many objects and frees few, where looking only costs time.

    The switch belongs to the whole process, so only the main thread touches it. The overlapping
    requests of a server's threads could else keep it off for good.
    """
    if threading.current_thread() is not threading.main_thread() or not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
