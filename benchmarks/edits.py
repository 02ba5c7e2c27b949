"""Edited copies of photos, as they are found in real folders."""

import random
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

Edit = Callable[[Image.Image, random.Random], Image.Image]


def crop(image: Image.Image, rng: random.Random) -> Image.Image:
    """Up to a fifth from each side."""
    left, top, right, bottom = (rng.choice([0, 0.2, rng.uniform(0, 0.2)]) for _ in range(4))
    width, height = image.size
    return image.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))


def shrink(image: Image.Image, rng: random.Random) -> Image.Image:
    side = rng.choice([128, rng.randint(128, 220)])
    return ImageOps.contain(image, (side, side))


def watermark(image: Image.Image, rng: random.Random) -> Image.Image:
    marked, font = image.copy(), ImageFont.load_default(image.width * rng.uniform(0.06, 0.14))
    place = (image.width * rng.uniform(0, 0.3), image.height * rng.uniform(0, 0.85))
    colour = (*[rng.choice([0, 255])] * 3, rng.randint(110, 255))
    ImageDraw.Draw(marked, "RGBA").text(place, "© sample 2024", colour, font)
    return marked


def factor(rng: random.Random) -> float:
    return 1 + rng.choice([-1, 1]) * rng.uniform(0.2, 0.4)


EDITS: dict[str, Edit] = {
    "cropped": crop,
    "mirrored": lambda image, _: ImageOps.mirror(image),
    "brightness": lambda image, rng: ImageEnhance.Brightness(image).enhance(factor(rng)),
    "contrast": lambda image, rng: ImageEnhance.Contrast(image).enhance(factor(rng)),
    "greyed": lambda image, _: image.convert("L").convert("RGB"),
    "watermarked": watermark,
    "shrunk": shrink,
    "recompressed": lambda image, _: image,
}


def write_copy(original: Path, target: Path, rng: random.Random) -> list[str]:
    """Saves a copy with one to three edits, and returns their names."""
    chosen = rng.sample(list(EDITS), rng.randint(1, 3))
    image = Image.open(original).convert("RGB")
    for name, edit in EDITS.items():
        image = edit(image, rng) if name in chosen else image
    image.save(target, quality=30 if "recompressed" in chosen else 90)
    return chosen
