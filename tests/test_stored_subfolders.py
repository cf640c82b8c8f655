"""The formats that modules in subfolders write have samples too."""

import re
from pathlib import Path

import kgagents as kga


def test_formats_that_subfolders_write_have_samples():
    package, stored = Path(kga.__file__).parent, Path(__file__).parent / "stored"
    code = "".join(module.read_text("utf-8") for module in package.glob("*/*/*.py"))
    samples = "".join(p.read_text("utf-8", "replace") for p in stored.rglob("*") if p.is_file())
    written = set(re.findall(r'\bstamped\(\s*"([\w-]+)"', code))
    assert written and all(f"kgagents.{name}" in samples for name in written)
