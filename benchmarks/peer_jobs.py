"""What the peers do in the comparison. It runs in their environment, and prints seconds."""

import os
import statistics
import sys
import time

os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def _sherpa(model, threads):
    import sherpa_onnx

    config = sherpa_onnx.SpeakerEmbeddingExtractorConfig(model=model, num_threads=int(threads))
    extractor = sherpa_onnx.SpeakerEmbeddingExtractor(config)

    def embed(samples, rate):
        stream = extractor.create_stream()
        stream.accept_waveform(rate, samples)
        stream.input_finished()
        return extractor.compute(stream)

    return embed


def _resemblyzer():
    import torch
    from resemblyzer import VoiceEncoder, preprocess_wav

    torch.set_num_threads(1)
    encoder = VoiceEncoder("cpu", verbose=False)
    return lambda path: encoder.embed_utterance(preprocess_wav(path))


def _seconds(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def sherpa_files(model, *paths):
    import soundfile

    embed = _sherpa(model, 1)
    return sum(_seconds(embed, *soundfile.read(path, dtype="float32")) for path in paths)


def sherpa_warm(model, threads, path):
    import soundfile

    embed, audio = _sherpa(model, threads), soundfile.read(path, dtype="float32")
    return statistics.median(_seconds(embed, *audio) for _ in range(15))


def resemblyzer_files(*paths):
    embed = _resemblyzer()
    embed(paths[0])
    return sum(_seconds(embed, path) for path in paths)


def resemblyzer_verify(path):
    """A script that embeds one probe. Reading a stored reference would only add to it."""
    return _seconds(_resemblyzer(), path)


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*sys.argv[2:]))
