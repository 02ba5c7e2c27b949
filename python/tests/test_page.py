"""The page, in headless Chromium. The tiny model knows no meanings, so hits are told by words."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest
import twinbit
from PIL import ExifTags, Image
from playwright.sync_api import expect, sync_playwright
from serving import serve
from support import COMMAND, PATIENCE

MARKUP = "<img src=x onerror=alert(1)> <b>bold</b> &amp;"
BOAT = "vehicles/boat-red.png"
expect.set_options(timeout=PATIENCE * 200)


@pytest.fixture(scope="module")
def browser():
    named = os.environ.get("TWINBIT_CHROMIUM")
    program = shutil.which(named or "chromium")
    if not program:
        (pytest.fail if named else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a folder's page. It fails on a script error, or on a request to anywhere else."""

    @contextmanager
    def visit(folder, **options):
        with serve(folder) as server, browser.new_context(**options) as context:
            page, errors, addresses = context.new_page(), [], []
            page.set_default_timeout(PATIENCE * 200)
            page.on("pageerror", lambda error: errors.append(error))
            page.on("request", lambda request: addresses.append(request.url))
            page.goto(server.url)
            expect(page.locator(".tile").first).to_be_visible()
            yield page
            assert not errors
            assert all(url.removeprefix("blob:").startswith(server.url) for url in addresses)

    return visit


@pytest.fixture
def page(visit, sample):
    twinbit.Collection(sample).update(pairs=sample / "pairs.csv")
    with visit(sample) as page:
        yield page


def tile(page, path):
    return page.locator(".tile").filter(has=page.get_by_label(path, exact=True))


def write_noise(path, seed, **options):
    path.parent.mkdir(exist_ok=True)
    pixels = np.random.default_rng(seed).integers(256, size=(4, 4, 3), dtype=np.uint8)
    Image.fromarray(pixels).resize((64, 64)).save(path, **options)


def test_typing_searches_and_the_address_keeps_the_query(page):
    page.keyboard.type("lighthouse -red")
    expect(page).to_have_url(re.compile(r"q=lighthouse\+-red$"))
    for _ in range(2):
        matches = page.locator(".tile", has_text="exact words")
        expect(matches.locator(".name")).to_have_text([re.compile("^lighthouse")] * 3)
        expect(matches.first.locator("img")).to_have_js_property("complete", True)
        assert matches.first.locator("img").evaluate("image => image.naturalWidth") > 0
        page.reload()


@pytest.mark.parametrize("way", ["choose", "drop", "paste"])
def test_an_uploaded_image_finds_itself_and_then_captions(page, sample, way):
    if way == "choose":
        page.locator("#file").set_input_files(sample / "nature/fish-red.png")
    else:
        send = """([way, bytes]) => {
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], "fish.png"));
            dispatchEvent(way === "drop" ? new DragEvent(way, { dataTransfer: files })
                                         : new ClipboardEvent(way, { clipboardData: files }));
        }"""
        page.evaluate(send, [way, list((sample / "nature/fish-red.png").read_bytes())])
    expect(page.locator(".tile .about").first).to_have_text("fish-red.png1.00")
    page.get_by_role("button", name="Captions").click()
    expect(page.locator(".tile.text").first).to_be_attached()


def test_a_file_that_is_no_image_is_explained(page, sample):
    page.locator("#file").set_input_files(sample / "pairs.csv")
    expect(page.get_by_role("alert")).to_contain_text("not an image")


def test_pictures_are_added_and_subtracted(page):
    tile(page, BOAT).get_by_text("More like this").click()
    expect(tile(page, BOAT)).to_have_count(0)
    tile(page, "vehicles/car-red.png").get_by_label("Subtract from the query").click()
    expect(page.locator(".term.minus img")).to_have_attribute("alt", "vehicles/car-red.png")
    expect(page.locator(".tile")).to_have_count(34)
    page.go_back()
    expect(page.locator(".tile")).to_have_count(35)


def test_scrolling_brings_every_page_once(visit, tmp_path):
    for number in range(130):
        write_noise(tmp_path / f"photos/shot {number}.png", number)
    with visit(tmp_path / "photos") as page:
        page.keyboard.type("shot")
        expect(page).to_have_url(re.compile("q=shot$"))
        expect(page.locator(".tile", has_text="exact words")).to_have_count(60)
        for count in [120, 130]:
            page.locator(".tile").last.scroll_into_view_if_needed()
            expect(page.locator(".tile")).to_have_count(count)
        assert len(set(page.locator(".tile .name").all_text_contents())) == 130
        expect(page.locator("#more")).to_be_hidden()


def test_filters_narrow_by_label_folder_and_date(visit, sample):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2019:07:14 12:00:00"
    write_noise(sample / "things/dated.jpg", 0, exif=exif)
    twinbit.Collection(sample).update(pairs=sample / "pairs.csv")
    with visit(sample) as page:
        page.get_by_label("Label", exact=True).select_option("nature")
        expect(page.locator(".tile")).to_have_count(12)
        page.get_by_label("Folder").select_option("things")
        expect(page.locator("#empty")).to_contain_text("Nothing passes these filters")
        page.get_by_text("Clear filters").click()
        page.get_by_label("Taken from").fill("2019-07-01")
        expect(page.locator(".tile .name")).to_have_text(["dated.jpg"])


