"""Build from settings.ini, the one source of version, dependencies and scripts."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_packages, setup

parser = ConfigParser(interpolation=None)
parser.read(Path(__file__).with_name("settings.ini"), encoding="utf-8")
settings = parser["DEFAULT"]

setup(
    version=settings["version"],
    install_requires=settings["requirements"].split(),
    extras_require={
        key.removesuffix("_requirements"): value.split()
        for key, value in settings.items()
        if key.endswith("_requirements")
    },
    entry_points={"console_scripts": settings["console_scripts"].split()},
    # The top-level data folder installs as kgagents/data.
    packages=[*find_packages(include=["kgagents*"]), "kgagents.data"],
    package_dir={"kgagents.data": "data"},
    package_data={"kgagents": ["py.typed", "*.pyi", "assets/**/*"], "kgagents.data": ["**/*"]},
    include_package_data=False,
)
