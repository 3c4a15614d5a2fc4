"""From speech to sides. No gate applies here: a side fails only where there is nothing to use."""

from collections.abc import Sequence
from dataclasses import replace

from earmark.decision.gates import require_speech
from earmark.decision.side import Side
from earmark.errors import UsageError
from earmark.methods import Method
from earmark.methods.encoding import Encoding, encoded
from earmark.speech import Speech, narrowed, pooled
from earmark.speech.pieces import Piece


class SideMaker:
    """Makes a method's sides for one task, and never works on the same speech twice."""

    def __init__(self, method: Method) -> None:
        self.method = method
        self._probes: dict[Speech, Side] = {}
        self._references: dict[tuple[Speech, ...], Side] = {}
        self._encodings: dict[Speech, Encoding] = {}
        self._calls: dict[Speech, Speech] = {}

    def probe(self, speech: Speech, *, telephone: bool = False) -> Side:
        """With `telephone`, a wideband side gets its telephone side too."""
        if speech not in self._probes:
            require_speech(speech)
            encoding = self._encodings.get(speech)
            template = encoding.whole if encoding else self.method.probe(speech.audio)
            self._probes[speech] = Side(template, speech.quality)
        if telephone and not speech.quality.narrow:
            return replace(self._probes[speech], telephone=self.probe(self.as_call(speech)))
        return self._probes[speech]

    def piece(self, piece: Speech | Piece) -> Side:
        if isinstance(piece, Speech):
            return self.probe(piece)
        return Side(self.encoding(piece.speech).part(piece.samples), piece.quality)

    def encoding(self, speech: Speech) -> Encoding:
        """Made only where parts are wanted, since it is larger than the audio."""
        if speech not in self._encodings:
            self._encodings[speech] = encoded(self.method, speech.audio)
        return self._encodings[speech]

    def probe_for(self, reference: Side, speech: Speech) -> Side:
        """A probe in the form that suits this reference."""
        if reference.uncanonical and speech.uncanonical:
            return self.probe(replace(speech, audio=speech.uncanonical))
        return self.probe(speech, telephone=reference.quality.narrow)

    def reference(self, speeches: Sequence[Speech], *, telephone: bool = False) -> Side:
        if not speeches:
            raise UsageError("a reference needs at least one recording")
        if (key := tuple(speeches)) not in self._references:
            self._references[key] = self._new_reference(speeches)
        side = self._references[key]
        if telephone and not side.quality.narrow:
            return replace(
                side, telephone=self.reference([self.as_call(each) for each in speeches])
            )
        return side

    def _new_reference(self, speeches: Sequence[Speech]) -> Side:
        if self.method.symmetric:
            return merged(self.method, [self.probe(speech) for speech in speeches])
        for speech in speeches:
            require_speech(speech)
        template = self.method.reference([speech.audio for speech in speeches])
        return Side(template, pooled([speech.quality for speech in speeches]))

    def as_call(self, speech: Speech) -> Speech:
        if speech not in self._calls:
            self._calls[speech] = speech if speech.quality.narrow else narrowed(speech)
        return self._calls[speech]


def merged(method: Method, references: Sequence[Side]) -> Side:
    """One reference from several, without their telephone sides."""
    if len(references) == 1:
        return Side(references[0].template, references[0].quality)
    template = method.merge([side.template for side in references])
    return Side(template, pooled([side.quality for side in references]))