def test_the_cut_off_is_marked_and_no_match_is_admitted(visit, tmp_path):
    # The tiny model goes by the default one's name, so that one's cut-off applies.
    width = twinbit.Embedder().texts(["a"]).shape[1]
    vectors = np.eye(4, width)
    vectors[1] += 3 * vectors[0]
    np.savez(tmp_path / "rows.npz", image=vectors, path=["a", "near a", "c", "d"])
    items = twinbit.Collection(
        tmp_path / "items", create=True, model="google/siglip2-base-patch16-224"
    )
    items.import_vectors(tmp_path / "rows.npz")
    with visit(items.folder) as page:
        tile(page, "a").get_by_text("More like this").click()
        expect(page.locator(".grid > li")).to_contain_text(["near a", "not relevant", "c", "d"])
        tile(page, "d").get_by_text("More like this").click()
        expect(page.get_by_text("Nothing matches")).to_be_visible()
        expect(tile(page, "a")).to_be_hidden()
        page.get_by_text("Show the nearest anyway").click()
        expect(tile(page, "a")).to_be_visible()


def test_labelling_and_training_lead_to_a_search_by_the_label(page, sample):
    # Even the tiny model tells these from the drawings. The last one gets no label.
    *chosen, _ = dark = [f"dark{shade}.png" for shade in range(4)]
    for shade, path in enumerate(dark):
        Image.new("RGB", (64, 64), (shade, 0, 0)).save(sample / path)
    page.get_by_text("Look for changes").click()
    expect(page.locator(".tile")).to_have_count(40)
    for path in chosen:
        tile(page, path).get_by_role("checkbox").click()
    page.get_by_placeholder("Label").fill("Night")
    page.get_by_role("button", name="Add label").click()
    page.get_by_role("button", name="Train").click()
    expect(page.locator("#entered")).to_contain_text(
        re.compile(r"night3 imagesheld-out \d\.\d\d → ")
    )
    expect(page).to_have_url(re.compile(r"q=night&using=taught"))
    for place in range(4):
        expect(page.locator(".tile .about").nth(place)).to_have_text(re.compile(r"^dark.*\d$"))

    with page.expect_download() as download:
        page.get_by_text("Export").click()
    table = download.value.path().read_text()
    assert table.split() == ["image,label", *sorted(f"{path},night" for path in chosen)]
    assert subprocess.check_output([*COMMAND, "labels", sample], text=True) == table


def test_duplicates_are_grouped_with_the_best_first(visit, sample):
    shutil.copy(sample / "things/cup-red.png", sample / "things/cup-red again.png")
    Image.open(sample / BOAT).convert("RGB").resize((160, 160)).save(sample / "small.jpg")
    (sample / "small.txt").write_text("A red sailing boat on the sea!")
    twinbit.Collection(sample).update(pairs=sample / "pairs.csv")
    with visit(sample) as page:
        page.get_by_role("button", name="Duplicates").click()
        names = page.locator(".group", has_text="cup-red again.png").locator(".name")
        expect(names).to_contain_text(["cup-red.png", "cup-red again.png"])
        copies = page.locator(".group.copy", has_text="small.jpg")
        expect(copies.locator(".name").last).to_have_text("small.jpg")
        expect(copies.locator(".about").first).to_have_text(re.compile("^boat.*best$"))
        expect(page.locator(".group.text", has_text="sea!").locator(".tile")).to_have_count(2)


def test_markup_in_captions_names_and_labels_stays_text(visit, tmp_path):
    name = "<i onclick=x>'&amp;"
    write_noise(tmp_path / f"photos/{name}.png", 0)
    (tmp_path / f"photos/{name}.txt").write_text(MARKUP)
    with visit(tmp_path / "photos") as page:
        expect(page.locator(".tile .name")).to_have_text(f"{name}.png")
        page.get_by_role("checkbox").click()
        page.get_by_placeholder("Label").fill(MARKUP)
        page.keyboard.press("Enter")
        expect(page.locator("#entered strong")).to_have_text(MARKUP)
        page.locator(".open").click()
        expect(page.locator("#viewer dd")).to_have_text([MARKUP, MARKUP, f"{name}.png"])
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Captions").click()
        expect(page.locator(".tile.text .words")).to_have_text(MARKUP)
        expect(page.locator("b, i, img[src=x]")).to_have_count(0)


def test_the_keyboard_reaches_the_grid_the_large_view_and_the_label(page):
    second, third = page.locator(".tile .name").all_text_contents()[1:3]
    for key in ["ArrowDown", "ArrowDown", "ArrowUp", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#viewer h2")).to_have_text(second)
    expect(page.locator("#viewer img")).to_have_attribute("src", re.compile("/picture"))
    for key in ["ArrowRight", "Escape"]:
        page.keyboard.press(key)
    expect(page.locator(".tile .open").nth(2)).to_be_focused()
    for key in ["Space", "l"]:
        page.keyboard.press(key)
    expect(page.locator(".selected .name")).to_have_text(third)
    expect(page.get_by_placeholder("Label")).to_be_focused()


def test_it_fits_a_phone_and_follows_the_dark_setting(visit, sample):
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
    with visit(sample, color_scheme="dark", **phone) as page:
        page.get_by_role("checkbox").first.tap()
        expect(page.get_by_role("button", name="Add label")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        expect(page.locator("body")).to_have_css("background-color", "rgb(19, 20, 23)")
