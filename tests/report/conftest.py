import json
import re
import shutil

import pytest

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens a file offline. Anything on the console, any dialog and any request for something else fails the test."""
    context, faults = browser.new_context(offline=True, viewport={"width": 1300, "height": 1200}), []

    def visit(path):
        page = context.new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield visit
    context.close()
    assert faults == []


@pytest.fixture
def blocks():
    """The tables and charts in a file, by title, as the scripts get them. Rows become dicts."""

    def with_records(value):
        if "rows" in value and "columns" in value:
            value["rows"] = [dict(zip(dict(value["columns"]), row, strict=True)) for row in value["rows"]]
        return value

    def blocks(path):
        texts = re.findall(r'<script type="application/json">(\{.*?)</script>', path.read_text("utf-8"))
        found = [json.loads(text, object_hook=with_records) for text in texts]
        return {block["title"]: block for block in reversed(found)}

    return blocks
