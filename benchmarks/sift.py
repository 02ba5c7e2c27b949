"""SIFT on one thread: twinbit against OpenCV, in quality and in speed.

Usage: sift.py PHOTO_FOLDER. Needs opencv-python-headless. OpenCV's descriptors are made RootSIFT
too, outside the timing. Fails if twinbit clearly falls short of OpenCV's quality.
"""

import argparse
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import numpy.typing as npt

Image = npt.NDArray[np.uint8]
Floats = npt.NDArray[np.floating]

MAX_PHOTOS, STEP, CELL, REPEATS = 100, 8, 4, 5
WARPS = [(30, 1.0), (0, 0.6), (45, 0.8), (110, 1.4)]  # Degrees and scale.
RATIO = 0.8  # Lowe's ratio test.
MAX_PIXELS, MAX_OCTAVES, MAX_RADIANS = 2.0, 0.5, np.radians(10)  # Within these, points agree.
MARGIN = 8  # Points that a warp takes this close to the edge are not expected back.
MIN_SHARE_FOUND, MIN_RELATIVE_QUALITY = 0.85, 0.95


class Features(NamedTuple):
    points: Floats  # x, y, sigma, radians
    descriptors: Floats


def run_twinbit(images: list[Image]) -> tuple[list[Features], Floats]:
    """The features, and for each image ms to detect, ms for the grid and the size of the grid."""
    command = ["cargo", "run", "-q", "--release", "-p", "twinbit-sift", "--example", "sift_pgm"]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{index}.pgm") for index in range(len(images))]
        for file, image in zip(files, images, strict=True):
            cv2.imwrite(str(file), image)
        command += [str(STEP), str(CELL), *map(str, files)]
        printed = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
        tables = [np.fromfile(file.with_suffix(".sift"), "<f4").reshape(-1, 132) for file in files]
    features = [Features(table[:, :4], table[:, 4:]) for table in tables]
    return features, np.loadtxt(printed.splitlines(), ndmin=2)


def run_opencv(image: Image) -> Features:
    keypoints, found = cv2.SIFT.create().detectAndCompute(image, None)
    if not keypoints:
        return Features(np.empty((0, 4)), np.empty((0, 128)))
    # OpenCV leaves in the quarter of a pixel by which doubling shifts the image.
    points = [(k.pt[0] - 0.25, k.pt[1] - 0.25, k.size / 2, np.radians(k.angle)) for k in keypoints]
    return Features(np.array(points), np.sqrt(found / found.sum(axis=1, keepdims=True)))


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1e3


def time_opencv(image: Image) -> list[float]:
    """Milliseconds to detect, milliseconds for the grid and the size of the grid."""
    sift = cv2.SIFT.create()
    ys, xs = (range(2 * CELL, side - 2 * CELL + 1, STEP) for side in image.shape)
    # A cell is three sigmas wide, and a keypoint's size is two.
    grid = [cv2.KeyPoint(x, y, 2 * CELL / 3, 0) for y in ys for x in xs]
    detect = milliseconds(partial(sift.detectAndCompute, image, None))
    return [detect, milliseconds(partial(sift.compute, image, grid)), len(grid)]


def agree(a: Floats, b: Floats) -> npt.NDArray[np.bool_]:
    """For all pairs of keypoints, whether place, scale and angle agree."""
    a, b = a[:, None], b[None]
    near = np.hypot(a[..., 0] - b[..., 0], a[..., 1] - b[..., 1]) < MAX_PIXELS
    alike = np.abs(np.log2(a[..., 2] / b[..., 2])) < MAX_OCTAVES
    return np.asarray(near & alike & (np.cos(a[..., 3] - b[..., 3]) > np.cos(MAX_RADIANS)))


def warp_matrix(image: Image, degrees: float, scale: float) -> Floats:
    centre = (image.shape[1] / 2, image.shape[0] / 2)
    return np.asarray(cv2.getRotationMatrix2D(centre, degrees, scale))


def warp(image: Image, degrees: float, scale: float) -> Image:
    matrix = warp_matrix(image, degrees, scale)
    return np.asarray(cv2.warpAffine(image, matrix, image.shape[::-1], flags=cv2.INTER_CUBIC))


