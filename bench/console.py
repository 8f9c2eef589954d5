"""How much longer does each view of the console take to open on a large run than on a small one?

    python bench/console.py [--events 1000000] [--home DIR]

It drives the chromium on PATH, and gives a run's first opening and the median of three more. A
third run has warmed the server by then.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

import inputs
from agentspoor.api.console.views import RUN_VIEWS, address
from harness import Figure, report, scratch_store, timed

SMALL_EVENTS = 2000
VIEWS = {view: {} for view in RUN_VIEWS} | {"slice": {"name": "/tmp/lookup-cache.txt"}}
SERVER = [sys.executable, "-P", "-m", "agentspoor.cli", "ui", "--port", "0", "--no-open"]


def open_view(page, url):
    page.goto(url)
    page.wait_for_selector("main:not([aria-busy]) .heading", timeout=600_000)


def figures(link, runs):
    origin = link.partition("/runs")[0]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(link)
        for view, state in VIEWS.items():
            urls = [origin + address(view, run=run, **state) for run in runs]
            _, small, large = ([timed(open_view, page, url) for _ in range(4)] for url in urls)
            yield against(f"/{view}, first opening", large[0], small[0])
            yield against(f"/{view}, later", median(large[1:]), median(small[1:]))


def against(what, large, small):
    measured = f"{large / small:.1f}x ({large:.2f} s against {small:.2f} s)"
    return Figure(f"{what}, large against small", measured)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--home", type=Path, help="use this store, and leave the runs in it")
    options = parser.parse_args()
    sizes = {
        "console-warm": SMALL_EVENTS,
        "console-small": SMALL_EVENTS,
        "console-large": options.events,
    }
    with scratch_store(options.home) as store, tempfile.TemporaryDirectory() as folder:
        for run, events in sizes.items():
            store.ingest([inputs.audit_log(Path(folder, f"{run}.log"), events)], run=run)
        with subprocess.Popen(SERVER, stdout=subprocess.PIPE, text=True) as server:
            try:
                report(figures(server.stdout.readline().strip(), list(sizes)))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
