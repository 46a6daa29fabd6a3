"""Colour and transparency become grey, in the same way for files and for arrays."""

import numpy as np

from pixrex.arrays import Array, Floats

_LUMA = np.array([19595, 38470, 7471]) / 65536  # Pillow's weights of red, green and blue
_LOST = 0.1  # of the colours' spread: if brightness shows less, the picture is in its hues


def without_channels(stack: Array) -> Array:
    """A stack with a colour axis, last or first, in grey. Any other stack stays as it is."""
    for axis in (3, 1):
        if stack.shape[axis] <= 4:
            pixels = np.moveaxis(stack, axis, -1)
            if pixels.shape[-1] == 1:
                return pixels[..., 0]
            grey = np.empty(pixels.shape[:-1], stack.dtype)
            for index, image in enumerate(pixels):
                grey[index] = _grey(image)
            return grey
    return stack


def hidden_picture(colours: Array, brightness: Array) -> Floats | None:
    """The picture along its colours' main axis, if brightness hides it, as of red on green."""
    step = 1 + min(brightness.shape) // 128
    some = colours[::step, ::step].reshape(-1, 3).astype(np.float64)
    some -= (mean := some.mean(axis=0))
    scatter = some.T @ some / (3 * len(some))
    if brightness[::step, ::step].var() >= _LOST**2 * scatter.trace():
        return None
    axis = np.linalg.eigh(scatter)[1][:, -1]
    axis *= np.sign(axis[np.abs(axis).argmax()]) / np.abs(axis).sum()
    picture = (colours - mean) @ axis + mean @ _LUMA
    return np.asarray(picture.clip(colours.min(), colours.max()), np.float32)


def on_backdrop(grey: Floats, opacity: Floats) -> Floats:
    """Fill in what is transparent, so that ink of any colour stands out. Both run from 0 to 1."""
    visible = grey[opacity > opacity.max() / 2]
    if not visible.size:
        return np.ones_like(grey)
    usual = float(np.median(visible))
    has_own_background = visible.size > 0.7 * grey.size and np.ptp(visible) > 0.25
    backdrop = usual if has_own_background else float(usual < 0.5)
    return grey * opacity + backdrop * (1 - opacity)


def _grey(image: Array) -> Array:
    """One image of grey or of red, green and blue, perhaps with opacity last."""
    is_whole, channels = image.dtype.kind != "f", image.shape[-1]
    grey = image[..., 0]
    if channels >= 3:
        grey = image[..., :3] @ _LUMA
        grey = np.floor(grey + 0.5) if is_whole else grey
        if (hidden := hidden_picture(image[..., :3], grey)) is not None:
            grey = hidden
    if channels % 2 == 0 and np.ptp(image[..., -1]) > 0:
        white = 1 if image.max() <= 1 else max(255, float(image.max()))
        grey = white * on_backdrop(grey / white, image[..., -1] / white)
    return np.asarray(grey.round() if is_whole else grey)
