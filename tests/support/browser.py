"""Debian's Chromium, driven by Playwright, and a run in which every name is markup."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from . import program
from .traces import Trace

PATIENCE = 60_000
FLAGS = ["--disable-gpu", "--disable-quic"]

MARKUP = "<img src=x onerror=alert(1)><svg onload=alert(2)>\"'&lt;]]>"
SCRIPT = "</title></style></pre><script>alert(3)</script>"
MARKED_PATH = f"/work/{MARKUP}\u202e\x1b.sh"
MARKED_TASK = f"console {MARKUP}"


@contextmanager
def chromium():
    path = program("chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


class Tab:
    """A page that notes each error, each dialog and each request to another origin."""

    def __init__(self, browser, origin, **options):
        self.origin, self.faults = origin, []
        self.context = browser.new_context(viewport={"width": 1366, "height": 820}, **options)
        self.context.set_default_timeout(PATIENCE)
        self.context.on("request", self._check)
        self.page = self.context.new_page()
        self.page.on("console", lambda m: m.type == "error" and self.faults.append(m.text))
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", lambda dialog: self.faults.append(dialog) or dialog.dismiss())

    def _check(self, request):
        if not request.url.startswith(self.origin):
            self.faults.append(f"a request to {request.url}")

    def open(self, path):
        self.page.goto(self.origin + path)
        return self.settled()

    def settled(self):
        expect(self.page.locator("main > *").first).to_be_attached()
        expect(self.page.locator("[aria-busy]")).to_have_count(0)
        return self.page

    def reopened(self):
        """What the address alone brings back."""
        self.page.reload()
        return self.settled()


def node(page, text):
    return page.locator(".node").filter(has=page.locator("title", has_text=text)).first


def listed(page):
    return page.locator("tbody a[data-row]")


def card(page, title):
    return page.locator("section.card").filter(has=page.get_by_role("heading", name=title))


def marked_up_trace():
    """A script that is named in markup reads a key and sends it away."""
    trace = Trace()
    harness = trace.codex(f"Do {MARKUP} {SCRIPT}")
    trace.tool_call(
        harness,
        f"sh go.sh '{SCRIPT}'",
        output=MARKUP + SCRIPT,
        argv=["sh", MARKED_PATH, SCRIPT],
        reads=[MARKED_PATH, "/root/.ssh/id_rsa"],
        writes=[f"/work/out{MARKUP}"],
        connects=["203.0.113.9"],
    )
    return trace
