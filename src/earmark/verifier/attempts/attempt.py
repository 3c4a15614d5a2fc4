"""An attempt in the library: its state is in memory, beside its stream."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from earmark.audio import RATE, Audio, Source, describe, load_audio
from earmark.decision.verdict import Decision
from earmark.speech.listener import Heard, Listener
from earmark.store.audit import LIBRARY
from earmark.verifier.attempts.hearing import Hearing
from earmark.verifier.attempts.state import AttemptState
from earmark.verifier.results import Enrolment


class Attempt:
    """One claim, from `Verifier.attempt`. It ends in `accept` or `reject`.

    Use it from one thread at a time, in a `with` block, whose end lets go of the audio.

    Examples:
        >>> with voices.attempt("john") as attempt:
        ...     for recording in (examples.SILENCE, examples.probes("john")[0]):
        ...         print(attempt.hear(recording).verdict)
        retry
        accept
    """

    def __init__(self, hearing: Hearing, state: AttemptState, max_seconds: float) -> None:
        self._hearing, self._state, self._max_seconds = hearing, state, max_seconds
        self._listener = Listener(answers=state.prompted)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener = Listener()  # which lets go of the audio

    @property
    def digits(self) -> str | None:
        """What to say next, if it is prompted and open. Each answer brings new ones."""
        return self._state.digits

    @property
    def voice_changed(self) -> bool:
        """With `watch`: whether another voice has taken over since the accept."""
        return self._state.voice_changed

    def hear(self, sound: Source, *, channel: int | None = None) -> Decision:
        """Listen to more speech. After the end, it changes no verdict.

        Args:
            sound: An `Audio` continues a stream. A path, bytes or a file is a whole recording.
            channel: The speaker's channel in a recording. For a stream, give it to `Audio`.

        Returns:
            The verdict so far, which is `retry` while the attempt is open.

        Raises:
            AudioError: The recording cannot be read. The attempt stays open.

        Examples:
            >>> print(voices.attempt("john").hear(earmark.Audio([0.0] * 160, 8000)).reason)
            keep_speaking
        """
        if isinstance(sound, Audio):
            return self._weigh(self._listener.pieces(sound))
        audio = load_audio(sound, channel=channel, max_seconds=self._max_seconds)
        self.flush()
        return self._weigh(map(self._listener.recording, [audio], [describe(sound)]))

    def flush(self) -> Decision:
        """Judge the stream's unfinished piece now, as at the end of an answer.

        Returns:
            The verdict so far.

        Examples:
            >>> print(voices.attempt("john").flush().verdict)
            retry
        """
        return self._weigh(self._listener.pieces(Audio([], RATE), flush=True))

    def finish(self) -> Decision:
        """End the attempt with what it has heard.

        Returns:
            The last verdict: `accept` or `reject`.

        Examples:
            >>> print(voices.attempt("john").finish().verdict)
            reject
        """
        self.flush()
        self._state = replace(self._hearing.finish(self._state), watch=False)
        return self._state.decision

    def learn(self) -> Enrolment:
        """Add the finished attempt's speech as a trusted take, once another factor vouches for it.

        Returns:
            What was added.

        Raises:
            NotLearnableError: It is unfinished, too old or learnt already; it heard no speech,
                wrong digits or a second voice; or the voiceprint was replaced or deleted.

        Examples:
            >>> with voices.attempt("john") as attempt:
            ...     _ = attempt.hear(examples.probes("john")[0]), attempt.finish()
            ...     attempt.learn().name
            'john'
        """
        made = self._hearing.learning.learn(self._state, LIBRARY)
        self._state = replace(self._state, is_learnt=True)
        return made

    def _weigh(self, pieces: Iterator[Heard]) -> Decision:
        while self._state.is_listening and (piece := next(pieces, None)):
            self._state = self._hearing.hear(self._state, piece)
            if self._state.is_watching:
                self._listener.watch()
        return self._state.decision
