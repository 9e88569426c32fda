from pathlib import Path

import pytest

from symbayes import SymbayesError, files


def test_a_link_and_permissions_are_kept(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o600)
    link.symlink_to(real)
    files.write(link, "θ")
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == ("θ".encode(), 0o600)


def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    target = tmp_path / "notes.tex"
    target.write_text("old")

    def half(path, data):
        path.write_text("ne")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(SymbayesError, match="No space left"):
        files.write(target, "new")
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(target, "old")]


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(SymbayesError, match="cannot write"):
        files.write(tmp_path, "text")
