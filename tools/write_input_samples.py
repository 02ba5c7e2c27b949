"""Writes the small files in fixtures/inputs with the libraries that users write theirs with.

The readers' tests compare them with known values, and the fuzzer starts from them.
Needs h5py, NumPy, openpyxl, Pillow, PyArrow and SciPy.
"""

import json
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.io
import scipy.sparse
from PIL import ExifTags, Image, ImageOps

ROOT = Path(__file__).parent.parent / "fixtures" / "inputs"
MATRIX = np.array([[1.5, 0, -3], [4, 5, 0], [0, 0.25, 7], [8, 0, 9]])
LABELS = ["cat", "dog", "cat", "bird"]
INDEX = "__index_level_0__"
CAPTIONS = ['un café, "très" léger', "a cup\non a table"]


def place(name: str) -> Path:
    path = ROOT / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_workbook(name: str, sheets: dict[str, list[list[Any]]]) -> None:
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(place(name))


def write_pairs() -> None:
    """In each: a.jpg with both captions and two labels, and b.jpg with the class 3."""
    labels = ["Food", "drink"]
    records: list[dict[str, Any]] = [
        {"file_name": "a.jpg", "captions": CAPTIONS, "labels": labels, "width": 3},
        {"file_name": "b.jpg", "captions": None, "labels": ["3"], "width": 4},
    ]
    coco = {
        "images": [{"id": 7, "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg"}],
        "annotations": [
            *({"image_id": 7, "caption": caption} for caption in CAPTIONS),
            *({"image_id": 7, "category_id": n, "segmentation": [[0.5, 1]]} for n in (1, 2, 1)),
            {"image_id": 2, "category_id": 3},
        ],
        "categories": [{"id": 1, "name": "Food"}, {"id": 2, "name": "drink"}],
    }
    sentences = [{"raw": caption, "tokens": caption.split()} for caption in CAPTIONS]
    karpathy = [
        {"filepath": "", "filename": "a.jpg", "sentences": sentences, "class": labels},
        {"filepath": "", "filename": "b.jpg", "sentences": [], "class": 3},
    ]
    for name, text in {
        "lines.jsonl": "\n".join(json.dumps(record) for record in records),
        "list.json": json.dumps(records, indent=1),
        "by-column.json": json.dumps({key: [row[key] for row in records] for key in records[0]}),
        "coco.json": json.dumps(coco),
        "karpathy.json": json.dumps({"dataset": "coco", "images": karpathy}),
        "by-name.json": json.dumps(
            {"a.jpg": {"caption": CAPTIONS, "label": labels}, "b.jpg": {"label": 3}}
        ),
    }.items():
        place(f"pairs-json/{name}").write_text(text + "\n", encoding="utf-8")

    quoted = ['"' + caption.replace('"', '""') + '"' for caption in CAPTIONS]
    for name, separator in {"commas.csv": ",", "semicolons.csv": ";", "tabs.tsv": "\t"}.items():
        rows = [
            ["Photos"],
            ["image", "caption_1", "caption_2", "label"],
            ["a.jpg", *quoted, "Food|drink"],
            ["b.jpg", "", "", "3.0"],
        ]
        text = "".join(separator.join(row) + "\n" for row in rows)
        place(f"pairs-delimited/{name}").write_text(text, encoding="utf-8")

    printed = repr(CAPTIONS).replace('"', '""')
    text = f',caption,label\na.jpg,"{printed}",{np.array(labels)}\nb.jpg,[],"(3,)"\n'
    place("pairs-delimited/pandas.csv").write_text(text, encoding="utf-8")

    numbered = [{"id": 5, **sentence} for sentence in sentences]
    columns = {"sentences": [numbered, []], "label": [labels, ["3"]], INDEX: ["a.jpg", "b.jpg"]}
    pq.write_table(pa.table(columns), place("pairs-parquet/sentences.parquet"), store_schema=False)
    table = pa.Table.from_pylist(records)
    pq.write_table(table, place("pairs-parquet/lists.parquet"), store_schema=False)
    images = [{"bytes": b"\xff\xd8", "path": name} for name in ("a.jpg", "b.jpg")]
    table = table.drop_columns("file_name").append_column("image", pa.array(images))
    path = place("pairs-parquet/structs.parquet")
    pq.write_table(table, path, compression="none", store_schema=False)

    header = [None, "Image", "Caption 1", "Caption 2", "Label"]
    write_workbook(
        "pairs-xlsx/sheets.xlsx",
        {
            "Notes": [["Exported on Monday"]],
            "Train": [["Photos"], [], header, [None, "a.jpg", *CAPTIONS, "Food, drink"]],
            "Test": [header, [None, "b.jpg", None, None, 3]],
        },
    )


