"""The library's front door."""

from earmark import prompts
from earmark.audio import MAX_SECONDS, Audio, Source, describe, load_audio
from earmark.decision.verdict import Decision
from earmark.errors import UsageError
from earmark.files import FilePath
from earmark.speech import Speech, find_speech
from earmark.store import Store
from earmark.store.names import canonical_name
from earmark.store.prompts import Prompt
from earmark.store.records import StoredVoiceprint
from earmark.system import System
from earmark.turns import Progress, Timeline
from earmark.verifier.attempts import Attempt, Hearing
from earmark.verifier.concealment import concealed
from earmark.verifier.gallery import Gallery
from earmark.verifier.results import Identification
from earmark.verifier.roster import Roster
from earmark.verifier.settings import Choice, encryption_key, store_location
from earmark.verifier.verification import Verification

MAX_TOP = 1000


class Verifier(Roster):
    """Enrols, verifies and identifies the speakers of one store.

    Make one and share it between threads, since it keeps its models loaded. Make it after forking,
    not before. Any number of processes may open the same store.

    A recording is a path, bytes, a binary file or an `Audio`. A `channel` counts from 1, and by
    default is the one that holds the speech. Any method may raise `StoreError`; one that takes a
    recording, `AudioError`; and one that needs a model, `ModelError`.

    Args:
        store: An SQLite file or a `postgresql://` URL. By default `EARMARK_STORE`, or else
            `voices.db` in your data folder.
        method: A `System`, or what `load_system` takes. By default `EARMARK_METHOD`, or else each
            voiceprint's own, and for a new one the default of `load_system`.
        model_file: A local ONNX file for that method. By default `EARMARK_MODEL_FILE`.
        far: The share of impostors' attempts that may be accepted. By default a `System`'s own,
            or else `EARMARK_FAR`, or else 0.001.
        key: The passphrase that encrypts the voiceprints. By default `EARMARK_KEY`.
        max_seconds: The longest recording that is read.
        create: Whether to make the store if it is absent.

    Raises:
        StoreError: The store cannot be opened, is newer than this Earmark, or has another key.
        UsageError: The rate is not between 0 and 1.

    Examples:
        >>> with earmark.Verifier("new.db", method="builtin") as empty:
        ...     empty.speakers()
        []
    """

    def __init__(
        self,
        store: FilePath | None = None,
        *,
        method: FilePath | System | None = None,
        model_file: FilePath | None = None,
        far: float | None = None,
        key: str | None = None,
        max_seconds: float = MAX_SECONDS,
        create: bool = True,
    ) -> None:
        choice = Choice.of(method, model_file, far)
        opened = Store(store_location(store), key=encryption_key(key), create=create)
        super().__init__(opened, choice, max_seconds)
        self.far = choice.far
        self.hearing = Hearing(opened, self._systems, self._populations)
        self._verification = Verification(opened, self._systems, self._populations)
        self._gallery = Gallery(opened, self._systems, self._indexes, self._populations)
        opened.attempts.erase_old()

    def verify(
        self,
        name: str,
        recording: Source,
        *,
        prompt: str | Prompt | None = None,
        channel: int | None = None,
        any_voice: bool = False,
        far: float | None = None,
        conceal: bool = False,
    ) -> Decision:
        """Decide whether this is the named person. Poor speech is a `retry`, and not an error.

        Args:
            name: Who they claim to be.
            recording: Their speech.
            prompt: A prompt for that name, or its id. They must then say its digits.
            channel: The speaker's channel.
            any_voice: It is enough that they are one of the voices. The result then has `turns`.
            far: A false-accept rate for this call alone.
            conceal: Give an unknown name, a mismatch and an inconclusive score one answer:
                `reject`, as `not_accepted`. Pass on only its verdict, reason and advice.

        Returns:
            The decision, which is true for `accept` alone.

        Raises:
            UnknownSpeakerError: The name is not enrolled, unless `conceal`.
            PromptError: The prompt is unknown, used, expired or another name's.
            MismatchError: The voiceprint is of another method than the one named.
            CalibrationError: Neither a calibration nor the store supports the Verifier's rate.
            UsageError: `far` is out of range, or a prompt comes with `any_voice`.

        Examples:
            >>> print(voices.verify("john", examples.probes("john")[0]).verdict)
            accept
        """
        if conceal:
            return concealed(
                self.verify_any_name(
                    name, recording, prompt=prompt, channel=channel, any_voice=any_voice, far=far
                )
            )
        name = canonical_name(name)
        return self._verify(name, self._require(name), recording, prompt, channel, any_voice, far)

    def verify_any_name(
        self,
        name: str,
        recording: Source,
        *,
        prompt: str | Prompt | None = None,
        channel: int | None = None,
        any_voice: bool = False,
        far: float | None = None,
    ) -> Decision:
        """As `verify`, but an unknown name takes as long, and gets a `reject` that says so.

        It suits a server that records the true reason, and conceals it from its own caller.

        Args:
            name: Who they claim to be, enrolled or not. The other arguments, the result and the
                other errors are those of `verify`.

        Examples:
            >>> print(voices.verify_any_name("ana", examples.probes("john")[0]).reason)
            unknown_speaker
        """
        name = canonical_name(name)
        return self._verify(name, self._find(name), recording, prompt, channel, any_voice, far)

    def attempt(
        self, name: str, *, prompt: bool = False, far: float | None = None, watch: bool = False
    ) -> Attempt:
        """Open one claim that may hear several recordings or a stream, at one false-accept rate.

        Args:
            name: Who they claim to be.
            prompt: Each answer must say the attempt's `digits`.
            far: A false-accept rate for this attempt alone.
            watch: Listen on after an accept, for a change of voice.

        Returns:
            The open attempt.

        Raises:
            UnknownSpeakerError: The name is not enrolled.
            PromptLimitError: With `prompt`, the name has had too many.
            UsageError: `far` is out of range.

        Examples:
            >>> with voices.attempt("john") as attempt:
            ...     print(attempt.hear(examples.probes("john")[0]).verdict)
            accept
        """
        state = self.hearing.open(canonical_name(name), prompted=prompt, far=far, watch=watch)
        return Attempt(self.hearing, state, self.max_seconds)

    def prompt(self, name: str, *, conceal: bool = False) -> Prompt:
        """Give random digits for a person to say. They are valid once, and for a minute.

        Args:
            name: Who is to say them.
            conceal: Give an unknown name a prompt too.

        Returns:
            The prompt, to pass to `verify` with the answer.

        Raises:
            UnknownSpeakerError: The name is not enrolled, unless `conceal`.
            PromptLimitError: The name has had too many without an accepted answer.
            MissingExtraError: The recogniser of digits is not installed.

        Examples:
            >>> len(voices.prompt("john").digits)
            8
        """
        prompts.require_recogniser()
        name = canonical_name(name)
        if not conceal:
            self._require(name)
        return self.store.prompts.add(name, prompts.new_digits())

    def identify(
        self,
        recording: Source,
        *,
        top: int = 5,
        group: str | None = None,
        channel: int | None = None,
        any_voice: bool = False,
        far: float | None = None,
    ) -> Identification:
        """Find who this is among the enrolled. The false-accept rate is for the whole search.

        Args:
            recording: Their speech.
            top: How many candidates to give, up to 1,000.
            group: Search only its members.
            channel: The speaker's channel.
            any_voice: Identify each of the recording's voices, and give the surest.
            far: A false-accept rate for this call alone.

        Returns:
            The result, which has a `name` only for `accept`.

        Raises:
            UnknownGroupError: The group has no members.
            UsageError: `top` or `far` is out of range.

        Examples:
            >>> voices.identify(examples.probes("john")[0], group="home").name
            'john'
        """
        if not 1 <= top <= MAX_TOP:
            raise UsageError(f"top must be 1 to {MAX_TOP}, not {top}")
        group = self._scope(group)
        audio, speech = self._listen(recording, channel)
        if any_voice:
            return self._gallery.identify_any(audio, speech, top, group, far)
        return self._gallery.identify(speech, top, group, far)

    def timeline(
        self,
        recording: Source,
        *,
        group: str | None = None,
        channel: int | None = None,
        progress: Progress | None = None,
    ) -> Timeline:
        """Find who speaks when. The false-accept rate is for the whole recording.

        Args:
            recording: Speech of any number of people.
            group: Name only its members.
            channel: The channel to listen to.
            progress: A function that is called with the steps done and their total.

        Returns:
            The turns. One has a name where its voice is accepted, as by `identify`.

        Raises:
            UnknownGroupError: The group has no members.

        Examples:
            >>> voices.timeline(examples.probes("john")[0]).turns[0].name
            'john'
        """
        group = self._scope(group)
        return self._gallery.timeline(*self._listen(recording, channel), group, progress)

    def _verify(
        self,
        name: str,
        voiceprint: StoredVoiceprint | None,
        recording: Source,
        prompt: str | Prompt | None,
        channel: int | None,
        any_voice: bool,
        far: float | None,
    ) -> Decision:
        if any_voice and prompt is not None:
            raise UsageError("a prompt cannot go with any voice: another could say the digits")
        audio, speech = self._listen(recording, channel)
        asked = None
        if prompt is not None:
            prompts.require_recogniser()
            asked = self.store.prompts.take(
                prompt.id if isinstance(prompt, Prompt) else prompt, name
            )
        if voiceprint:
            decision = self._verification.decide(voiceprint, audio, speech, any_voice, far)
        else:
            decision = self._verification.refuse(name, audio, speech, any_voice, far)
        return self._verification.with_digits(decision, audio, asked) if asked else decision

    def _listen(self, recording: Source, channel: int | None) -> tuple[Audio, Speech]:
        audio = load_audio(recording, channel=channel, max_seconds=self.max_seconds)
        return audio, find_speech(audio, describe(recording))
