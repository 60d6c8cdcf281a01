"""The files that say what to install must agree with each other."""

import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

import clusterlib as cl

ROOT = Path(__file__).parents[1]


def text(name):
    return (ROOT / name).read_text(encoding="utf-8")


DEPENDENCIES = [
    Requirement(line) for line in tomllib.loads(text("pyproject.toml"))["project"]["dependencies"]
]


def test_each_dependency_has_the_same_lower_bound_for_pip_and_conda():
    conda = dict(re.findall(r"- ([\w-]+?)(?:-base|-core)?(>=\S+)", text("environment.yml")))
    for dependency in DEPENDENCIES:
        assert dependency.specifier == conda[dependency.name], dependency


def test_the_frozen_versions_are_allowed_ones():
    lines = [line for line in text("constraints.txt").splitlines() if not line.startswith("#")]
    pins = [Requirement(line) for line in lines]
    assert not any(pin.url for pin in pins)
    for dependency in DEPENDENCIES:
        versions = [str(p.specifier).removeprefix("==") for p in pins if p.name == dependency.name]
        assert versions, dependency
        assert all(version in dependency.specifier for version in versions), dependency


def test_the_citation_names_this_version():
    assert f"\nversion: {cl.__version__}\n" in text("CITATION.cff")