def write_oversized() -> None:
    """A few hundred bytes that decode to 5 GiB, and a dictionary that declares 2³⁰ texts."""
    texts = pa.DictionaryArray.from_arrays(np.zeros(5120, np.int8), ["x" * 2**20])
    options = {"compression": "zstd", "dictionary_pagesize_limit": 2**22, "write_statistics": False}
    path = place("oversized/repeats.parquet")
    pq.write_table(pa.table({"text": texts}), path, store_schema=False, **options)

    path = place("oversized/dictionary.parquet")
    pq.write_table(pa.table({"text": ["x"]}), path, store_schema=False, compression="none")
    one_value, many = b"\x4c\x15\x02", b"\x4c\x15\x80\x80\x80\x80\x08"
    path.write_bytes(path.read_bytes().replace(one_value, many, 1))


def write_mat73(name: str) -> None:
    sparse = scipy.sparse.csc_array(MATRIX)
    with h5py.File(place(name), "w", userblock_size=512) as file:
        dense = file.create_dataset("image", data=MATRIX.T, compression="gzip")
        dense.attrs["MATLAB_class"] = np.bytes_("double")
        group = file.create_group("text")
        group.attrs["MATLAB_sparse"] = np.uint64(len(MATRIX))
        group.update(jc=sparse.indptr, ir=sparse.indices, data=sparse.data)
    with place(name).open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def write_matrices() -> None:
    """Each holds MATRIX, alone or as `image` and `text`."""
    views = {"image": MATRIX, "text": scipy.sparse.csc_array(MATRIX), "labels": np.eye(4) > 0}
    scipy.io.savemat(place("mat4/views.mat"), {**views, "labels": np.eye(4)}, format="4")
    scipy.io.savemat(place("mat5/plain.mat"), views)
    scipy.io.savemat(place("mat5/compressed.mat"), views, do_compression=True)
    write_mat73("mat73/views.mat")
    np.save(place("numpy/half.npy"), MATRIX.astype(np.float16))
    np.save(place("numpy/fortran-big-endian.npy"), np.asfortranarray(MATRIX.astype(">f8")))
    np.savez(place("numpy/stored.npz"), image=MATRIX, text=MATRIX, labels=LABELS)
    np.savez_compressed(place("numpy/packed.npz"), image=MATRIX, text=MATRIX, labels=[1, 2, 1, 3])
    columns = {"id": range(4), **dict(zip("abc", MATRIX.T, strict=True)), "label": LABELS}
    pq.write_table(pa.table(columns), place("parquet/columns.parquet"), store_schema=False)
    lists = pa.table({"image": MATRIX.tolist(), "labels": [[name] for name in LABELS]})
    pq.write_table(lists, place("parquet/lists.parquet"), compression="none", store_schema=False)
    files = [f"{name}.jpg" for name in "abcd"]
    ids = {"Unnamed: 0": range(4), "image_id": range(100, 104), INDEX: files}
    one_hot = np.eye(3, dtype=int)[[1, 2, 1, 0]].tolist()
    frame = pa.table({**ids, **dict(zip("abc", MATRIX.T, strict=True)), "labels": one_hot})
    pq.write_table(frame, place("parquet/pandas.parquet"), store_schema=False)
    rows = [f"{n},{n},{','.join(map(str, row))},{LABELS[n]}" for n, row in enumerate(MATRIX)]
    place("features/pandas.csv").write_text("\n".join([",Unnamed: 0,0,1,2,label", *rows, ""]))
    np.savetxt(place("features/spaces.txt"), MATRIX, fmt="%g", header="a b c")
    np.savetxt(place("features/commas.csv"), MATRIX, "%g", ",", header="a,b,c", comments="")
    rows = [f"{n};" + ";".join(map(str, row)).replace(".", ",") for n, row in enumerate(MATRIX)]
    place("features/decimal-commas.csv").write_text("\n".join(["Run 2", ";0;1;2", *rows, ""]))
    write_workbook("features-xlsx/sheet.xlsx", {"Run": [["a", "b", "c"], *MATRIX.tolist()]})


