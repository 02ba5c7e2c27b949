"""The JSON API and the server's guards."""

import io
import json
import subprocess

import numpy as np
import pytest
import twinbit
from PIL import Image
from serving import serve
from support import COMMAND

BOAT = "vehicles/boat-red.png"


@pytest.fixture
def server(sample):
    twinbit.Collection(sample).update(pairs=sample / "pairs.csv")
    with serve(sample) as server:
        yield server


def test_the_api_the_command_and_python_find_the_same(server, sample):
    words = ["boat", "--plus", "sea", "--minus", "red", "--exact", "first", "--label", "vehicles"]
    lines = subprocess.check_output([*COMMAND, "search", *words, "-k5", "--json", "--in", sample])
    hits = server.get("/api/search?q=boat&plus=sea&minus=red&label=vehicles&k=5")["hits"]
    assert hits == [json.loads(line) for line in lines.splitlines()]
    assert [hit["exact"] for hit in hits] == [True, True, True, False, False]
    in_python = twinbit.Collection(sample).search(
        "boat", 5, plus="sea", minus="red", exact="first", labels="vehicles"
    )
    assert [hit.relative_path for hit in in_python] == [hit["path"] for hit in hits]
    assert [hit.score for hit in in_python] == pytest.approx([hit["score"] for hit in hits])


def test_an_uploaded_image_finds_itself_and_captions(server, sample):
    vector = server.send("POST", "/api/embed", (sample / BOAT).read_bytes()).json()["vector"]
    search = {"plus_vectors": [vector], "k": 1}
    assert server.send("POST", "/api/search", search).json()["hits"][0]["path"] == BOAT
    found = server.send("POST", "/api/search", search | {"find": "texts"}).json()
    assert found["hits"][0]["text"] in (sample / "pairs.csv").read_text()


def test_a_new_folder_is_indexed_and_changes_are_picked_up(sample):
    with serve(sample) as server:
        thumbnail = f"/api/items/{server.keys()[BOAT]}/thumbnail"
        assert Image.open(io.BytesIO(server.send("GET", thumbnail).body)).format == "JPEG"
        (sample / BOAT).unlink()
        assert server.send("POST", "/api/refresh").status == 202
        server.wait_until_idle()
        assert server.get("/api/status")["images"] == 35
        assert server.send("GET", thumbnail).refuses(404, "no such item")


def test_bad_requests_get_their_cause(server):
    for method, path, body, status, cause in [
        ("GET", "/api/search", None, 400, "empty"),
        ("GET", "/api/search?q=a&k=ten", None, 400, "parameter k"),
        ("GET", "/api/search?q=a&k=0", None, 400, "from 1 to 1000"),
        ("GET", f"/api/search?q=a&offset={2**64 - 1}", None, 400, "at most 10000"),
        ("GET", "/api/search?q=a&colour=red", None, 400, "colour"),
        ("GET", "/api/search?q=a&since=July", None, 400, "not a date"),
        ("GET", "/api/search?q=a&label=nope", None, 400, "vehicles"),
        ("GET", "/api/search?q=a&using=nope", None, 400, "no code set"),
        ("GET", "/api/search?q=" + "a" * 5000, None, 400, "4096 bytes"),
        ("GET", "/api/search?q=" + "a" * 20_000, None, 414, "longer"),
        ("GET", "/api/items/x/picture", None, 400, "whole number"),
        ("GET", f"/api/items/{2**64 - 1}/picture", None, 404, "no such item"),
        ("GET", "/../pairs.csv", None, 404, "no such address"),
        ("GET", "/api/train", None, 405, "another method"),
        ("POST", "/api/search", b"{", 400, "bad JSON"),
        ("POST", "/api/search", {"plus": ["a"] * 17}, 400, "16 terms"),
        ("POST", "/api/search", {"plus_vectors": [[1, 2]]}, 400, "2 values"),
        ("POST", "/api/embed", b"plain text", 400, "not an image"),
        ("POST", "/api/labels", {"label": "", "keys": [1]}, 400, "1 to 100"),
        ("POST", "/api/train", None, 400, "label first"),
    ]:
        answer = server.send(method, path, body)
        assert answer.refuses(status, cause), (path[:60], answer)
    for path in ["/api/embed", "/api/search"]:
        assert server.send("POST", path, Content_Length=str(2**30)).refuses(413, "larger")


