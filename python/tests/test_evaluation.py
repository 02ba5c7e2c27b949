import numpy as np
import pytest
import twinbit
from support import twinbit_json


def test_arrays_files_and_the_command_line_agree(pairs):
    np.savez("pairs.npz", image=pairs.image, text=pairs.text, labels=pairs.labels)
    lines = twinbit_json("eval", "pairs.npz", "--method", "cvh,scm", "--bits", "8,16", "--runs", 2)
    expected = [(line["method"], line["from"], line["scoring"], line["maps"]) for line in lines]
    for source in (["pairs.npz"], [pairs.views, pairs.labels]):
        cells = twinbit.evaluate(*source, methods=["cvh", "scm"], bits=[8, 16], runs=2).cells
        assert [(cell.method, cell.view, cell.scoring, cell.maps) for cell in cells] == expected


def test_a_hasher_brings_its_settings_and_a_sweep_varies_them(pairs, tmp_path):
    method = twinbit.Djsah(bits=8, preset="paper")
    results = twinbit.evaluate(
        pairs.views,
        pairs.labels,
        methods=method,
        protocol="paper",
        first_query=160,
        sweep={"anchors": [1, 50]},
    )
    few, many = (
        results.cell(view="text", scoring="hamming", bits=8, settings={"anchors": anchors}).map
        for anchors in ("1", "50")
    )
    assert few < 0.9 < many
    assert "djsah anchors=50" in str(results) and "40 queries" in str(results)
    results.save_report("report.html", title="four clusters")
    assert "four clusters" in (tmp_path / "report.html").read_text(encoding="utf-8")
    with pytest.raises(twinbit.ArgumentError, match="cells match"):
        results.cell(view="text")


def test_a_collection_and_its_folder_and_table_can_be_evaluated(sample):
    photos = twinbit.Collection(sample)
    photos.update(pairs=sample / "pairs.csv")
    by_object, by_folder, by_table = (
        [cell.map for cell in twinbit.evaluate(source, methods="cvh", bits=8).cells]
        for source in (photos, sample, sample / "pairs.csv")
    )
    assert by_object == by_folder and len(by_table) == len(by_object) > 0


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("methods", "magic"),
        ("methods", ["cvh", twinbit.Cvh()]),
        ("methods", twinbit.Cvh),
        ("bits", [8, 0]),
        ("protocol", "easy"),
        ("runs", 0),
        ("sweep", {"anchors": []}),
        ("first_query", 200),
        ("model", "google/other"),
    ],
)
def test_bad_arguments_are_named(name, value, pairs):
    with pytest.raises(twinbit.TwinbitError, match=f"^{name}"):
        twinbit.evaluate(pairs.views, pairs.labels, **{name: value})
