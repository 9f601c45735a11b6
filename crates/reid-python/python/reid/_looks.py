"""Images and embeddings, as the native module borrows them."""

import os
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._values import FilePath
from .errors import InputError, InputTypeError

# An array of H × W × 3 bytes, a PIL image or a file. For a model of embeddings, a vector.
Look: TypeAlias = ArrayLike | FilePath | Any

# The bytes from the first pixel to the last, the width, height and stride, and the format.
Picture: TypeAlias = tuple[NDArray[np.uint8], int, int, int, str]

FORMATS = {1: ("gray", "gray"), 3: ("rgb", "bgr"), 4: ("rgba", "bgra")}


def picture(image: Look, bgr: bool) -> Picture:
    """Borrows the pixels wherever the bytes of each row lie together."""
    if isinstance(image, str | os.PathLike):
        rgb, width = _native.read_image(image)
        image, bgr = np.frombuffer(rgb, np.uint8).reshape(-1, width, 3), False
    elif _is_pil(image):
        image, bgr = _pil_pixels(image), False
    pixels = _checked(np.asarray(image))
    height, width, channels = pixels.shape
    if channels == 3 and pixels.strides[2] == -1:
        pixels, bgr = pixels[..., ::-1], not bgr
    stride = pixels.strides[0]
    if not pixels[0].flags.c_contiguous or stride < width * channels:
        pixels, stride = np.ascontiguousarray(pixels), width * channels
    span = as_strided(pixels, ((height - 1) * stride + width * channels,), (1,), writeable=False)
    return span, width, height, stride, FORMATS[channels][bool(bgr)]


def _is_pil(image: object) -> bool:
    return hasattr(image, "getbands")


def _pil_pixels(image: Any) -> NDArray[Any]:
    # Converting deeper levels would clip them, so they are left to be refused.
    return np.asarray(image if image.mode[0] in "IF" else image.convert("RGB"))


def _checked(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    if pixels.dtype != np.uint8:
        advice = "for levels from 0 to 1, pass (image * 255).astype('uint8')"
        if pixels.ndim == 1:
            advice = "this model was trained on images, so it cannot take embeddings"
        raise InputTypeError(f"an image holds uint8, not {pixels.dtype}; {advice}")
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or pixels.shape[2] not in FORMATS:
        is_channels_first = pixels.ndim == 3 and pixels.shape[0] in FORMATS
        advice = "; for channels first, pass image.transpose(1, 2, 0)" * is_channels_first
        raise InputError(f"an image has the shape H × W × 3, not {pixels.shape}{advice}")
    if pixels.size == 0:
        raise InputError(f"an image of shape {pixels.shape} is empty; clip its box to the frame")
    return pixels


def images(looks: Look | Iterable[Look]) -> list[Look]:
    """One image or several, as a list."""
    is_one = isinstance(looks, str | os.PathLike) or _is_pil(looks) or not np.iterable(looks)
    if is_one or getattr(looks, "ndim", 4) < 4 and getattr(looks, "dtype", None) != object:
        return [looks]
    return list(looks)  # type: ignore[arg-type]


def matrix(values: object, what: str = "embeddings") -> NDArray[np.float32]:
    """One vector or several, as rows."""
    try:
        rows = np.atleast_2d(np.asarray(values, np.float32))
    except (TypeError, ValueError) as cause:
        raise InputTypeError(f"{what} are rows of numbers: {cause}") from cause
    if rows.ndim != 2:
        raise InputError(f"{what} have the shape N × D, not {rows.shape}")
    return np.require(rows, requirements=["C", "A"])


def native(
    looks: Look | Iterable[Look], takes_images: bool, bgr: bool
) -> list[Picture] | NDArray[np.float32]:
    if takes_images:
        return [picture(image, bgr) for image in images(looks)]
    rows = matrix(looks)
    return rows if rows.size else []