def write_labels() -> None:
    """In each, rows 1 and 3 of four share a class."""
    for name, lines in {
        "names.txt": LABELS,
        "column.csv": ["id,Label", *(f'{n},"{name}"' for n, name in enumerate(LABELS))],
        "numbers.txt": ["0", "1", "0", "2"],
        "series.csv": ["species", *LABELS],
        "matrix.csv": ["1;0;0", "0;1;0", "1;0;0", "0;0;1"],
        "records.jsonl": [json.dumps({"label": name}) for name in LABELS],
    }.items():
        place(f"labels/{name}").write_text("\n".join([*lines, ""]))


def write_words() -> None:
    vectors = dict(zip(["cat", "café", "1990", "sea"], MATRIX, strict=True))
    lines = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in vectors.items())
    place("words/glove.txt").write_text(lines, encoding="utf-8")
    place("words/fasttext.vec").write_text("4 3\n" + lines, encoding="utf-8")
    records = (f"{word} ".encode() + row.astype("<f4").tobytes() for word, row in vectors.items())
    place("words/word2vec.bin").write_bytes(b"4 3\n" + b"\n".join(records))


def write_pictures() -> None:
    """For each, `shown` gets a PNG of what Pillow shows, on white."""
    colours = np.random.default_rng(0).integers(0, 256, (3, 3, 3), dtype=np.uint8)
    photo = Image.fromarray(colours).resize((29, 24), Image.Resampling.BICUBIC)
    grey_alpha = Image.merge("LA", photo.split()[:2])
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 7
    pictures: dict[str, tuple[Image.Image, dict[str, Any]]] = {
        "tiff/palette.tif": (photo.quantize(), {"compression": "tiff_lzw"}),
        "tiff/palette-bigtiff.tif": (photo.quantize(), {"big_tiff": True}),
        "tiff/ycbcr.tif": (photo.convert("YCbCr"), {"compression": "tiff_adobe_deflate"}),
        "tiff/ycbcr-jpeg.tif": (photo.convert("YCbCr"), {"compression": "jpeg"}),
        "tiff/grey-alpha.tif": (grey_alpha, {}),
        "tiff/pages.tif": (photo, {"save_all": True, "append_images": [photo.rotate(90)]}),
        "jpeg/baseline.jpg": (photo, {}),
        "jpeg/progressive.jpg": (photo, {"progressive": True}),
        "jpeg/restarts.jpg": (photo, {"restart_marker_blocks": 1}),
        "jpeg/grey.jpg": (photo.convert("L"), {}),
        "jpeg/cmyk.jpg": (photo.convert("CMYK"), {}),
        "avif/subsampled.avif": (photo, {}),
        "avif/full.avif": (photo, {"subsampling": "4:4:4", "range": "limited"}),
        "avif/grey-alpha.avif": (grey_alpha, {"subsampling": "4:0:0"}),
        "avif/turned.avif": (photo, {"subsampling": "4:4:4", "exif": turned.tobytes()}),
        "avif/animated.avif": (
            photo,
            {"subsampling": "4:4:4", "save_all": True, "append_images": [photo.rotate(90)]},
        ),
        "other/animated.gif": (photo, {"save_all": True, "append_images": [photo.rotate(90)]}),
        "other/palette.png": (photo.quantize(16), {"transparency": 0}),
    }
    for name, (picture, options) in pictures.items():
        picture.save(place(name), **options)
        shown = ImageOps.exif_transpose(Image.open(place(name))).convert("RGBA")
        on_white = Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown)
        on_white.convert("RGB").save(place(f"shown/{Path(name).name}.png"))


if __name__ == "__main__":
    write_pairs()
    write_oversized()
    write_matrices()
    write_labels()
    write_words()
    write_pictures()
