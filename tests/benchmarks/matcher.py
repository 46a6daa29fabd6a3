"""`count_matches` beside `re.findall` and Hyperscan, on fresh regexes, compiling included."""

import random
import re
import time
from pathlib import Path

import hyperscan
import numpy as np

from pixrex import count_matches
from pixrex.io.loading import load_dataset
from pixrex.settings.common import DataSettings

GENERATION = 512
ROUNDS = 5


def fresh_regexes(rng, count, seen):
    """Valid 12-token regexes of the post's alphabet, none of them drawn before.

    Nested stars and deep nests are left out, since `re` can take hours over one.
    """
    regexes = []
    while len(regexes) < count:
        regex = "".join(rng.choices(["0", "1", "(", ")?", ")*"], k=12))
        depths = np.cumsum([(char == "(") - (char == ")") for char in regex])
        if depths.min() < 0 or depths[-1] or regex in seen:
            continue
        if not re.search(r"\)[?*](?:[01]|\([01]*\)[?*])*\)\*", regex) and depths.max() < 3:
            seen.add(regex)
            regexes.append(regex)
    return regexes


def as_texts(images):
    return [row.tobytes().decode() for row in images.view(np.uint8) + ord("0")]


def with_re(regexes, texts):
    compiled = map(re.compile, regexes)
    return np.array([[len(regex.findall(text)) for text in texts] for regex in compiled]).T


def with_hyperscan(regexes, texts):
    """One buffer for all images. Hyperscan reports where matches end, and cannot count as `re`."""
    buffer = "\n".join(texts).encode()
    for regex in regexes:
        database = hyperscan.Database()
        database.compile([regex.encode()], flags=hyperscan.HS_FLAG_ALLOWEMPTY)
        database.scan(buffer, match_event_handler=lambda *match: None)


def timed(function, regexes, *arguments, **options):
    """The result, and seconds a regex."""
    start = time.perf_counter()
    result = function(regexes, *arguments, **options)
    return result, (time.perf_counter() - start) / len(regexes)


def compare(name, images, peer_regexes):
    texts = as_texts(images)
    rng, seen = random.Random(0), set()
    count_matches(["0"], images)
    seconds = {"re.findall": [], "Hyperscan": [], "pixrex, 1 thread": [], "pixrex, 2 threads": []}
    for _ in range(ROUNDS):
        for jobs, label in ((1, "pixrex, 1 thread"), (2, "pixrex, 2 threads")):
            regexes = fresh_regexes(rng, GENERATION, seen)
            counts, taken = timed(count_matches, regexes, images, n_jobs=jobs)
            seconds[label].append(taken)
        expected, taken = timed(with_re, regexes[:peer_regexes], texts)
        assert np.array_equal(counts[:, :peer_regexes], expected)
        seconds["re.findall"].append(taken)
        seconds["Hyperscan"].append(timed(with_hyperscan, regexes[:peer_regexes], texts)[1])
    print(f"{name}: {len(images):,} images, time for one regex")
    for label, times in seconds.items():
        ratio = np.mean(seconds["re.findall"]) / np.mean(times)
        print(f"  {label:18} {np.mean(times) * 1e3:9.3f} ms {ratio:7.1f}x")


def run(data: Path) -> None:
    compare("digits", load_dataset(DataSettings()).values > 8, peer_regexes=64)
    mnist = load_dataset(DataSettings(data=str(data / "mnist")))
    compare("MNIST", mnist.values[:10_240] > 127, peer_regexes=8)
