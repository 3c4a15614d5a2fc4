import numpy as np
import pytest

from earmark.audio import RATE, Audio, load_audio
from earmark.errors import AudioError


@pytest.mark.parametrize(
    "gains", [(1, 1), (1, 0), (0, 1), (1, -1), (0.01, 1), (0, 0, 1, 0, 0, 0), (0,) * 7 + (1,)]
)
@pytest.mark.parametrize(
    "form", [("wav", "pcm_s16le"), ("wv", "wavpack")], ids=["packed", "planar"]
)
def test_one_voice_on_any_channel_equals_mono(encode, speech, gains, form):
    mono = load_audio(encode(speech[0], *form)).samples
    planes = np.outer(gains, speech[0])
    np.testing.assert_allclose(load_audio(encode(planes, *form)).samples, mono, atol=1e-4)
    for samples in (planes, planes.T):
        np.testing.assert_array_equal(Audio(samples, RATE).samples, speech[0])


def test_a_channel_of_loud_hum_is_passed_over(speech):
    hum = 0.5 * np.sin(2 * np.pi * 100 * np.arange(3 * RATE) / RATE)
    np.testing.assert_array_equal(Audio([hum, speech[0]], RATE).samples, speech[0])


def test_two_people_need_a_choice(encode, speech):
    call = encode(speech, codec="pcm_f32le")
    with pytest.raises(AudioError, match=r"two people.*--channel"):
        load_audio(call)
    for channel in (1, 2):
        np.testing.assert_array_equal(
            load_audio(call, channel=channel).samples, speech[channel - 1]
        )
    for channel in (0, 3):
        with pytest.raises(AudioError, match=f"no channel {channel}: it has 2"):
            load_audio(call, channel=channel)


def test_an_array_of_two_people_takes_the_choice_that_its_error_advises(speech):
    for samples in (np.array(speech), np.array(speech).T):
        with pytest.raises(AudioError, match="channel="):
            Audio(samples, RATE)
        for channel in (1, 2):
            chosen = Audio(samples, RATE, channel=channel)
            np.testing.assert_array_equal(chosen.samples, speech[channel - 1])
        for channel in (0, 3):
            with pytest.raises(AudioError, match=f"no channel {channel}: it has 2"):
                Audio(samples, RATE, channel=channel)


def test_a_mono_array_has_only_a_first_channel(speech):
    np.testing.assert_array_equal(Audio(speech[0], RATE, channel=1).samples, speech[0])
    with pytest.raises(AudioError, match="no channel 2: it has 1"):
        Audio(speech[0], RATE, channel=2)
    assert Audio(np.zeros((0, 2)), RATE, channel=2).seconds == 0
