"""Every `sh` and `python` block of the manual runs, a page at a time, in an empty folder."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?ms)^```(sh|python)\n(.*?)^```")


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_the_examples_run(page, coliee, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {"__name__": "manual"}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(code, names)
            continue
        # Plain commands run in this process, which has already paid for importing torch.
        for part in filter(str.strip, re.split(r"(?m)^(?:\./run )?(coliee [^$|>*#\\\n]*)$", code)):
            if re.fullmatch(r"coliee [^\n]*", part):
                finished = coliee(*shlex.split(part)[1:])
                assert finished.code == 0, finished.err
            else:
                subprocess.run(["bash", "-ec", part], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_notebook_page_starts_short_and_writes_no_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    code = BLOCK.search((ROOT / "docs/notebook.md").read_text())[2]
    exec(code, {})
    assert len(code.splitlines()) < 20 and not list(tmp_path.iterdir())
    assert re.search(r"(?s)theirs.*fused.*\bp\b", capsys.readouterr().out)


@pytest.mark.slow
def test_the_reference_is_that_of_the_code():
    reference = runpy.run_path(str(ROOT / "docs/make_reference.py"))["reference"]()
    assert (ROOT / "docs/reference.md").read_text() == reference, "python docs/make_reference.py"
