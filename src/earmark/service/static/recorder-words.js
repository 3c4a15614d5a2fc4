// What the recorder tells the speaker.

const ENDS = {
  accept: "Your voice was recognised.",
  reject: "Your voice was not recognised.",
  enrolled: "Your voice is enrolled.",
  refused: "Your voice could not be enrolled.",
};
// The service's own details for these are written for developers.
const FAULTS = {
  locked: "There were too many failed attempts.",
  bad_audio: "The recording could not be read. Try again, or use another browser.",
};

export const NOTHING_YET = "Nothing has been heard yet. Speak up, or check that the microphone is on.";

/** What to do next in an attempt that is still open. */
export function nextStep({ reason, advice, digits }) {
  if (reason === "keep_speaking") return digits ? "Thank you. Now say these new digits." : "Keep speaking.";
  const isUnsaid = digits && reason !== "wrong_digits"; // whose advice tells of new digits itself
  return [advice, isUnsaid && "The digits are new."].filter(Boolean).join(" ");
}

export const ending = ({ verdict, advice }) =>
  [ENDS[verdict], verdict === "refused" && advice].filter(Boolean).join(" ");

export function failure({ code, message, waitSeconds }) {
  const cause = FAULTS[code] ?? message;
  return waitSeconds ? `${cause.replace(/\.?$/, ".")} Try again in ${waitSeconds} s.` : cause;
}
