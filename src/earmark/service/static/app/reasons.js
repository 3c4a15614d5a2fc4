// The service's verdicts and reasons, for an operator.

export const VERDICTS = { accept: "Accepted", retry: "Asked to retry", reject: "Rejected" };

const REASONS = {
  match: "The voice matched",
  mismatch: "Another voice",
  inconclusive: "Too close to call",
  uncalibrated_band: "A kind of line that the method cannot judge",
  no_speech: "No speech",
  too_short: "Too little speech",
  clipped: "Distorted",
  too_noisy: "Too noisy",
  too_distant: "Too far from the microphone",
  muffled: "Muffled",
  whispered: "Whispered",
  several_voices: "Several voices",
  nobody: "No enrolled voice matched",
  ambiguous: "Several enrolled voices matched",
  keep_speaking: "More speech was needed",
  repeated: "A recording was repeated",
  expired: "The time ran out",
  voiceprint_changed: "The voiceprint changed meanwhile",
  name_taken: "The name was taken",
  enrolled: "Enough speech was heard",
  wrong_digits: "Wrong digits",
  different_speakers: "The voices differed",
  unknown_speaker: "The name is not enrolled",
  not_accepted: "The voice did not pass",
  locked: "The name was locked",
  trusted: "Vouched for, without comparing voices",
};

/** A word that is not known here is shown as it came. */
export const reasonText = (reason) => (Object.hasOwn(REASONS, reason) ? REASONS[reason] : reason);
