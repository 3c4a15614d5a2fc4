"""FFmpeg's audio filters, which much real audio has been through."""

from contextlib import suppress

import av
from av.filter import Graph

from earmark.audio import Audio
from earmark.audio.samples import join, resampled_blocks


def ffmpeg_filter(audio: Audio, name: str, options: str = "") -> Audio:
    """One filter, with options as on FFmpeg's command line."""
    frame = av.AudioFrame.from_ndarray(audio.samples[None], format="flt", layout="mono")
    frame.sample_rate, frame.pts = audio.rate, 0
    graph = Graph()
    source = graph.add_abuffer(sample_rate=audio.rate, format="flt", layout="mono")
    graph.link_nodes(source, graph.add(name, options or None), graph.add("abuffersink")).configure()
    graph.push(frame)
    graph.push(None)
    frames = []
    with suppress(EOFError):
        while isinstance(filtered := graph.pull(), av.AudioFrame):
            frames.append(filtered)
    return Audio(join(plane for (plane,) in resampled_blocks(frames, audio.rate)), audio.rate)
