"""The tested versions must be ones that the package allows, and that anyone can install."""

import re
from configparser import ConfigParser
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent


def test_each_requirement_has_a_tested_version_that_fits():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+", line)] == []
    tested = {canonicalize_name(line.split("==")[0]): line.split("==")[1] for line in lines}
    (settings := ConfigParser()).read(ROOT / "settings.ini")
    for key, listed in settings.defaults().items():
        if key.endswith("requirements") and key != "llama_requirements":
            for needed in map(Requirement, listed.split()):
                version = tested.get(canonicalize_name(needed.name))
                fits = needed.name == "kgagents" or version and version in needed.specifier
                assert fits, f"{needed} was not tested. Install it, and run `make constraints`."
