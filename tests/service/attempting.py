"""What an application, and whoever holds its token, do."""

import numpy as np

from earmark import examples, load_audio


class Opened:
    def __init__(self, client, name="ana", **options):
        response = client.post(f"/v1/speakers/{name}/attempts", params=options)
        assert response.status_code == 200, response.text
        self.client, self.fields = client, response.json()
        self.path, self.token = f"/v1/attempts/{self.fields['id']}", self.fields["token"]
        self.headers = {"Authorization": f"Bearer {self.token}"}

    def post(self, audio, client=None, **options):
        path = f"{self.path}/audio"
        return (client or self.client).post(
            path, content=audio, headers=self.headers, params=options
        )

    def say(self, audio, **options):
        return self.post(audio, **options).json()

    def finish(self):
        return self.client.post(f"{self.path}/finish", headers=self.headers).json()

    def result(self, client=None):
        return (client or self.client).get(self.path).json()


def pcm(voice, start_s=0, end_s=60):
    """As `pcm:16000`, from all that the voice says outside its enrolment."""
    samples = np.concatenate([load_audio(clip).samples for clip in examples.probes(voice)])
    return (
        (samples[round(16_000 * start_s) : round(16_000 * end_s)] * 32767).astype("<i2").tobytes()
    )
