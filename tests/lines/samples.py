"""Lines in the typeface that comes with Pillow."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

ALPHABET = "0237"


def drawn(text, size=30, squeeze=0, margin=10):
    """Black on white. Each character stands `squeeze` pixels nearer the last than it should."""
    font = ImageFont.load_default(size)
    image = Image.new("L", (size * len(text) + 2 * margin, size + 2 * margin), 255)
    left = margin
    for character in text:
        ImageDraw.Draw(image).text((left, margin - size // 8), character, 0, font)
        left += font.getlength(character) - squeeze + font.getlength(" ") * (character == " ")
    return image.crop((0, 0, round(left) + margin + squeeze, image.height))


def leaning(image, slant):
    terms = (1, slant, -slant * image.height / 2, 0, 1, 0)
    return image.transform(
        image.size, Image.Transform.AFFINE, terms, Image.Resampling.BILINEAR, fillcolor=255
    )


def photographed(image, rng):
    """With noise, and light that fades to one side."""
    grey = (60 + 0.7 * np.asarray(image)) * np.linspace(1, 0.6, image.width)
    return Image.fromarray((grey + rng.normal(0, 4, grey.shape)).clip(0, 255).astype(np.uint8))


def write_characters(folder, rng):
    for character in ALPHABET:
        (folder / character).mkdir(parents=True)
        for number in range(24):
            image = leaning(drawn(character, int(rng.integers(22, 44))), rng.normal(0, 0.04))
            image.save(folder / character / f"{number}.png")
    return folder


def reading(rng):
    """Such as 007.30 or 2-3 70."""
    digits = "".join(rng.choice(list(ALPHABET), 5))
    if rng.random() < 0.6:
        return f"{digits[:3]}.{digits[3:]}"
    return f"{digits[0]}-{digits[1]} {digits[2:]}"


def write_lines(folder, texts, rng, header="file,text"):
    """Returns the table."""
    folder.mkdir(exist_ok=True)
    for number, text in enumerate(texts):
        photographed(drawn(text, int(rng.integers(26, 36))), rng).save(folder / f"{number}.png")
    rows = [f"{number}.png,{text}" for number, text in enumerate(texts)]
    (folder / "texts.csv").write_text("\n".join([header, *rows] if header else rows))
    return folder / "texts.csv"
