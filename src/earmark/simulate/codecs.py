"""Real lossy codecs, there and back."""

import io
from dataclasses import dataclass

import av

from earmark.audio import Audio, load_audio


@dataclass(frozen=True)
class Codec:
    encoder: str
    container: str
    rate: int
    bits_per_s: int

    def carry(self, audio: Audio) -> Audio:
        samples = audio.resampled(self.rate).samples
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate = self.rate
        coded = io.BytesIO()
        with av.open(coded, "w", self.container) as container:
            stream = container.add_stream(self.encoder, self.rate, {"compression_level": "3"})
            assert isinstance(stream, av.AudioStream)
            stream.layout, stream.bit_rate = "mono", self.bits_per_s
            container.mux([*stream.encode(frame), *stream.encode(None)])
        return load_audio(coded.getvalue())


WIDEBAND_CODECS = (
    Codec("libopus", "ogg", 16_000, 20_000),
    Codec("libmp3lame", "mp3", 16_000, 32_000),
)
TELEPHONE_CODECS = (
    Codec("libmp3lame", "mp3", 8_000, 16_000),
    Codec("libopus", "ogg", 8_000, 12_000),
    Codec("g726", "wav", 8_000, 32_000),
    Codec("libopus", "ogg", 8_000, 7_000),
)
LOW_RATE_CODECS = (
    Codec("libmp3lame", "mp3", 8_000, 8_000),
    Codec("libmp3lame", "mp3", 16_000, 8_000),
    Codec("libmp3lame", "mp3", 16_000, 16_000),
    Codec("libmp3lame", "mp3", 24_000, 24_000),
    Codec("libopus", "ogg", 8_000, 5_000),
    Codec("libopus", "ogg", 16_000, 6_000),
    Codec("libopus", "ogg", 16_000, 10_000),
    Codec("aac", "adts", 8_000, 8_000),
    Codec("aac", "adts", 16_000, 10_000),
    Codec("aac", "adts", 16_000, 16_000),
    Codec("g726", "wav", 8_000, 16_000),
    Codec("g723_1", "wav", 8_000, 6_300),
    Codec("adpcm_ima_wav", "wav", 8_000, 32_000),
    Codec("mp2", "mp2", 16_000, 16_000),
    Codec("wmav2", "asf", 16_000, 24_000),
)
