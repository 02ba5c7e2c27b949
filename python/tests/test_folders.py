"""Folders and images as people have them, through the command line and through Python."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import tiny_model
import twinbit
from PIL import ExifTags, Image
from support import INPUTS, PATIENCE, Command, Python, paths, posix_only
from twinbit import TwinbitError

DATABASE = "photos/.twinbit/twinbit.sqlite"


def everything(interface):
    return sorted(paths(interface.search("photos", "anything", k=999)))


def test_bad_files_are_listed_and_the_others_keep_their_own_vectors(interface, draw):
    good = draw("a.JPG", "png.jpg", "trip/png.jpg")
    draw("._a.JPG", "Thumbs.db", "@eaDir/a.jpg", ".hidden/a.jpg")
    bad = {
        "cut.jpg": ((INPUTS / "jpeg/baseline.jpg").read_bytes()[:-60], "cannot decode"),
        "empty.png": (b"", "empty"),
        "huge.ppm": (b"P6 60000 60000 255 ", "60000 × 60000"),
        "text.gif": (b"Not found", "not an image"),
    }
    for name, (content, _) in bad.items():
        Path("photos", name).write_bytes(content)
    report = interface.index("photos")
    assert (report.added, set(report.skipped)) == (3, set(bad))
    assert all(reason in report.skipped[name] for name, (_, reason) in bad.items())
    for file in good:
        [hit] = interface.search("photos", image=file, k=1)
        assert Path("photos", hit.relative_path) == file and hit.score > 0.999


def test_a_bad_file_is_not_tried_again_until_it_changes(interface, draw):
    [file] = draw("a.png")
    picture = file.read_bytes()
    # With its size and time kept, only reading the file again would show that it is mended.
    for content, second, added in [(bytes(len(picture)), 1, 0), (picture, 1, 0), (picture, 9, 1)]:
        file.write_bytes(content)
        os.utime(file, (second, second))
        report = interface.index("photos")
        assert (report.added, len(report.skipped)) == (added, 1 - added)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse some of the names")
def test_odd_names_are_returned_and_filtered_without_loss(draw):
    folders = ["1%", "1%x", "a_b", "axb", "'\"", "a\nb", "写真", "\udcfe", "\udcff"]
    files = draw(*(f"{folder}/{folder}.png" for folder in folders))
    photos = twinbit.Collection("photos")
    photos.update()
    for folder, file in zip(folders, files, strict=True):
        [hit] = photos.search("anything", under=folder)
        assert hit.relative_path == f"{folder}/{folder}.png" and file.samefile(hit.path)


def test_images_are_embedded_as_a_viewer_shows_them(interface, draw):
    photo = Image.open(draw("plain.png")[0]).resize((4, 4)).resize((32, 48))
    grey, turned = photo.convert("L"), Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    art = Image.merge("LA", [grey.point(lambda _: 0), grey.point(lambda x: 255 * (x < 128))])
    photo.rotate(90, expand=True).save("photos/turned.jpg", exif=turned, quality=100, subsampling=0)
    Image.fromarray(np.asarray(grey, np.uint16) * 257).save("photos/deep.png")
    art.save("photos/art.png")
    shown = {
        "turned.jpg": photo,
        "deep.png": grey,
        "art.png": grey.point(lambda x: 255 * (x >= 128)),
    }
    for folder in ("avif", "jpeg", "tiff", "other"):
        for file in (INPUTS / folder).iterdir():
            shutil.copy(file, "photos")
            shown[file.name] = Image.open(INPUTS / f"shown/{file.name}.png")

    assert interface.index("photos").skipped == {}
    photos = twinbit.Collection("photos")
    for name, vector in zip(shown, twinbit.Embedder().images(shown.values()), strict=True):
        scores = {hit.relative_path: hit.score for hit in photos.search(vector=vector, k=99)}
        assert scores[name] > 0.998, name


def test_a_photo_of_200_megapixels_is_indexed(interface):
    width, height = 16_320, 12_240
    content = bytearray((INPUTS / "jpeg/grey.jpg").read_bytes())
    frame, scan = content.index(b"\xff\xc0"), content.index(b"\xff\xda")
    content[frame + 5 : frame + 9] = height.to_bytes(2, "big") + width.to_bytes(2, "big")
    four_grey_blocks = b"\x28\xa2\x8a"
    content[scan + 10 :] = four_grey_blocks * (width * height // 64 // 4) + b"\xff\xd9"
    Path("large.jpg").write_bytes(content)
    assert interface.index(".").added == 1


@posix_only
def test_links_end_and_make_no_duplicates(interface, draw):
    [file] = draw("real/a.png")
    os.link(file, "photos/real/hard.png")
    links = {"album": "real", "b.png": "real/a.png", "real/loop": "..", "gone.png": "nowhere"}
    for link, target in links.items():
        os.symlink(target, f"photos/{link}")
    assert list(interface.index("photos").skipped) == ["gone.png"]
    assert (everything(interface), interface.duplicates("photos")) == (["real/a.png"], [])


def test_captions_and_labels_follow_a_move(interface, draw):
    draw("a.png", "b.png")
    Path("photos/pairs.csv").write_text("image,text,label\na.png,a boat,sea\n")
    interface.index("photos", pairs="photos/pairs.csv")
    os.rename("photos", "moved")
    os.renames("moved/a.png", "moved/trip/c.png")
    report = interface.index("moved")
    assert (report.added, report.texts_added, report.moved, report.unchanged) == (0, 0, 1, 1)
    [hit] = interface.search("moved", "anything", label="sea")
    assert (paths([hit]), hit.captions) == (["trip/c.png"], ["a boat"])


@pytest.mark.parametrize("names", [["drive/a.png", "b.png"], ["a.png"]], ids=["drive", "all"])
@pytest.mark.filterwarnings("ignore:.*drive may be offline")
def test_an_emptied_folder_is_pruned_only_on_request(names, interface, draw):
    file, *others = draw(*names)
    interface.index("photos")
    file.unlink()
    report = interface.index("photos")
    assert (report.missing, report.removed, len(everything(interface))) == (1, 0, len(others))
    assert interface.index("photos", prune=True).removed == 1


@posix_only
def test_a_read_only_folder_names_the_store_option():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o555)
        photos, user = twinbit.Collection(folder), os.geteuid()
        # Permissions do not bind root.
        os.seteuid(user or 65534)
        try:
            with pytest.raises(twinbit.FileError, match="--store"):
                photos.update()
        finally:
            os.seteuid(user)


@pytest.fixture
def pending(draw):
    """A collection of one image, in a folder that has gained 200."""
    draw("first.png")
    twinbit.Collection("photos").update()
    draw(*(f"{number}.png" for number in range(200)))


def assert_answers_and_resumes(interface):
    assert "first.png" in everything(interface)
    report = interface.index("photos")
    assert report.added > 0 and report.added + report.unchanged == 201


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_run_that_is_stopped_in_a_commit_resumes(name, pending):
    interface, stop = Command() if name == "SIGINT" else Python(), signal.Signals[name]
    # A reader keeps the commit waiting, so the signal cannot come too late.
    with closing(sqlite3.connect(DATABASE)) as reader:
        reader.executescript("BEGIN; SELECT * FROM sqlite_master")
        # A background job ignores SIGINT, and the child would inherit that.
        earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
        with subprocess.Popen(interface.index_process("photos")) as run:
            signal.signal(signal.SIGINT, earlier)
            while run.poll() is None and not os.path.exists(f"{DATABASE}-journal"):
                time.sleep(0.01)
            run.send_signal(stop)
    assert run.returncode == -stop
    assert_answers_and_resumes(interface)


@posix_only
def test_a_run_that_has_no_room_fails_and_resumes(interface, pending):
    import resource

    size = os.path.getsize(DATABASE)
    run = subprocess.run(
        interface.index_process("photos"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        capture_output=True,
        timeout=PATIENCE,
        check=False,
    )
    assert run.returncode == 1 and b"the collection's database" in run.stderr
    assert_answers_and_resumes(interface)


@posix_only
def test_a_second_writer_is_told_why_and_searches_go_on(interface, draw):
    import fcntl

    draw("a.png")
    interface.index("photos")
    draw("b.png")
    with open("photos/.twinbit/twinbit.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(TwinbitError, match="another twinbit is updating"):
            interface.index("photos")
        assert everything(interface) == ["a.png"]


def test_vectors_of_two_models_never_mix(draw, tmp_path):
    draw("a.png")
    twinbit.Collection("photos").update()
    draw("b.png")
    tiny_model.write(tmp_path / "other")
    weights = tmp_path / "other/model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1024] + bytes(1024))
    with pytest.raises(TwinbitError, match="cannot be mixed"):
        twinbit.Collection("photos", model="other").update()
    assert everything(Python()) == ["a.png"]


def test_only_a_model_that_is_not_whole_needs_the_network(interface, draw, tmp_path, monkeypatch):
    draw("a.png")
    tiny_model.write(tmp_path / "models/test/tiny")
    weights = tmp_path / "models/test/tiny/model.safetensors"
    whole = weights.read_bytes()
    # A port that is bound but not listened on refuses every connection.
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("TWINBIT_CACHE", str(tmp_path))
        weights.write_bytes(whole[: len(whole) // 2])
        with pytest.raises(TwinbitError, match="cannot use the model file .*model.safetensors"):
            interface.index("photos", model="test/tiny")
        weights.rename(f"{weights}.partial")
        with pytest.raises(TwinbitError, match="cannot download .*model.safetensors.*network"):
            interface.index("photos", model="test/tiny")
        weights.write_bytes(whole)
        assert interface.index("photos", model="test/tiny").added == 1
