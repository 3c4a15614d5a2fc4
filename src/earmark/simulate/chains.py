"""Random capture chains: what a device or a network does alike to everyone who uses it.

A family draws one device's settings. Their ranges run from hardly audible to barely intelligible.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from earmark.audio import RATE, Audio
from earmark.simulate import spectral, waveform
from earmark.simulate.codecs import LOW_RATE_CODECS, TELEPHONE_CODECS, WIDEBAND_CODECS
from earmark.simulate.filters import ffmpeg_filter
from earmark.simulate.lines import Line, random_colour, random_room, steady_noise

Rng = np.random.Generator
# The generator is for what differs from one recording to the next, such as the noise itself.
Stage = Callable[[Audio, Rng], Audio]
Family = Callable[[Rng], list[Stage]]
Option = TypeVar("Option")

_PEAK = 0.5


@dataclass(frozen=True, eq=False)
class Chain:
    families: tuple[str, ...]
    stages: Sequence[Stage]

    def carry(self, audio: Audio, rng: Rng) -> Audio:
        """16 kHz audio. Each stage gets it at the level that a recorder would aim for."""
        for stage in self.stages:
            audio = stage(_levelled(audio), rng)
        return _levelled(audio)


def random_chain(families: Sequence[str], rng: Rng) -> Chain:
    """One device of each family, in the order in which sound would meet them."""
    ordered = tuple(name for name in FAMILIES if name in families)
    return Chain(ordered, [stage for name in ordered for stage in FAMILIES[name](rng)])


def fixed(process: Callable[..., Audio], **settings: object) -> Stage:
    """A stage that needs no randomness."""
    return lambda audio, _: process(audio, **settings)


def _levelled(audio: Audio) -> Audio:
    return Audio(audio.samples * (_PEAK / (np.abs(audio.samples).max() + 1e-9)), audio.rate)


def _pick(rng: Rng, options: Sequence[Option]) -> Option:
    return options[int(rng.integers(len(options)))]


def _log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _ffmpeg(name: str, options: str) -> Stage:
    return fixed(ffmpeg_filter, name=name, options=options)


def _voice(rng: Rng) -> list[Stage]:
    breathy: Stage = partial(spectral.whisper, share=rng.uniform(0.4, 1))
    robotic = fixed(spectral.monotone, pitch_hz=rng.uniform(80, 220))
    return [_pick(rng, [breathy, breathy, robotic])]


def _room(rng: Rng) -> list[Stage]:
    """Everyone stands on one spot, or each where they like."""
    line = Line(room=random_room(rng), colour_db=random_colour(rng, depth_db=rng.uniform(1, 5)))

    def anywhere(audio: Audio, own: Rng) -> Audio:
        return replace(line, room=random_room(own)).carry(audio, own)

    hiss = partial(waveform.add_noise, noise=steady_noise(rng), snr_db=rng.uniform(10, 35))
    return [_pick(rng, [line.carry, anywhere]), hiss]


def _noise(rng: Rng) -> list[Stage]:
    time = np.arange(5 * RATE) / RATE
    harmonics = _log_uniform(rng, 50, 600) * np.arange(1, 13)
    buzz = rng.random(len(harmonics)) ** 2 @ np.sin(2 * np.pi * np.outer(harmonics, time))
    throbbing = steady_noise(rng) * (1.2 + np.sin(2 * np.pi * rng.uniform(0.5, 8) * time))
    noise = _pick(rng, [steady_noise(rng), steady_noise(rng), buzz, throbbing])
    return [partial(waveform.add_noise, noise=noise, snr_db=rng.uniform(3, 20))]


def _microphone(rng: Rng) -> list[Stage]:
    low_hz, high_hz = _log_uniform(rng, 80, 900), _log_uniform(rng, 2200, 7800)
    order = int(rng.integers(2, 9))
    return [
        Line(colour_db=random_colour(rng, depth_db=rng.uniform(2, 12))).carry,
        fixed(waveform.band_pass, low_hz=low_hz, high_hz=high_hz, order=order),
        fixed(waveform.quantise, bits=rng.uniform(10, 16)),
    ]


def _clipping(rng: Rng) -> list[Stage]:
    """A line or a codec rounds the flat tops off, which hides them from the gate."""
    settings = {"soft": rng.random() < 0.3, "bias": _pick(rng, [0, 0, rng.uniform(0, 0.8)])}
    hiding = _pick(rng, [_landline, _landline, _wideband_codec, _wideband_codec, _room])
    return [fixed(waveform.clip, share=rng.uniform(0.05, 0.8), **settings), *hiding(rng)]


def _denoising(rng: Rng) -> list[Stage]:
    snr_db = rng.uniform(5, 30)
    gate = fixed(
        spectral.spectral_gate,
        threshold_db=rng.uniform(3, 16),
        depth=min(1, rng.uniform(0.7, 1.3)),
        smoothing=int(rng.integers(1, 8)),
    )
    subtraction = fixed(
        spectral.spectral_subtraction,
        factor=_log_uniform(rng, 1, 10),
        floor_db=rng.uniform(-50, -10),
        exponent=_pick(rng, [0.5, 1, 2]),
        smoothing=int(rng.integers(1, 8)),
        size=_pick(rng, [256, 512, 1024]),
    )
    ffmpegs = _ffmpeg("afftdn", f"nr={rng.uniform(10, 60)}:nf={rng.uniform(-45, -20)}")
    wavelets = _ffmpeg("afwtdn", f"sigma={0.06 * 10 ** (-snr_db / 20) * rng.uniform(0.5, 2)}")
    noise = partial(waveform.add_noise, noise=steady_noise(rng), snr_db=snr_db)
    return [noise, _pick(rng, [gate, gate, subtraction, subtraction, ffmpegs, ffmpegs, wavelets])]


def _dynamics(rng: Rng) -> list[Stage]:
    window_s = _log_uniform(rng, 0.005, 0.3)
    options = [
        fixed(waveform.compress, ratio=rng.uniform(2, 20), window_s=window_s, range_db=35),
        fixed(waveform.noise_gate, threshold_db=rng.uniform(3, 20), window_s=min(window_s, 0.05)),
        fixed(spectral.compress_bands, ratio=rng.uniform(1.5, 6)),
        fixed(spectral.compress_bands, ratio=rng.uniform(0.5, 0.8)),
    ]
    return [_pick(rng, options)]


def _effects(rng: Rng) -> list[Stage]:
    draw = rng.uniform
    effects = [
        ("aecho", f"0.8:0.8:{_log_uniform(rng, 2, 250)}:{draw(0.4, 0.9)}"),
        ("chorus", f"0.6:0.9:{draw(20, 60)}|{draw(20, 60)}:0.6|0.5:{draw(0.2, 2)}|0.4:2|2.3"),
        ("flanger", f"delay={draw(0, 8)}:depth={draw(1, 8)}:regen={draw(0, 70)}"),
        ("aphaser", f"decay={draw(0.3, 0.8)}:speed={draw(0.3, 2)}"),
        ("tremolo", f"f={_log_uniform(rng, 4, 90)}:d={draw(0.5, 1)}"),
        ("afreqshift", f"shift={draw(-150, 300)}"),
    ]
    return [_ffmpeg(*_pick(rng, effects))]


def _speed(rng: Rng) -> list[Stage]:
    factor = _log_uniform(rng, 1.08, 2) ** _pick(rng, [-1, 1])
    speed = fixed(spectral.change_speed, factor=factor)
    pitch = fixed(spectral.shift_pitch, factor=factor**0.7)
    return [_pick(rng, [speed, speed, speed, pitch, pitch, _ffmpeg("atempo", str(factor))])]


def _quantisation(rng: Rng) -> list[Stage]:
    return [fixed(waveform.quantise, bits=rng.uniform(3, 9), hold=_pick(rng, [1, 1, 2, 3, 4]))]


def _landline(rng: Rng) -> list[Stage]:
    band_hz = (_pick(rng, [100, 200, 300, 300, 300]), rng.uniform(3300, 3800))
    return [Line(colour_db=random_colour(rng, depth_db=2), band_hz=band_hz, mu_law=True).carry]


def _telephone(rng: Rng) -> list[Stage]:
    return _landline(rng) + _pick(rng, [[], [fixed(_pick(rng, TELEPHONE_CODECS).carry)]])


def _wideband_codec(rng: Rng) -> list[Stage]:
    return [fixed(_pick(rng, WIDEBAND_CODECS).carry)]


def _low_rate_codec(rng: Rng) -> list[Stage]:
    return [fixed(_pick(rng, LOW_RATE_CODECS).carry)]


def _packet_loss(rng: Rng) -> list[Stage]:
    share, burst, concealed = rng.uniform(0.05, 0.35), int(rng.integers(1, 4)), rng.random() < 0.5
    return [partial(waveform.lose_packets, share=share, burst=burst, concealed=concealed)]


FAMILIES: dict[str, Family] = {
    "voice": _voice,
    "room": _room,
    "noise": _noise,
    "microphone": _microphone,
    "clipping": _clipping,
    "denoising": _denoising,
    "dynamics": _dynamics,
    "effects": _effects,
    "speed": _speed,
    "quantisation": _quantisation,
    "telephone": _telephone,
    "wideband codec": _wideband_codec,
    "low-rate codec": _low_rate_codec,
    "packet loss": _packet_loss,
}
