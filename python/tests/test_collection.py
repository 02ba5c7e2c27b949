import pickle
from pathlib import Path

import pytest
import twinbit
from support import ROOT, twinbit_json


@pytest.fixture
def photos(sample):
    photos = twinbit.Collection(sample)
    photos.update(pairs=sample / "pairs.csv")
    return photos


def test_updates_follow_the_folder(sample):
    photos = twinbit.Collection("sample")
    assert (photos.folder, photos.exists()) == (sample, False)
    with pytest.raises(FileNotFoundError, match="no collection"):
        photos.search("a boat")
    assert photos.update(exclude="things").added == 30
    assert photos.refresh() is None

    (sample / "nature/fish-red.png").rename(sample / "fish.png")
    (sample / "broken.png").write_text("no image")
    report = photos.update(forget="exclude", labels_from_folders=True)
    assert (report.added, report.moved, list(report.skipped)) == (6, 1, ["broken.png"])
    assert photos.info().labels["things"] == 6


def test_check_rebuilds_lost_code_files(photos, sample):
    photos.train(twinbit.Cmfh(bits=8), name="mine")
    assert photos.check() == twinbit.Checked(repaired=[], damaged=[])
    next((sample / ".twinbit").glob("*.codes")).write_bytes(b"damaged")
    assert photos.check().repaired == ['the code files of the set "mine"']
    assert photos.check().repaired == []


@pytest.mark.parametrize(
    "table", sorted(ROOT.glob("fixtures/inputs/pairs-*/*")), ids=lambda x: x.name
)
def test_every_format_of_table_annotates(table, sample):
    (sample / "vehicles/boat-red.png").rename(sample / "a.jpg")
    photos = twinbit.Collection(sample)
    assert list(photos.update(pairs=table).skipped) == ["b.jpg"]
    [hit] = photos.search(image=sample / "a.jpg", k=1)
    assert (len(hit.captions), hit.labels) == (2, ["drink", "food"])


def test_an_image_finds_itself_and_its_details(photos, sample):
    boat = sample / "vehicles/boat-red.png"
    [hit] = photos.search(image=boat, k=1)
    assert (hit.path, hit.text) == (str(boat), None)
    assert Path(hit.relative_path) == Path("vehicles/boat-red.png")
    assert hit.score == pytest.approx(1, abs=1e-3)
    assert (hit.labels, hit.captions) == (["vehicles"], ["a red sailing boat on the sea"])
    [hit] = photos.search(hit.captions[0], k=1, find="texts")
    assert (hit.path, hit.text) == (None, "a red sailing boat on the sea")


def test_the_command_line_sees_the_same_collection(photos, sample):
    lines = twinbit_json("search", "a boat", "--in", sample, "-k", 5)
    hits = photos.search("a boat", k=5)
    assert [hit.relative_path for hit in hits] == [line["path"] for line in lines]
    assert [hit.score for hit in hits] == pytest.approx([line["score"] for line in lines])


def test_filters_limit_the_hits(photos):
    def folders(**filters):
        return {Path(hit.path).parent.name for hit in photos.search("a boat", k=99, **filters)}

    assert folders(labels="nature") == folders(under="nature") == {"nature"}
    assert folders(labels=["nature", "things"], exclude="nature") == {"things"}


def test_code_sets_are_trained_used_and_dropped(photos, sample):
    trained = photos.train(twinbit.Djsah(bits=16, anchors=30), name="kinds")
    assert (trained.name, trained.settings["anchors"]) == ("kinds", "30/30")
    assert {gain.view for gain in trained.gains} == {"image", "text"}
    assert [(each.name, each.bits) for each in photos.info().code_sets] == [("kinds", 16)]
    assert len(photos.search(image=sample / "things/cup-red.png", using="kinds", k=3)) == 3
    photos.drop("kinds")
    with pytest.raises(twinbit.ArgumentError, match="no code set"):
        photos.search("a cup", using="kinds")


def test_a_store_elsewhere_survives_pickling(sample, monkeypatch):
    photos = twinbit.Collection("sample", store="store")
    photos.update()
    monkeypatch.chdir(sample)
    assert pickle.loads(pickle.dumps(photos)).search("a boat") == photos.search("a boat")
    assert not (sample / ".twinbit").exists()


def test_the_classic_embedder_is_remembered(sample):
    twinbit.Collection(sample, embedder="classic", sift="keypoints").update(
        pairs="sample/pairs.csv"
    )
    assert twinbit.Collection(sample).info().model == "classic"
    with pytest.raises(twinbit.ArgumentError, match="cannot be mixed"):
        twinbit.Collection(sample, embedder="siglip").update()


def test_a_long_query_draws_a_warning(photos):
    with pytest.warns(twinbit.TwinbitWarning, match="longer than the model reads"):
        photos.search("a boat " * 100)


@pytest.mark.parametrize(
    ("name", "value"),
    [("text", 1), ("text", None), ("k", 0), ("k", "1"), ("find", "cats"), ("labels", [1])],
)
def test_bad_search_arguments_are_named(name, value, photos):
    with pytest.raises(twinbit.TwinbitError, match=f"^{name}"):
        photos.search(**{"text": "a boat", name: value})


def test_bad_places_and_embedders_are_named(sample):
    with pytest.raises(FileNotFoundError, match="absent"):
        twinbit.Collection("absent")
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        twinbit.Collection(sample).update(pairs="absent.csv")
    with pytest.raises(TypeError, match="^folder"):
        twinbit.Collection(1)
    with pytest.raises(ValueError, match="^embedder"):
        twinbit.Collection(sample, embedder="classic", model="google/other")


def test_duplicates_are_reported_with_absolute_paths(sample):
    first = min(sample.glob("*/*.png"))
    again = first.with_name(f"again {first.name}")
    again.write_bytes(first.read_bytes())
    photos = twinbit.Collection(sample)
    photos.update()
    assert photos.duplicates() == [twinbit.Duplicates("identical", [str(first), str(again)])]
    with pytest.raises(twinbit.ArgumentTypeError, match="against: "):
        photos.duplicates(sample)
