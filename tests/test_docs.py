import re
import runpy
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def test_the_settings_page_matches_the_schema():
    page = runpy.run_path(str(DOCS / "settings.py"))["page"]()
    assert (DOCS / "settings.md").read_text(encoding="utf-8") == page


def test_the_python_example_runs(capsys):
    example = re.search(r"```python\n(.*?)```", (DOCS / "playing.md").read_text("utf-8"), re.S)
    exec(example[1], {})
    assert capsys.readouterr().out.splitlines()[-1].startswith("1 [18, ")
