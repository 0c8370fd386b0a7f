"""The widget, and a whole job through purtree open in a real browser."""

import csv
import importlib.util
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from support import need

import purtree as pt
from purtree.cli import main

MARKUP = "<img src=x>"


@pytest.fixture(autouse=True)
def _extra():
    need(all(map(importlib.util.find_spec, ("anywidget", "voila"))), "The workbench extra")


def test_the_widget_starts_from_autos_tree():
    train, valid = pt.examples.watermelon_train(), pt.examples.watermelon_valid()
    bench = pt.workbench(train, valid)
    assert bench.versions == (bench.tree,) == (pt.auto(train),)
    names = {"train": train, "valid": valid, "start": bench.tree}
    exec(bench.code, names)
    assert names["tree"] == bench.tree


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("model.json", "training rows as --data"),
        ("model.json --data t.csv --hold-out 0.2", "is for a table"),
        ("--example loan --test t.csv", "is for a saved tree"),
        ("--example loan --port 70000", "from 1 to 65535"),
    ],
)
def test_mistakes(flags, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pt.save(pt.cart(pt.examples.loan()), "model.json")
    (tmp_path / "t.csv").write_text("x,y\n1,a\n")
    assert main(["open", *flags.split()]) == 2
    assert message in capsys.readouterr().err


@contextmanager
def opened(folder, flags):
    command = [sys.executable, "-m", "purtree", "open", "--no-browser", *flags.split()]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as host:
        try:
            yield host.stdout.readline().strip()
        finally:
            host.terminate()
    assert host.returncode == 0


@pytest.fixture
def page():
    need(importlib.util.find_spec("playwright"), "Playwright")
    need(shutil.which("chromium"), "Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.set_default_timeout(120_000)
        yield page
        browser.close()


def test_a_whole_job(page, tmp_path):
    loans = pt.examples.home_loans()
    columns = {name: loans.column(name) for name in (*loans.features, "outcome")}
    columns["branch"] = [MARKUP if n % 3 else "north" for n in range(len(loans))]
    with (tmp_path / "loans.csv").open("w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    hosts, faults = set(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("response", lambda response: hosts.add(urlsplit(response.url).hostname))
    page.on(
        "requestfailed",
        lambda request: request.failure == "csp" or hosts.add(urlsplit(request.url).hostname),
    )

    def control(key):
        return page.locator(f'[data-key="{key}"]')

    def settle():
        page.wait_for_selector('.pt-bench[aria-busy="false"]')

    def click(*keys):
        for key in keys:
            control(key).click()
            settle()

    def download(name):
        with page.expect_download() as saved:
            click(name)
        saved.value.save_as(tmp_path / name)
        return tmp_path / name

    flags = "loans.csv -t outcome --event bad -a cart --max-depth 2 -o last.json"
    with opened(tmp_path, f"{flags} --save-parts train.csv valid.csv test.csv") as address:
        assert address.startswith("http://127.0.0.1:")
        assert "/login" in page.request.get(address.partition("?")[0]).url
        page.goto(address)

        control("threshold").fill("soon")
        click("cut")
        assert "'soon'" in page.inner_text(".pt-refused")
        assert control("undo").is_disabled()
        control("threshold").fill("44")
        page.keyboard.press("Enter")
        settle()

        page.locator('[data-node="0"] > text').last.click()
        settle()
        control("column").select_option(label="branch")
        settle()
        assert MARKUP in page.inner_text(".pt-column")
        click("regroup")
        assert MARKUP in page.text_content(".pt-paper")
        assert not page.locator(".pt-bench img").count()

        page.focus(".pt-paper")
        for key in ("ArrowRight", "Delete", "Control+z", "Control+Shift+z"):
            page.keyboard.press(key)
            settle()
        assert page.get_attribute(".pt-paper .pt-chosen", "data-node") == "1"

        page.reload()
        click("decide")
        control("limit").fill("10")
        click("bound", "files")
        model, start, code = map(download, ("model.json", "start.json", "replay.py"))

    names = {"train": "train.csv", "valid": "valid.csv", "test": "test.csv"}
    names = {name: tmp_path / file for name, file in names.items()} | {"start": pt.load(start)}
    exec(code.read_text(encoding="utf-8"), names)
    tree = names["tree"]
    assert tree == pt.load(model) == pt.load(tmp_path / "last.json")
    steps = ["mark_seen", "move_threshold", "split_at", "prune_at", "cut_off"]
    assert [step.name for step in tree.history[1:]] == steps
    assert (hosts - {None}, faults) == ({"127.0.0.1"}, [])
