import json
import sys

import pytest

from cfkernel.cli import main


@pytest.fixture(autouse=True)
def user_data(monkeypatch, tmp_path):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "user"))
    return tmp_path / "user"


def assert_registered(data):
    for name, language in [("cfkernel", "en"), ("cfkernel-ms", "ms")]:
        spec = json.loads((data / "kernels" / name / "kernel.json").read_text(encoding="utf-8"))
        assert spec["argv"][:3] == [sys.executable, "-m", "cfkernel.jupyter"]
        assert spec["env"] == {"CFKERNEL_LANGUAGE": language}
        assert (data / "kernels" / name / "logo-64x64.png").is_file()
    highlighter = data / "labextensions/cfkernel-highlighter"
    package = json.loads((highlighter / "package.json").read_text(encoding="utf-8"))
    assert (highlighter / package["jupyterlab"]["_build"]["load"]).is_file()


@pytest.mark.parametrize("options", [[], ["--user"]])
def test_for_the_user(user_data, options, capsys):
    assert main(["install", *options]) == 0
    assert_registered(user_data)
    assert "pip install anywidget==" in capsys.readouterr().err


def test_in_this_environment(monkeypatch, tmp_path, user_data):
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert main(["install", "--sys-prefix"]) == 0
    assert_registered(tmp_path / "share/jupyter")
    assert not user_data.exists()


def test_again_drops_old_files_and_spares_linked_ones(user_data, tmp_path):
    main(["install"])
    old = user_data / "labextensions/cfkernel-highlighter/static/old.js"
    old.touch()
    cached = tmp_path / "cached.json"
    cached.hardlink_to(user_data / "kernels/cfkernel/kernel.json")
    cached.write_bytes(b"{}")

    assert main(["install"]) == 0

    assert_registered(user_data)
    assert not old.exists()
    assert cached.read_bytes() == b"{}"


def test_a_mistyped_prefix_is_refused(tmp_path, capsys):
    assert main(["install", "--prefix", str(tmp_path / "absent")]) == 2
    assert "there is no folder" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_an_unwritable_place_is_named(user_data, capsys):
    user_data.touch()
    assert main(["install"]) == 2
    assert f"cannot write to {user_data}" in capsys.readouterr().err