def test_foreign_hosts_and_origins_are_refused(server):
    def ask(**headers):
        return server.send("GET", "/api/status", **headers)

    for host in ["photos.example", "localhost.example", "127.0.0.1.example:80", ""]:
        assert ask(Host=host).refuses(403, "Host")
    for origin in ["http://photos.example", "http://127.0.0.1:1", "null"]:
        assert ask(Origin=origin).refuses(403, "Origin")
    assert ask(Sec_Fetch_Site="cross-site").refuses(403, "another site")
    assert ask(Host="localhost:9", Origin="http://localhost:9").status == 200


def test_with_a_token_every_request_needs_it(sample):
    token = "sixteen-letters-or-more"
    with serve(sample, token=token) as server:
        for path in ["/", "/?token=wrong", "/api/status", "/api/items/1/thumbnail"]:
            assert server.send("GET", path, Authorization="Bearer wrong").refuses(401, "token")
        assert server.send("GET", "/api/status", Authorization=f"Bearer {token}").status == 200
        assert server.url.endswith(f"/?token={token}")
        cookie = server.send("GET", f"/?token={token}").headers["Set-Cookie"].split(";")[0]
        assert server.send("GET", "/", Cookie=cookie).status == 200


def test_a_file_that_was_replaced_by_a_link_is_not_shown(server, sample, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "private.png")
    (sample / BOAT).unlink()
    (sample / BOAT).symlink_to(tmp_path / "private.png")
    for size in ["thumbnail", "picture"]:
        assert server.send("GET", f"/api/items/{server.keys()[BOAT]}/{size}").refuses(
            404, "changed"
        )


def test_imported_images_are_shown_only_from_allowed_folders(tmp_path):
    folder, outside = tmp_path / "items", tmp_path / "outside.png"
    items = twinbit.Collection(folder, create=True)
    for path in [folder / "inside.png", outside]:
        Image.new("RGB", (8, 8)).save(path)
    (folder / "link.png").symlink_to(outside)
    (folder / "notes.png").write_text("not a picture")
    paths = ["inside.png", str(outside), "../outside.png", "link.png", "notes.png", "none.png"]
    np.savez(tmp_path / "rows.npz", image=np.eye(len(paths)), path=paths)
    items.import_vectors(tmp_path / "rows.npz")

    def shown(*options):
        with serve(folder, "--no-update", *options) as server:
            keys = server.keys()
            assert len(keys) == len(paths)
            answers = {
                path: server.send("GET", f"/api/items/{keys[path]}/picture") for path in keys
            }
        return {path for path, answer in answers.items() if answer.status != 404}

    assert shown() == {"inside.png"}
    assert shown("--allow-folder", tmp_path) == set(paths[:3])


def test_the_description_fits_the_server(server):
    description = server.get("/api/openapi.json")
    schemas, key = description["components"]["schemas"], str(server.keys()[BOAT])
    for path, operations in description["paths"].items():
        for method in operations:
            answer = server.send(method.upper(), path.replace("{key}", key))
            assert answer.status not in (404, 405, 500), (method, path)
            server.wait_until_idle()
    hit = server.get("/api/search?q=boat")["hits"][0]
    assert (
        hit.keys() <= schemas["Item"]["properties"].keys() | schemas["Hit"]["allOf"][1]["required"]
    )
    assert server.get("/api/status").keys() == schemas["Status"]["properties"].keys()
    known = server.send("POST", "/api/search", {"?": 1}).json()["error"].split("`")[3::2]
    assert known and set(known) == schemas["Search"]["properties"].keys()
