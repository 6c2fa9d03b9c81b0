"""What pip is asked for on each machine, and that NumPy 1 can read a key that NumPy 2 made."""

import dataclasses
import pickle

import numpy as np
import pytest
import tomli
from packaging.requirements import Requirement

import tiny
from rlgrade.author.packing import packed
from rlgrade.build.requirements import FOR_CHECKING, FOR_GRADING, constraints, requirements
from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from rlgrade.spec.manifest import read_manifest
from support import ROOT

INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64"}
APPLE_SILICON = {"sys_platform": "darwin", "platform_machine": "arm64"}
LINUX = {"sys_platform": "linux", "platform_machine": "x86_64"}


def lines_for(*requires, own_needs=FOR_CHECKING):
    manifest = dataclasses.replace(read_manifest(tiny.TINY), requires=requires)
    return requirements(own_needs, manifest).splitlines()


def allows(lines, machine, name, version):
    return all(
        version in wanted.specifier
        for wanted in map(Requirement, lines)
        if wanted.name == name and (not wanted.marker or wanted.marker.evaluate(machine))
    )


@pytest.mark.parametrize(
    "lines",
    [
        lines_for("torch"),
        lines_for(*read_manifest(DEFAULT_ASSIGNMENT).requires),
        lines_for(*read_manifest(ROOT / "examples" / "control").requires),
        tomli.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"],
    ],
)
def test_only_an_intel_mac_is_held_to_the_numpy_that_its_torch_needs(lines):
    assert allows(lines, INTEL_MAC, "torch", "2.2.2")
    assert allows(lines, INTEL_MAC, "numpy", "1.26.4")
    assert not allows(lines, INTEL_MAC, "numpy", "2.0.0")
    assert allows(lines, APPLE_SILICON, "numpy", "2.4.0") and allows(lines, LINUX, "numpy", "2.4.0")
    assert "pytest-timeout>=2.3" in lines


def test_without_torch_an_intel_mac_may_have_any_numpy():
    assert allows(lines_for("numpy"), INTEL_MAC, "numpy", "2.4.0")


def test_a_limit_holds_only_on_the_systems_that_it_names():
    lines = lines_for("numpy<3", "numpy<2.1; sys_platform == 'darwin'", own_needs=["numpy>=2"])
    assert lines == ["numpy<3,>=2", 'numpy<2.1; sys_platform == "darwin"']


def test_the_autograder_is_pinned_to_the_numpy_that_built_it():
    pins = constraints(lines_for("torch", own_needs=FOR_GRADING)).splitlines()
    of_numpy = [line.partition(" ")[0] for line in pins if Requirement(line).name == "numpy"]
    assert of_numpy == [f"numpy<={np.__version__}", f"numpy=={np.__version__}"]


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState])
def test_a_generator_is_packed_without_numpys_private_helpers(make):
    generator = make(3)
    generator.normal()
    blob = packed(generator)
    assert b"numpy.random._pickle" not in blob and b"__pyx_unpickle" not in blob
    assert list(pickle.loads(blob).normal(size=3)) == list(generator.normal(size=3))


def test_a_packed_generator_spawns_as_the_original_does():
    generator = np.random.default_rng(3)
    generator.spawn(2)
    assert pickle.loads(packed(generator)).spawn(1)[0].random() == generator.spawn(1)[0].random()
