"""Tables and matrices as people save them, through the command line and through Python."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest
import twinbit
from PIL import Image
from scipy import io, sparse
from support import INPUTS, Command, paths, twinbit_json
from twinbit import TwinbitError, TwinbitWarning

CLEAN = (
    "image,text,label\ntrip/a.png,un café,food\ntrip/a.png,a cup,\nb.png,a boat,sea\nc.png,,sea\n"
)
TABLES = {
    "semicolons, a BOM and CRLF": CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16 and backslashes": CLEAN.replace(",", "\t").replace("/", "\\").encode("utf-16"),
    "a title and empty rows": ("My photos\n" + CLEAN).replace("\n", "\n\n,,\n").encode(),
    "headers in another case": CLEAN.replace("image,text,label", "IMAGE,Text,Label").encode(),
}


def annotations(interface):
    hits = interface.search("photos", "anything")
    return {
        path: (sorted(hit.captions), hit.labels)
        for path, hit in zip(paths(hits), hits, strict=True)
    }


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_a_table_is_read_however_it_was_saved(table, interface, draw):
    draw("trip/a.png", "b.png", "d.png")
    Path("photos/pairs.csv").write_bytes(table)
    Path("photos/d.txt").write_text("an owl\na bird\n")
    assert list(interface.index("photos", pairs="photos/pairs.csv").skipped) == ["c.png"]
    assert annotations(interface) == {
        "trip/a.png": (["a cup", "un café"], ["food"]),
        "b.png": (["a boat"], ["sea"]),
        "d.png": (["a bird", "an owl"], []),
    }


@pytest.mark.parametrize("table", ["pairs-xlsx/sheets.xlsx", "pairs-json/coco.json"])
def test_the_command_reads_workbooks_and_coco(table, draw):
    draw("a.jpg")
    assert list(Command().index("photos", pairs=INPUTS / table).skipped) == ["b.jpg"]
    captions, labels = annotations(Command())["a.jpg"]
    assert (len(captions), labels) == (2, ["drink", "food"])


def test_ids_without_folder_or_extension_name_images(interface, draw):
    draw(*(f"train/{number}.png" for number in range(20)))
    rows = "".join(f"{number},{('cat', 'dog')[number % 2]}\n" for number in range(20))
    Path("photos/labels.csv").write_text("id,label\n" + rows)
    assert not interface.index("photos", pairs="photos/labels.csv").skipped
    hits = interface.search("photos", "anything", k=20)
    assert dict(zip(paths(hits), hits, strict=True))["train/1.png"].labels == ["dog"]
    (trained,) = twinbit_json("train", "photos/labels.csv", "--method", "djsah", "-o", "model")
    assert trained["rows"] == 20


def test_an_ambiguous_table_is_refused_with_the_cause(interface, draw):
    draw("a.png")
    Path("pairs.csv").write_text("image,text\na.png,a cup, a table\n")
    with pytest.raises(TwinbitError, match="pairs.csv: line 2 has 3 cells"):
        interface.index("photos", pairs="pairs.csv")


@pytest.fixture(scope="module")
def rows():
    """Classes that overlap, so that any misreading shows in the mAP. Every type holds the values."""
    rng = np.random.default_rng(0)
    labels = np.arange(80) % 4
    image, text = (rng.integers(0, 4, (80, width)) + np.eye(width)[labels] for width in (6, 5))
    return {"image": image, "text": text, "labels": labels}


def maps_of_arrays(image, text, labels):
    cells = twinbit.evaluate([image, text], labels, methods="scm", bits=8).cells
    return pytest.approx([cell.map for cell in cells])


def save_mat73(path, variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, matrix in variables.items():
            file[name] = np.column_stack([matrix]).T.astype(float)
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def save_npz(path, variables):
    with open(path, "wb") as file:
        np.savez(file, **variables)


NAMES = np.array(list("abcd"))
# How a file is saved, and what becomes of the images, texts and labels.
FORMS = {
    "v5.mat": (io.savemat, sparse.csc_array, np.int16, lambda x: np.eye(4, dtype=bool)[x]),
    "v73.mat": (save_mat73, np.array, np.array, lambda x: x + 1),
    "columns.mat": (io.savemat, np.transpose, np.transpose, lambda x: np.eye(4)[x].T),
    "names.npz": (save_npz, np.asfortranarray, np.float16, NAMES.take),
    "lists.npz": (
        save_npz,
        lambda x: x.astype(">f8"),
        np.uint8,
        lambda x: [f'["{y}"]' for y in NAMES[x]],
    ),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.filterwarnings("ignore:.*its columns are read as items")
def test_every_form_of_matrices_and_labels_gives_the_same_result(name, interface, rows):
    save, *forms = FORMS[name]
    save(name, {key: form(rows[key]) for key, form in zip(rows, forms, strict=True)})
    assert interface.maps(name) == maps_of_arrays(**rows)


# The header, the form of a row, and the names of the classes. Class 0 stands for no label.
LABEL_TABLES = {
    "names": ("\ufeffID;Label\r\n", "{row};{label}\r\n", ["", "b", "c", "d"]),
    "carriage returns": ("id,label\r", "{row},{label}\r", ["", "b", "c", "d"]),
    "a trailing separator": ("label,\n", "{label},\n", ["", "b", "c", "d"]),
    "numbers beside ids": ("id,label\n", "{row},{label}\n", [-1, 1, 2, 3]),
    "numbers beside file names": ("file,label\n", "{row}.jpg,{label}\n", [-1, 1, 2, 3]),
}


@pytest.mark.parametrize(("header", "line", "names"), LABEL_TABLES.values(), ids=LABEL_TABLES)
@pytest.mark.filterwarnings("ignore:.*left out")
def test_the_command_reads_labels_from_a_table(header, line, names, rows):
    np.savez("rows.npz", **rows)
    lines = (line.format(row=row, label=names[x]) for row, x in enumerate(rows["labels"]))
    Path("labels.csv").write_bytes((header + "".join(lines)).encode())
    maps = Command().maps("--view=image=rows.npz", "--view=text=rows.npz", "--labels=labels.csv")
    assert maps == maps_of_arrays(rows["image"], rows["text"], rows["labels"] - 1)


@pytest.mark.parametrize(
    "table",
    ['a,b\n"1,629",407\n98,"2,098"\n', "a;b\n1.629;407\n98;2.098\n"],
    ids=["commas", "points"],
)
def test_what_may_be_thousands_marks_is_not_read_as_decimals(table, interface):
    Path("counts.csv").write_text(table)
    with pytest.raises(TwinbitError, match="thousands"):
        interface.import_vectors("items", "counts.csv")


def test_square_matrices_are_read_as_rows(interface, rows):
    image, text = np.random.default_rng(0).normal(size=(2, 80, 80))
    np.savez("square.npz", image=image, text=text, labels=rows["labels"])
    assert interface.maps("square.npz") == maps_of_arrays(image, text, rows["labels"])


@pytest.mark.parametrize(("value", "count", "row"), [(np.nan, 80, 7), (np.inf, 80, 7), (0, 79, 80)])
def test_bad_matrices_are_refused_by_file_variable_and_row(value, count, row, interface, rows):
    text = rows["text"][:count].copy()
    text[6, 2] = value
    io.savemat("bad.mat", rows | {"text": text})
    with pytest.raises(TwinbitError, match=f"bad.mat: `text`: .*row {row} "):
        interface.maps("bad.mat")


@pytest.fixture
def awkward(rows):
    """A file with constant and repeated features, an unused class, and five unlabelled rows."""
    image = np.column_stack([rows["image"], rows["image"], np.ones(80)])
    labels = np.eye(5)[rows["labels"]]
    labels[:5] = 0
    np.savez("awkward.npz", image=image, text=rows["text"], labels=labels)
    return "awkward.npz"


def test_an_evaluation_says_what_it_left_out(interface, awkward):
    with pytest.warns(TwinbitWarning) as caught:
        maps = interface.maps(awkward, method="djsah")
    notes = " ".join(str(warning.message) for warning in caught)
    assert "left out: 5" in notes and "no row has class 5" in notes
    assert maps and all(0 < value < 1 for value in maps)


def test_training_says_what_it_left_out(interface, awkward):
    with pytest.warns(TwinbitWarning) as caught:
        codes = interface.codes(awkward, "djsah", 16)
    assert any(re.search("without a label.*: 5", str(warning.message)) for warning in caught)
    assert len(codes) == 80 and len(np.unique(codes, axis=0)) > 1


@pytest.mark.filterwarnings("ignore:.*no known word")
def test_the_classic_embedder_says_what_it_cannot_use(interface, sample):
    Image.new("RGB", (64, 64)).save(sample / "blank.png")
    interface.index(sample, embedder="classic", pairs=sample / "pairs.csv")
    (sample / "things/cup-red.txt").write_text("gibberish")
    report = interface.index(sample)
    assert report.texts_unknown == 1 and "keypoint" in report.skipped["blank.png"]
    hits = interface.search(sample, "a red boat", find="texts", k=99)
    assert hits and np.isfinite([hit.score for hit in hits]).all()
    with pytest.raises(TwinbitError, match="none of its words"):
        interface.search(sample, "gibberish")
