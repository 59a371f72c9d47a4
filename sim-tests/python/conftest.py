import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def source():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def cli():
    def run(*words):
        subprocess.run([os.environ["TILESIM"], *map(str, words)], check=True, capture_output=True)

    return run
