"""How things look and sound from a distance, and how alike two such signals are.

``picture_of`` and ``sound_of`` turn a node into pixels or audio. What they give is all that an agent gets.
"""

import functools
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Signal = NDArray[np.float64]

THINGS = {
    "default:brick": ("default_brick", "default_dig_cracky"),
    "default:bookshelf": ("default_bookshelf", "default_chest_open"),
    "default:goldblock": ("default_gold_block", "default_dig_metal"),
    "default:bronzeblock": ("default_bronze_block", "doors_steel_door_open"),
    "default:copperblock": ("default_copper_block", "carts_cart_moving"),
    "default:steelblock": ("default_steel_block", "fire_flint_and_steel"),
    "default:tinblock": ("default_tin_block", "default_break_glass"),
    "default:mese": ("default_mese_block", "tnt_gunpowder_burning"),
    "default:mossycobble": ("default_mossycobble", "env_sounds_water"),
    "default:obsidianbrick": ("default_obsidian_brick", "env_sounds_lava"),
    "wool:red": ("wool_red", "fire_large"),
    "wool:blue": ("wool_blue", "doors_door_open"),
}
"""Each node, with the game's texture for it and a sound of the game's that it makes here."""
WORTH_A_LOOK, SURE = 0.85, 0.95
_RATE, _BAND, _WIDTH = 16_000, 4, 25


@functools.cache
def _texture(game: Path, node: str) -> Signal:
    from PIL import Image

    with Image.open(next(game.glob(f"mods/*/textures/{THINGS[node][0]}.png"))) as picture:
        return np.asarray(np.array(picture.convert("RGB").resize((16, 16))) / 255)


@functools.cache
def _recording(game: Path, node: str) -> Signal:
    import av

    with av.open(str(min(game.glob(f"mods/*/sounds/{THINGS[node][1]}*.ogg")))) as file:
        resampler = av.AudioResampler("flt", "mono", _RATE)
        parts = [each.to_ndarray()[0] for frame in file.decode(audio=0) for each in resampler.resample(frame)]
    wave = np.resize(np.concatenate(parts), 2 * _RATE).astype(float)
    return np.asarray(wave / wave.std())


def _shrunk(pixels: Signal, side: int) -> Signal:
    step = len(pixels) // side
    return np.asarray(pixels.reshape(side, step, side, step, 3).mean((1, 3)))


def picture_of(game: Path, node: str, distance: float, chance: np.random.Generator) -> Signal:
    """In some light, with grain, and with fewer pixels from further off."""
    pixels = _shrunk(_texture(game, node), 16 if distance <= 3 else 8 if distance <= 8 else 4)
    return np.asarray(
        pixels * chance.uniform(0.6, 1) * chance.normal(1, 0.02 + 0.004 * distance, pixels.shape)
    )


def sound_of(game: Path, node: str, distance: float, chance: np.random.Generator) -> Signal:
    """From some point in its loop, and fainter against the same hiss from further off."""
    wave = np.roll(_recording(game, node), chance.integers(2 * _RATE))
    return np.asarray(wave / max(distance, 1) + chance.normal(0, 0.02, len(wave)))


def _cosine(first: Signal, second: Signal) -> float:
    return float(np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) or 1))


def looks_alike(wanted: Signal, seen: Signal) -> float:
    """The lesser of how well their colours agree, and their patterns of light and dark."""
    pair = [each / each.mean() for each in (_shrunk(wanted, len(seen)), seen)]
    colour = 1 - float(np.abs(pair[0].mean((0, 1)) - pair[1].mean((0, 1))).mean())
    if len(seen) < len(wanted):
        return colour
    return min(colour, (1 + _cosine(*(each.mean(2) - 1 for each in pair))) / 2)


def sounds_alike(wanted: Signal, heard: Signal) -> float:
    """By the fine peaks of their spectra. Two kinds of rustle share an outline, so that is taken away."""

    def peaks(wave: Signal) -> Signal:
        bands = np.abs(np.fft.rfft(wave))[1:].reshape(-1, _BAND).mean(1)
        return np.asarray(bands - np.convolve(bands, np.ones(_WIDTH) / _WIDTH, "same"))

    return (1 + _cosine(peaks(wanted), peaks(heard))) / 2
