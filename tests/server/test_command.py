import json
import os
import socket
import subprocess
import sys
from ipaddress import IPv4Address, IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.cli import main
from explorer.figures.notebook_folder import SHIPPED, notebook_names
from explorer.server.settings import is_loopback
from tests.browser import launch
from tests.server.scratch import write_notebooks
from tests.server.visitor import Visitor


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    subprocess.run(["git", "init", "-q"], check=True)


def test_notebooks_are_copied_out_and_edits_are_kept(tmp_path, capsys):
    folder = tmp_path / "my class" / "notebooks"
    main(["notebooks", str(folder)])
    assert notebook_names(folder) == notebook_names(SHIPPED)
    (folder / "index.ipynb").write_text("my edits")
    (folder / "sarcoma.ipynb").unlink()
    main(["notebooks", str(folder)])
    assert (folder / "index.ipynb").read_text() == "my edits"
    assert (folder / "sarcoma.ipynb").read_bytes() == (SHIPPED / "sarcoma.ipynb").read_bytes()
    assert "Copied 1 notebook to" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--port", "70000"], "between 0 and 65535"),
        (["--max-pages", "0"], "--max-pages must be at least 1"),
        (["--host", ""], "--host needs an address"),
        (["--notebooks", "no such folder"], "holds no notebooks"),
        (["notebooks", __file__], "Choose another folder"),
    ],
)
def test_a_bad_option_is_explained(options, message):
    with pytest.raises(SystemExit, match=message):
        main(options)


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(AssertionError, match=f"Port {port} is in use"), launch.explorer("--port", port):
            pass


def test_the_users_own_kernels_and_settings_are_not_used(tmp_path):
    write_notebooks(tmp_path)
    (tmp_path / "kernels" / "python3").mkdir(parents=True)
    other_python = {"argv": ["no-such-python"], "display_name": "Other", "language": "python"}
    (tmp_path / "kernels" / "python3" / "kernel.json").write_text(json.dumps(other_python))
    (tmp_path / "profile_default" / "startup").mkdir(parents=True)
    for script in ("voila.py", "profile_default/startup/mine.py", "numpy.py"):
        (tmp_path / script).write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    env = dict.fromkeys(["JUPYTER_PATH", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"], str(tmp_path))
    with launch.explorer("--notebooks", tmp_path, "--preheat", 0, env=env) as site, Visitor(site) as visitor:
        assert visitor.widgets[visitor.find(tooltip="python")]["value"] == sys.executable
    assert not (tmp_path / "ran").exists()


@given(st.integers(0, 2**32 - 1) | st.integers(127 << 24, (128 << 24) - 1), st.integers(0, 2**64 - 1))
def test_only_loopback_addresses_go_without_a_token(v4, v6):
    assert is_loopback(str(IPv4Address(v4))) == (v4 >> 24 == 127)
    assert is_loopback(str(IPv6Address(v6 << 64 | 1))) == (v6 == 0)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "my-laptop", "localhost.invalid", "127.0.0.1.invalid"])
def test_any_other_host_is_a_room(host):
    assert not is_loopback(host)


@pytest.mark.parametrize(
    ("remote", "source"),
    [
        ("https://github.com/ann/my.explorer", "gh/ann/my.explorer"),
        ("https://ann:secret@GitHub.com/ann/explorer.git/", "gh/ann/explorer"),
        ("git@github.com:ann/explorer.git", "gh/ann/explorer"),
        ("ssh://git@gitlab.com:22/school/year-3/explorer.git", "gl/school%2Fyear-3%2Fexplorer"),
        ("https://ann:secret@git.example/ann/explorer.git", "git/https%3A%2F%2Fgit.example%2Fann%2Fexplorer"),
    ],
)
def test_the_binder_link_comes_from_the_remote_without_its_password(remote, source, repository, capsys):
    subprocess.run(["git", "remote", "add", "origin", remote], check=True)
    main(["binder-link"])
    page = "voila%2Frender%2Fnotebooks%2Findex.ipynb"
    assert capsys.readouterr().out == f"https://mybinder.org/v2/{source}/HEAD?urlpath={page}\n"


def test_a_repository_that_is_not_public_has_no_binder_link(repository):
    with pytest.raises(SystemExit, match="no git remote called origin"):
        main(["binder-link"])
    subprocess.run(["git", "remote", "add", "disk", "../copy"], check=True)
    with pytest.raises(SystemExit, match="not on a web host"):
        main(["binder-link", "disk"])
