"""Small networks in each layout that models come in, and their features from other libraries."""

import kaldi_native_fbank as kaldi
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from scipy.signal import ShortTimeFFT, get_window, lfilter

DIMS = 24
THREE_D_SPEAKER = {
    "framework": "3d-speaker",
    "sample_rate": 16000,
    "normalize_samples": 1,
    "feature_normalize_type": "global-mean",
}
WESPEAKER = {"framework": "wespeaker", "sample_rate": 16000, "normalize_samples": 0}
NEMO = {
    "framework": "nemo",
    "sample_rate": 16000,
    "feature_normalize_type": "per_feature",
    "window_size_ms": 25,
    "window_stride_ms": 10,
    "window_type": "hann",
    "feat_dim": 80,
}


def weights(width):
    return np.random.default_rng(0).normal(size=(width, DIMS)).astype(np.float32)


def expected_embedding(rows):
    """What each of the networks makes of (frames, width), at unit length."""
    total = (rows @ weights(rows.shape[1])).clip(0).sum(axis=0)
    return total / np.linalg.norm(total)


def save_network(path, shape, labels=None, *, width=80, lengths=False):
    """`shape` is the input's. A network with `lengths` hears only so many frames, and gives
    logits before its embedding, as NeMo's do. A waveform is cut into rows of `width` samples."""
    node, constants = helper.make_node, {"weights": weights(width), "zero": [0], "one": [1]}
    inputs = [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)]
    if "samples" in shape or len(shape) == 2:
        constants["rows_shape"] = [1, -1, width]
        nodes = [node("Reshape", ["x", "rows_shape"], ["rows"])]
    else:
        nodes = [
            node("Transpose", ["x"], ["rows"], perm=[0, 2, 1] if shape[1] == width else [0, 1, 2])
        ]
    outputs = ["embedding"]
    if lengths:
        inputs.append(helper.make_tensor_value_info("length", TensorProto.INT64, ["batch"]))
        nodes.append(node("Slice", ["rows", "zero", "length", "one"], ["heard"]))
        outputs.insert(0, "mixed")
    nodes += [
        node("MatMul", [nodes[-1].output[0], "weights"], ["mixed"]),
        node("Relu", ["mixed"], ["active"]),
        node("ReduceMean", ["active"], ["embedding"], axes=[1], keepdims=0),
    ]
    graph = helper.make_graph(
        nodes,
        "small",
        inputs,
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    helper.set_model_props(model, {name: str(value) for name, value in (labels or {}).items()})
    onnx.save(model, path)
    return path


def kaldi_features(audio, *, bins=80, window="povey", scale=1):
    options = kaldi.FbankOptions()
    options.frame_opts.dither, options.frame_opts.window_type = 0, window
    options.frame_opts.samp_freq, options.mel_opts.num_bins = audio.rate, bins
    stream = kaldi.OnlineFbank(options)
    stream.accept_waveform(audio.rate, (audio.samples * scale).tolist())
    stream.input_finished()
    features = np.array([stream.get_frame(at) for at in range(stream.num_frames_ready)])
    return features - features.mean(axis=0)


def nemo_features(audio, *, bins=80, frame_ms=25):
    """By SciPy's centred transform, and kaldi-native-fbank's form of librosa's filters."""
    framing, mel = kaldi.FrameExtractionOptions(), kaldi.MelBanksOptions()
    mel.num_bins, mel.low_freq, mel.is_librosa = bins, 0, True
    filters = kaldi.MelBanks(mel, framing).get_matrix()
    transform = ShortTimeFFT(get_window("hann", 16 * frame_ms, fftbins=False), 160, 1, mfft=512)
    emphasised = lfilter([1, -0.97], 1, audio.samples)
    logs = np.log(
        filters @ transform.spectrogram(emphasised, p0=0, p1=len(emphasised) // 160) + 2**-24
    ).T
    return (logs - logs.mean(axis=0)) / (logs.std(axis=0, ddof=1) + 1e-5)
