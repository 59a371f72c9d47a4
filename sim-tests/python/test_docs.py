"""Runs the Python blocks of the docs. Each line of a `pycon` block must be among what they print."""

import os
import re
import subprocess

import pytest


def blocks(page, fence):
    return re.findall(rf"^```{fence}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("name", ["README.md", "docs/data.md", "docs/python.md"])
def test_page(name, source, tmp_path, monkeypatch, capsys):
    (tmp_path / "traces").symlink_to(source / "traces")
    monkeypatch.chdir(tmp_path)
    page = (source / name).read_text()
    assert blocks(page, "python")
    exec("".join(blocks(page, "python")), {})
    printed = capsys.readouterr().out
    assert [line for line in "".join(blocks(page, "pycon")).splitlines() if line not in printed] == []


def test_page_on_cpp(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", os.path.dirname(os.environ["TILESIM"]), prepend=os.pathsep)
    page = (source / "docs/cpp-from-python.md").read_text()
    # docs.sh runs the lines with pytest.
    subprocess.run(["bash", "-ec", re.sub(r"(?m)^python3 .*", "", "".join(blocks(page, "sh")))], check=True)
    exec("".join(blocks(page, "python")), {})
