"""Lists the packages, since pyproject.toml cannot mix discovery with `package-dir`."""

from setuptools import find_packages, setup

MOVED = ["assay.configs", "assay.flows", "assay.tasks"]

setup(packages=sorted({*find_packages(include=["assay", "assay.*"]), *MOVED}))
