"""A `docgraph label` of the test's own, and what a user does in its page."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

from playwright.sync_api import expect

# A fit's imports alone take a while where other tests share the cores.
FOR_A_FIT = 240_000


@contextmanager
def labelling(root, *options):
    """Yields the process, with its `address`. Runs go beside the root."""
    line = [sys.executable, "-m", "docgraph", "label", root.name, "--workers=1", *map(str, options)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, cwd=root.parent, start_new_session=True, **pipes) as server:
        try:
            first = server.stdout.readline()
            assert first, server.stderr.read()
            server.address = first.split()[-1]
            yield server
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def stop(server):
    server.send_signal(signal.SIGINT)
    said = server.stderr.read()
    assert server.wait() == 0 and "Traceback" not in said, said
    return said


def name(page, **boxes):
    for box, names in boxes.items():
        page.locator(f"#new-{box}").fill(names)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def shown(page):
    """The open document's name, once it has come."""
    expect(page.locator(".sheet .marks").first).to_be_attached()
    return page.locator("#name").inner_text()


def go_to(page, file):
    page.locator(f'#list [title="{file}"]').click()
    assert shown(page) == file


def saved(page):
    expect(page.locator("#status")).to_contain_text("saved in")


def accept(page):
    """Values that have just changed are not accepted unseen, so it may take another try."""
    before = shown(page)
    while page.locator("#name").inner_text() == before:
        page.keyboard.press("Control+Enter")
        with suppress(AssertionError):
            expect(page.locator("#name")).not_to_have_text(before, timeout=5000)
