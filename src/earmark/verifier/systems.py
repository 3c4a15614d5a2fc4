"""Which system serves a voiceprint: its method, with the calibration that applies."""

import os
import threading
from contextlib import suppress

from earmark.errors import FormatError, MismatchError, ModelError
from earmark.presets import DEFAULT_METHOD, OFFLINE_METHOD, PRESETS, load_system
from earmark.store.records import Speaker
from earmark.store.systems import SavedSystems
from earmark.system import ANY_FAR, System
from earmark.verifier.settings import Choice


class Systems:
    """Loads each once, and again when the store's copy changes.

    A calibration that the caller brought comes first, then the store's, then the shipped one.
    """

    def __init__(self, saved: SavedSystems, choice: Choice) -> None:
        self._saved, self._choice = saved, choice
        self._loading = threading.RLock()
        self._chosen: System | None = None
        self._serving: dict[tuple[str, str], tuple[int | None, System]] = {}

    def for_new(self) -> System:
        chosen = self._load_chosen()
        return self._current(chosen.name, chosen.fingerprint)

    def for_speaker(self, speaker: Speaker) -> System:
        system = self._current(speaker.method, speaker.fingerprint)
        return _matching(system, speaker)

    def for_import(self, speaker: Speaker) -> System:
        """Whatever method was named, and whatever the rate."""
        saved = self._saved.get(speaker.fingerprint)
        return _matching(self._find(speaker.method, speaker.fingerprint, saved), speaker)

    def check_saved(self, fingerprint: str, saved: bytes) -> None:
        """Refuse a saved system from outside that cannot be loaded, or is not what it claims."""
        system = self._find("", fingerprint, saved)
        if system.fingerprint != fingerprint:
            raise FormatError(f"its system {system.name!r} needs other weights, or is damaged")

    def keep(self, system: System) -> None:
        """Save a system that is no preset, so that its voiceprints can be verified without it."""
        if self._choice.is_preset:
            return
        saved = self._saved.get(system.fingerprint)
        kept = saved and System.from_bytes(saved, method=system.method, far=ANY_FAR)
        if not kept or (system.calibration and not kept.calibration):
            self._saved.put(system.fingerprint, system.to_bytes())

    def _load_chosen(self) -> System:
        with self._loading:
            self._chosen = self._chosen or self._choice.load()
            return self._chosen

    def _current(self, method: str, fingerprint: str) -> System:
        key, serial = (method, fingerprint), self._saved.serial(fingerprint)
        if (serving := self._serving.get(key)) and serving[0] == serial:
            return serving[1]  # without the lock, which a slow download of another may hold
        with self._loading:
            if key not in self._serving or self._serving[key][0] != serial:
                system = self._assemble(method, fingerprint)
                if system.fingerprint != fingerprint:
                    return system
                self._serving[key] = serial, system.at(self._choice.far)
            return self._serving[key][1]

    def _assemble(self, method: str, fingerprint: str) -> System:
        saved = self._saved.get(fingerprint)
        chosen = self._load_chosen() if self._choice.method else self._chosen
        if chosen is None or (chosen.fingerprint != fingerprint and not self._choice.method):
            return self._find(method, fingerprint, saved)
        brought = chosen.calibration is not None and not self._choice.is_preset
        if saved is None or brought or chosen.fingerprint != fingerprint:
            return chosen
        return _recalibrated(chosen, saved)

    def _find(self, method: str, fingerprint: str, saved: bytes | None) -> System:
        """The model file may be meant for new speakers, and not for this voiceprint's method."""
        file = os.fspath(self._choice.model_file) if self._choice.model_file else None
        if file and method != DEFAULT_METHOD:
            # The built-in weights are the likelier, and the quicker to try.
            first, file = (None, file) if method == OFFLINE_METHOD else (file, None)
            with suppress(ModelError, MismatchError):
                system = _load(method, fingerprint, saved, first)
                if system.fingerprint == fingerprint:
                    return system
        return _load(method, fingerprint, saved, file)


def _load(method: str, fingerprint: str, saved: bytes | None, file: str | None) -> System:
    if saved is not None:
        system = System.from_bytes(saved, model_file=file, far=ANY_FAR)
        if system.calibration or method not in PRESETS:
            return system
        # Somebody's uncalibrated description of a preset must not hide the shipped calibration.
        preset = load_system(method, model_file=file, far=ANY_FAR)
        return preset if preset.fingerprint == fingerprint else system
    if method not in PRESETS:
        raise MismatchError(
            f"the store does not hold the system {method} ({fingerprint}): name it with --method"
        )
    return load_system(method, model_file=file, far=ANY_FAR)


def _recalibrated(system: System, saved: bytes) -> System:
    installed = System.from_bytes(saved, method=system.method, far=ANY_FAR)
    return installed if installed.calibration else system


def _matching(system: System, speaker: Speaker) -> System:
    if system.fingerprint != speaker.fingerprint:
        raise MismatchError(
            f"{speaker.name!r} was enrolled with {speaker.method} ({speaker.fingerprint}), not "
            f"{system.name} ({system.fingerprint}): use that method and model, "
            "or enrol afresh with --replace"
        )
    return system
