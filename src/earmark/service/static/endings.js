// When a recording ends by itself. Each rule takes what the microphone has heard, in seconds.

export const IDEAL_ENROLMENT_SECONDS = 20;

/** Level alone cannot count digits, so this outlasts a pause of 3 s and the gaps around it. */
const afterDigits = ({ elapsed, speech, pause }) => elapsed > 25 || (speech > 1 && pause > 4.5);

export const afterSpeech = ({ elapsed, speech, pause }) =>
  elapsed > 18 || (speech > 2 && pause > 2);

const afterPassage = (missing) => ({ elapsed, speech, pause }) =>
  elapsed > 60 || (speech > 2 && pause > (speech > missing ? 1 : 3));

/** The rule for an attempt's next recording. */
export function endingOf({ purpose, digits, speech_seconds }) {
  if (digits) return afterDigits;
  return purpose === "enroll" ? afterPassage(IDEAL_ENROLMENT_SECONDS - speech_seconds) : afterSpeech;
}
