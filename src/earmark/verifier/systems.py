"""Which system serves a voiceprint: its method, with the calibration that applies."""

import threading

from earmark.errors import FormatError, MismatchError
from earmark.presets import PRESETS, stored_preset, with_current_calibration
from earmark.presets.saved import packed_system, unpacked_system
from earmark.store.records import Speaker
from earmark.store.systems import SavedSystems
from earmark.system import System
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
        return _matching(self._current(speaker.method, speaker.fingerprint), speaker)

    def for_import(self, speaker: Speaker) -> System:
        """Whatever method was named, and whatever the rate."""
        return _matching(self._from_store(speaker.method, speaker.fingerprint), speaker)

    def check_saved(self, fingerprint: str, saved: bytes) -> None:
        """Refuse a saved system from outside that cannot be loaded, or is not what it claims."""
        system = self._unpacked(fingerprint, saved)
        if system.fingerprint != fingerprint:
            raise FormatError(f"its system {system.name!r} is damaged")

    def keep(self, system: System) -> None:
        """Save a system that is no preset, so that its voiceprints can be verified without it."""
        if self._choice.is_preset:
            return
        saved = self._saved.get(system.fingerprint)
        kept = saved and unpacked_system(saved, method=system.method)
        if not kept or (system.calibration and not kept.calibration):
            self._saved.put(system.fingerprint, packed_system(system))

    def _load_chosen(self) -> System:
        with self._loading:
            self._chosen = self._chosen or self._choice.open()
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
        chosen = self._load_chosen() if self._choice.method else self._chosen
        if chosen is None or (chosen.fingerprint != fingerprint and not self._choice.method):
            return self._from_store(method, fingerprint)
        brought = chosen.calibration is not None and not self._choice.is_preset
        if brought or chosen.fingerprint != fingerprint:
            return chosen
        saved = self._saved.get(fingerprint)
        installed = saved and unpacked_system(saved, method=chosen.method)
        return (
            with_current_calibration(installed) if installed and installed.calibration else chosen
        )

    def _from_store(self, method: str, fingerprint: str) -> System:
        if (saved := self._saved.get(fingerprint)) is not None:
            return with_current_calibration(self._unpacked(fingerprint, saved))
        if method not in PRESETS:
            raise MismatchError(
                f"the store lacks the system {method} ({fingerprint}): name it with --method"
            )
        return stored_preset(method, fingerprint, self._choice.model_file)

    def _unpacked(self, fingerprint: str, saved: bytes) -> System:
        """With the caller's own method where that is the one, since a function is never saved."""
        given = self._choice.method
        if isinstance(given, System) and given.fingerprint == fingerprint:
            return unpacked_system(saved, method=given.method)
        return unpacked_system(saved, model_file=self._choice.model_file)


def _matching(system: System, speaker: Speaker) -> System:
    if system.fingerprint != speaker.fingerprint:
        raise MismatchError(
            f"{speaker.name!r} was enrolled with {speaker.method} ({speaker.fingerprint}), not "
            f"{system.name} ({system.fingerprint}): use that method and model, "
            "or enrol afresh with --replace"
        )
    return system