def quality(
    images: list[Image], before: list[Features], after: list[Features], degrees: float, scale: float
) -> dict[str, float]:
    visible = repeated = matched = correct = 0
    for image, source, target in zip(images, before, after, strict=True):
        matrix = warp_matrix(image, degrees, scale)
        places = source.points[:, :2] @ matrix[:, :2].T + matrix[:, 2]
        inside = ((places >= MARGIN) & (places < np.array(image.shape[::-1]) - MARGIN)).all(axis=1)
        sigmas, angles = source.points[:, 2] * scale, source.points[:, 3] - np.radians(degrees)
        expected = np.column_stack([places, sigmas, angles])[inside]
        visible += len(expected)
        repeated += agree(expected, target.points).any(axis=1).sum()
        if len(target.points) < 2:
            continue
        squares = 2 - 2 * source.descriptors[inside] @ target.descriptors.T
        best, second = np.partition(squares, 1, axis=1)[:, :2].T
        passed = best < RATIO**2 * second
        errors = np.hypot(*(target.points[squares.argmin(axis=1), :2] - expected[:, :2]).T)
        matched += passed.sum()
        correct += (passed & (errors < MAX_PIXELS)).sum()
    return {
        "repeatability": repeated / max(visible, 1),
        "match precision": correct / max(matched, 1),
        "correct matches a photo": correct / len(images),
    }


def show(name: str, ours: float, theirs: float, note: str = "") -> None:
    print(f"{name:<44}{ours:>10.3f}{theirs:>10.3f}  {note}".rstrip())


def compare_quality(images: list[Image]) -> list[str]:
    """Prints the measures of quality, and returns those that fall short."""
    ours, theirs = run_twinbit(images)[0], [run_opencv(image) for image in images]
    counts = [sum(len(found.points) for found in side) / len(side) for side in (ours, theirs)]
    show("keypoints a photo", counts[0], counts[1])
    pairs = zip(theirs, ours, strict=True)
    share = np.concatenate([agree(a.points, b.points).any(axis=1) for a, b in pairs]).mean()
    show("share of OpenCV's keypoints found", share, 1)
    short = [] if share >= MIN_SHARE_FOUND else ["share of OpenCV's keypoints found"]
    for degrees, scale in WARPS:
        warped = [warp(image, degrees, scale) for image in images]
        our_scores = quality(images, ours, run_twinbit(warped)[0], degrees, scale)
        their_scores = quality(images, theirs, list(map(run_opencv, warped)), degrees, scale)
        for measure, score in our_scores.items():
            name = f"{degrees} degrees, x{scale}: {measure}"
            show(name, score, their_scores[measure])
            if score < MIN_RELATIVE_QUALITY * their_scores[measure]:
                short.append(name)
    return short


def compare_speed(images: list[Image]) -> None:
    """Prints the mean over the photos of each photo's best time. The two sides take turns."""
    rounds = [
        np.stack([run_twinbit(images)[1], np.array([time_opencv(image) for image in images])])
        for _ in range(REPEATS)
    ]
    detect, grid, size = np.min(rounds, axis=0).mean(axis=1).T
    show("dense descriptors a photo", *size)
    for name, (ours, theirs) in {"keypoints": detect, f"step {STEP}, cell {CELL}": grid}.items():
        show(f"ms a photo, {name}", ours, theirs, f"{theirs / ours:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of JPEG or PNG photos")
    files = sorted(parser.parse_args().folder.glob("*"))
    files = [file for file in files if file.suffix.lower() in {".jpg", ".jpeg", ".png"}]
    if not files:
        parser.error("no photos in that folder")
    files = files[:: math.ceil(len(files) / MAX_PHOTOS)]  # Spread over the folder.
    cv2.setNumThreads(1)
    images = [cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for file in files]
    print(f"{f'{len(images)} photos, OpenCV {cv2.__version__}':<44}{'twinbit':>10}{'OpenCV':>10}")
    short = compare_quality(images)
    compare_speed(images)
    if short:
        sys.exit(f"twinbit falls short of OpenCV in: {'; '.join(short)}")


if __name__ == "__main__":
    main()
