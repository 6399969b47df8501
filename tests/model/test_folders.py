import json

import pytest

from codonmesh.model.errors import InputError
from codonmesh.model.files import write_marked
from codonmesh.model.support import folders
from codonmesh.model.support.folders import MANIFEST, write_folder


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_second_write_replaces_ours_and_keeps_theirs(tmp_path):
    write_folder(tmp_path, {"rtl/a.v": b"1", "rtl/stale.v": b"1", "rtl/edited.v": b"1"})
    (tmp_path / "rtl/mine.v").write_bytes(b"mine")
    (tmp_path / "rtl/edited.v").write_bytes(b"edited")
    write_folder(tmp_path, {"rtl/a.v": b"2"})
    assert contents(tmp_path) == {"rtl/a.v": b"2", "rtl/mine.v": b"mine", "rtl/edited.v": b"edited"}


@pytest.mark.parametrize(("name", "cause"), [("a", "has been edited"), ("b", "was not written by")])
def test_nothing_is_written_if_anything_would_be_lost(tmp_path, name, cause):
    write_folder(tmp_path, {"a": b"1", "c": b"1"})
    (tmp_path / name).write_bytes(b"precious")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=cause):
        write_folder(tmp_path, {"c": b"2", "a": b"2", "b": b"2"})
    assert contents(tmp_path) == before


def test_a_failure_on_the_way_leaves_the_old_files_whole(tmp_path, monkeypatch):
    write_folder(tmp_path, {"a": b"1", "b": b"1"})

    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(folders, "_write_manifest", full_disk)
        write_folder(tmp_path, {"a": b"2", "b": b"2"})
    assert contents(tmp_path) == {"a": b"1", "b": b"1"}
    write_folder(tmp_path, {"a": b"3"})
    assert contents(tmp_path) == {"a": b"3"}


def test_a_manifest_cannot_reach_outside_its_folder(tmp_path):
    write_folder(tmp_path, {"outside": b"1"})
    digests = json.loads((tmp_path / MANIFEST).read_text())["files"]["outside"]
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / MANIFEST).write_text(json.dumps({"files": {"../outside": digests}}))
    write_folder(tmp_path / "inner", {"a": b"1"})
    assert (tmp_path / "outside").exists()


def test_a_file_of_a_set_is_not_replaced_on_its_own(tmp_path):
    write_folder(tmp_path, {"report.html": b"mark"})
    for _ in range(2):
        write_marked(tmp_path / "port.html", b"mark", b"mark")
    with pytest.raises(InputError, match="is part of an export"):
        write_marked(tmp_path / "report.html", b"mark, anew", b"mark")
    assert (tmp_path / "report.html").read_bytes() == b"mark"
