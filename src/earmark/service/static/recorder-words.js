// What the recorder tells the speaker.

import { tryAgainIn } from "./durations.js";

const ENDS = {
  accept: "Your voice was recognised.",
  reject: "Your voice was not recognised.",
  enrolled: "Your voice is enrolled.",
  refused: "Your voice could not be enrolled.",
};
// The service's own detail for this is written for developers.
const BAD_AUDIO = "The recording could not be read. Try again, or use another browser.";

export const NOTHING_YET = "Nothing has been heard yet. Speak up, or check that the microphone is on.";

/** What to do next in an attempt that is still open. */
export function nextStep({ reason, advice, digits }) {
  if (reason === "keep_speaking") return digits ? "Thank you. Now say these new digits." : "Keep speaking.";
  const isUnsaid = digits && reason !== "wrong_digits"; // whose advice tells of new digits itself
  return [advice, isUnsaid && "The digits are new."].filter(Boolean).join(" ");
}

/** How near a name is to its lock after a failure, as the parts of a sentence or two. */
export function triesLeft({ tries_left, locked_seconds }) {
  if (locked_seconds > 0) return ["No tries are left, so the name is locked. ", tryAgainIn(locked_seconds)];
  if (!tries_left) return [];
  return [`${tries_left === 1 ? "1 try is" : `${tries_left} tries are`} left before the name locks.`];
}

export function ending(progress) {
  const { verdict, advice } = progress;
  const more = { refused: advice ? [advice] : [], reject: triesLeft(progress) }[verdict] ?? [];
  return more.length ? [ENDS[verdict], " ", ...more] : [ENDS[verdict]];
}

export function failure({ code, message, waitSeconds }) {
  const cause = code === "bad_audio" ? BAD_AUDIO : message;
  return waitSeconds ? [cause, " ", tryAgainIn(waitSeconds)] : [cause];
}
