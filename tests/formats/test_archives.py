"""Zip files are unpacked into the cache, and nowhere else."""

import os
import stat
import struct
import zipfile

import pytest

from judge.errors import InvalidInput

CASE = {"data/secret/1.in": "1\n", "data/secret/1.ans": "2\n"}


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.fixture
def pack(tmp_path):
    def write(members, name="sum.zip", method=zipfile.ZIP_DEFLATED):
        path = tmp_path / "downloads" / name
        path.parent.mkdir(exist_ok=True)
        with zipfile.ZipFile(path, "w", method) as archive:
            for member, content in members.items():
                archive.writestr(member, content)
        return path

    return write


@pytest.mark.parametrize("prefix", ["", "sum/", "sum\\"])
def test_a_package_at_the_top_or_in_one_folder(tmp_path, pack, read_all, prefix):
    archive = pack({prefix + name: text for name, text in CASE.items()} | {"__MACOSX/x": ""})
    (problem,) = read_all(archive)
    assert (problem.id, problem.cases[0].data.read_text()) == ("sum", "1\n")
    assert problem.folder.is_relative_to(tmp_path / "cache")
    assert archive in problem.private_paths
    assert os.listdir(archive.parent) == ["sum.zip"]


def test_it_is_unpacked_once_and_again_when_it_changes(pack, read_all):
    archive = pack(CASE)
    first = read_all(archive)[0].cases[0].data.stat()
    assert read_all(archive)[0].cases[0].data.stat().st_ino == first.st_ino
    changed = pack(CASE | {"data/secret/1.in": "77\n"})
    assert read_all(changed)[0].cases[0].data.read_text() == "77\n"


def test_links_inside_it_are_kept(pack, read_all):
    links = {link(f"data/secret/2.{end}"): f"1.{end}" for end in ("in", "ans")}
    assert len(read_all(pack(CASE | links))[0].cases) == 1


def test_a_folder_of_archives_is_a_contest(pack, read_all):
    pack({"photo.jpg": ""}, "photos.zip")
    pack(CASE, "b.kpp")
    assert [problem.id for problem in read_all(pack(CASE, "a.zip").parent)] == ["a", "b"]


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        (lambda out: {"../../../../../outside/x": ""}, "outside the archive"),
        (lambda out: {"a\\..\\..\\x": ""}, "outside the archive"),
        (lambda out: {f"{out}/x": ""}, "outside the archive"),
        (lambda out: {link("door"): str(out)}, "leads out"),
        (lambda out: {link("a/up"): "..", link("b"): "a/up/.."}, "leads out"),
        (lambda out: {link("door"): str(out), "door/x": ""}, "twice"),
        (lambda out: {link("door"): str(out), link("door/x"): "y"}, "twice"),
        (lambda out: {"a/" * 40 + "x": ""}, "too long"),
    ],
)
def test_nothing_is_written_outside(tmp_path, pack, read_all, members, cause):
    (outside := tmp_path / "outside").mkdir()
    with pytest.raises(InvalidInput, match=cause):
        read_all(pack(CASE | members(outside)))
    assert not list(outside.iterdir())
    (home,) = (tmp_path / "cache").glob("*/packages/*")
    assert not list(home.iterdir())


@pytest.mark.parametrize(
    ("declared", "cause"), [(1 << 30, "expands to 1 GiB"), (10, "not a sound")]
)
def test_size_is_bounded_whatever_it_declares(pack, read_all, declared, cause):
    archive = pack({"data/secret/1.in": "0" * 100_000})
    raw = bytearray(archive.read_bytes())
    struct.pack_into("<I", raw, raw.index(b"PK\1\2") + 24, declared)
    archive.write_bytes(raw)
    with pytest.raises(InvalidInput, match=cause):
        read_all(archive)


def test_other_refusals(pack, read_all):
    with pytest.raises(InvalidInput, match="deflate"):
        read_all(pack(CASE, method=zipfile.ZIP_BZIP2))
    with pytest.raises(InvalidInput, match="no problem in this archive"):
        read_all(archive := pack({"notes.txt": ""}))
    archive.write_bytes(archive.read_bytes()[:40])
    with pytest.raises(InvalidInput, match="not a sound zip"):
        read_all(archive)
