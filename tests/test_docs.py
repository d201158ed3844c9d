"""The commands and the Python in the manual run as they are written."""

import re
import shlex

import pytest
from kinemime.cli import main
from shared_data import ROOT, needs_pillow

PAGES = [
    "docs/output.md",
    "docs/formats.md",
    "README.md",
    "docs/retargeting.md",
    "docs/moves.md",
    "docs/design.md",
    "docs/hands.md",
    "docs/imu.md",
    "docs/live.md",
    "docs/suit.md",
    "docs/robot-motion.md",
    "docs/sources.md",
    "docs/batch.md",
]


@pytest.mark.parametrize("page", PAGES)
@needs_pillow
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = (ROOT / page).read_text(encoding="utf-8"), {}
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(code, names)
        for line in re.findall(r"^kinemime (.*)", code, re.MULTILINE):
            assert main(shlex.split(line)) == 0, line
    assert list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "page", ["README.md", *sorted(f"docs/{p.name}" for p in ROOT.glob("docs/*.md"))]
)
def test_links_lead_somewhere(page):
    path = ROOT / page
    targets = re.findall(r"\]\(([^)#:]+)[)#]", path.read_text(encoding="utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []
