"""Draws the sample collection: `python tools/draw_sample.py sample`. Needs Pillow."""

import csv
import math
import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image, ImageDraw

SIDE = 192
# Shapes are drawn large and shrunk, for smooth edges.
SCALE = 8
COLOURS = {"red": "#d8342c", "yellow": "#f6c915", "blue": "#2563d9"}
SKY, GRASS, SEA, PAPER, INK = "#bfe3f7", "#69b34c", "#2b8cbe", "#f7f1e3", "#2b2b33"
LEAF, WOOD, GLASS, WHITE = "#2f8f3a", "#7a4a26", "#dff3fb", "#ffffff"


class Canvas:
    """A square of 100 by 100 units."""

    def __init__(self, background: str) -> None:
        self.image = Image.new("RGB", (100 * SCALE, 100 * SCALE), background)
        self.pen = ImageDraw.Draw(self.image)

    def box(self, colour: str, *corners: float, radius: float = 0) -> None:
        self.pen.rounded_rectangle(scaled(corners), radius * SCALE, fill=colour)

    def oval(self, colour: str, x: float, y: float, rx: float, ry: float = 0) -> None:
        ry = ry or rx
        self.pen.ellipse(scaled((x - rx, y - ry, x + rx, y + ry)), fill=colour)

    def slice(self, colour: str, corners: Sequence[float], start: float, end: float) -> None:
        self.pen.pieslice(scaled(corners), start, end, fill=colour)

    def arc(self, colour: str, corners: Sequence[float], start: float, end: float) -> None:
        self.pen.arc(scaled(corners), start, end, fill=colour, width=3 * SCALE)

    def shape(self, colour: str, *points: float) -> None:
        self.pen.polygon(scaled(points), fill=colour)

    def line(self, colour: str, *points: float, width: float = 1) -> None:
        self.pen.line(scaled(points), fill=colour, width=round(width * SCALE), joint="curve")


def scaled(values: Sequence[float]) -> list[float]:
    return [value * SCALE for value in values]


def outdoors(ground: str, horizon: float) -> Canvas:
    c = Canvas(SKY)
    x = random.uniform(10, 25)
    for dx, dy, radius in ((-6, 2, 4), (0, 0, 6), (7, 2, 4)):
        c.oval(WHITE, x + dx, 13 + dy, radius)
    c.box(ground, 0, horizon, 100, 100)
    return c


def boat(colour: str) -> Canvas:
    c = outdoors(SEA, 68)
    c.line(WOOD, 50, 14, 50, 68, width=1.6)
    c.shape(colour, 52, 15, 52, 61, 82, 61)
    c.shape(WHITE, 48, 24, 48, 61, 24, 61)
    c.shape(colour, 16, 65, 86, 65, 74, 79, 27, 79)
    for _ in range(9):
        x, y = random.uniform(0, 90), random.uniform(82, 98)
        c.line(GLASS, x, y, x + 3, y - 1, x + 6, y, x + 9, y - 1, width=0.6)
    return c


def car(colour: str) -> Canvas:
    c = outdoors("#5d6168", 70)
    c.shape(colour, 24, 55, 35, 38, 64, 38, 77, 55)
    c.box(colour, 8, 53, 93, 73, radius=6)
    c.shape(GLASS, 30, 53, 37, 41, 48, 41, 48, 53)
    c.shape(GLASS, 51, 53, 51, 41, 62, 41, 71, 53)
    c.oval(WHITE, 89, 60, 2.5)
    for x in (27, 74):
        c.oval(INK, x, 73, 9)
        c.oval("#c8ccd2", x, 73, 4)
    for x in range(2, 100, 22):
        c.box(WHITE, x, 90, x + 12, 92)
    return c


def balloon(colour: str) -> Canvas:
    c = outdoors(GRASS, 94)
    c.shape(colour, 31, 50, 77, 50, 60, 69, 48, 69)
    for stripe, width in ((colour, 27), (WHITE, 18), (colour, 9)):
        c.oval(stripe, 54, 35, width, 28)
    c.line(WOOD, 48, 69, 50, 79, 58, 79, 60, 69, width=0.7)
    c.box(WOOD, 48, 78, 60, 87, radius=1.5)
    return c


def rocket(colour: str) -> Canvas:
    c = Canvas("#12163a")
    for _ in range(40):
        c.oval(WHITE, random.uniform(0, 100), random.uniform(0, 100), random.uniform(0.3, 0.8))
    c.shape("#ff8c1a", 42, 72, 58, 72, 50, 97)
    c.shape(colour, 50, 42, 73, 70, 73, 80, 50, 66, 27, 80, 27, 70)
    c.box("#e8eaee", 39, 29, 61, 73, radius=2)
    c.shape(colour, 39, 30, 43, 17, 50, 6, 57, 17, 61, 30)
    c.oval(colour, 50, 43, 7)
    c.oval(GLASS, 50, 43, 4.5)
    return c


def fish(colour: str) -> Canvas:
    c = Canvas("#7fd4d8")
    c.box("#e9d8a6", 0, 90, 100, 100)
    c.shape(colour, 66, 50, 92, 32, 86, 50, 92, 68)
    c.shape(colour, 34, 36, 52, 22, 60, 39)
    c.shape(colour, 40, 64, 54, 75, 56, 62)
    c.oval(colour, 44, 50, 29, 18)
    c.arc(WHITE, (16, 36, 42, 64), -55, 55)
    c.oval(WHITE, 26, 46, 4)
    c.oval(INK, 25.5, 46, 2)
    for y in (32, 22, 10):
        c.oval(GLASS, random.uniform(10, 20), y, 2.5)
    return c


def bird(colour: str) -> Canvas:
    c = outdoors(SKY, 100)
    c.line(WOOD, 0, 84, 100, 78, width=4)
    c.line(INK, 46, 66, 45, 80)
    c.line(INK, 54, 66, 55, 80)
    c.shape(colour, 34, 52, 6, 44, 10, 60, 36, 64)
    c.shape("#f08a1c", 76, 30, 90, 35, 76, 39)
    c.oval(colour, 49, 54, 23, 17)
    c.oval(colour, 66, 35, 13)
    c.slice(INK, (30, 36, 58, 62), 0, 165)
    c.oval(WHITE, 69, 32, 3)
    c.oval(INK, 70, 32, 1.7)
    return c


def butterfly(colour: str) -> Canvas:
    c = Canvas("#dcefc8")
    for side in (-1, 1):
        for dx, y, radius in ((17, 66, 15), (22, 38, 21)):
            c.oval(INK, 50 + side * dx, y, radius + 1.5)
            c.oval(colour, 50 + side * dx, y, radius)
            c.oval(WHITE, 50 + side * (dx + 4), y - 1, radius / 3.5)
        c.line(INK, 50, 27, 50 + side * 4, 16, 50 + side * 9, 10)
    c.oval(INK, 50, 53, 4, 24)
    c.oval(INK, 50, 28, 4.5)
    return c


def flower(colour: str) -> Canvas:
    c = outdoors(GRASS, 86)
    c.line(LEAF, 52, 45, 52, 92, width=3)
    c.oval(LEAF, 41, 74, 10, 4)
    c.oval(LEAF, 63, 68, 10, 4)
    for petal in range(7):
        angle = petal * math.tau / 7
        c.oval(colour, 52 + 16 * math.cos(angle), 36 + 16 * math.sin(angle), 8.5)
    c.oval("#a5641c", 52, 36, 9.5)
    return c


def house(colour: str) -> Canvas:
    c = outdoors(GRASS, 78)
    c.box(WOOD, 64, 22, 71, 40)
    c.box(colour, 22, 47, 78, 85)
    c.shape("#4a3b38", 14, 48, 50, 20, 86, 48)
    c.box(WOOD, 44, 63, 56, 85)
    for x in (27, 61):
        c.box(GLASS, x, 55, x + 12, 67)
        c.line(INK, x + 6, 55, x + 6, 67, width=0.6)
        c.line(INK, x, 61, x + 12, 61, width=0.6)
    return c


def lighthouse(colour: str) -> Canvas:
    c = outdoors(SEA, 74)
    c.shape("#fff7c2", 50, 23, 100, 12, 100, 34)
    c.oval("#6f6a66", 50, 92, 30, 11)
    for band in range(5):
        top, half = 30 + 11 * band, 7 + 1.2 * band
        left, right = 50 - half, 50 + half
        corners = (left, top, right, top, right + 1.2, top + 11, left - 1.2, top + 11)
        c.shape(WHITE if band % 2 else colour, *corners)
    c.box("#ffe45c", 45, 18, 55, 28)
    c.box(INK, 40, 28, 60, 31)
    c.shape(colour, 42, 18, 50, 10, 58, 18)
    return c


def umbrella(colour: str) -> Canvas:
    c = Canvas("#cfd8e0")
    for _ in range(35):
        x, y = random.uniform(0, 100), random.uniform(0, 100)
        c.line("#7f9bb5", x, y, x - 1, y + 5, width=0.6)
    c.line(INK, 50, 10, 50, 81, width=3)
    c.arc(INK, (35.5, 72, 51.5, 89), 0, 180)
    c.slice(colour, (10, 15, 90, 87), 180, 360)
    for x in (20, 40, 60, 80):
        c.slice("#cfd8e0", (x - 10, 45, x + 10, 59), 180, 360)
    return c


def cup(colour: str) -> Canvas:
    c = Canvas(PAPER)
    c.box("#c89b6a", 0, 76, 100, 100)
    c.oval(WHITE, 47, 83, 35, 7)
    c.arc(colour, (58, 48, 84, 73), -100, 100)
    c.box(colour, 24, 42, 70, 84, radius=9)
    c.box(colour, 24, 42, 70, 60)
    c.oval(WHITE, 47, 42, 23, 5.5)
    c.oval("#4b2a14", 47, 42.5, 20, 4)
    for x in (37, 47, 57):
        wave = [v for y in range(12, 34) for v in (x + 2 * math.sin(y / 3), y)]
        c.line("#b9b2a6", *wave, width=1.3)
    return c


SUBJECTS: list[tuple[str, Callable[[str], Canvas], str]] = [
    ("vehicles", boat, "a {} sailing boat on the sea"),
    ("vehicles", car, "a {} car on a road"),
    ("vehicles", balloon, "a {} hot-air balloon in the sky"),
    ("vehicles", rocket, "a rocket with {} fins among the stars"),
    ("nature", fish, "a {} fish under water"),
    ("nature", bird, "a {} bird on a branch"),
    ("nature", butterfly, "a butterfly with {} wings"),
    ("nature", flower, "a {} flower in a meadow"),
    ("buildings", house, "a small {} house with a chimney"),
    ("buildings", lighthouse, "a lighthouse with {} stripes"),
    ("things", umbrella, "a {} umbrella in the rain"),
    ("things", cup, "hot coffee in a {} cup"),
]


def main(folder: Path) -> None:
    random.seed(0)
    rows = [("image", "text", "label")]
    for label, draw, caption in SUBJECTS:
        (folder / label).mkdir(parents=True, exist_ok=True)
        for name, colour in COLOURS.items():
            path = f"{label}/{draw.__name__}-{name}.png"
            picture = draw(colour).image.resize((SIDE, SIDE), Image.Resampling.BOX)
            picture.quantize(64).save(folder / path, optimize=True)
            rows.append((path, caption.format(name), label))
    with (folder / "pairs.csv").open("w", newline="") as table:
        csv.writer(table, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
