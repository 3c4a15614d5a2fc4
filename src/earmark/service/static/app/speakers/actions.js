// Unlocking and deleting a speaker, from the list or from their own page.

import { countdown } from "../../durations.js";
import { call, speakerPath } from "../api.js";
import { confirmed } from "../confirm.js";
import { badge, isolated, paragraph } from "../markup.js";

export function lockBadge(lockedSeconds) {
  const shown = badge("reject");
  const onEnd = () => shown.classList.remove("reject");
  const during = (wait) => `Locked for ${wait}`;
  shown.append(countdown(lockedSeconds, { during, after: "The lock has ended", onEnd }));
  return shown;
}

/** The outcome is told in `notices`, and then `onDone` runs. */
export function unlock(name, notices, onDone) {
  return notices.attempt(async () => {
    const answer = await call("POST", `${speakerPath(name)}/unlock`);
    const [tone, title, words] = answer?.unlocked === false
      ? ["info", "There was no lock", " was not locked. Any failed tries are forgotten."]
      : ["accept", "Unlocked", " can try again."];
    notices.tell(tone, title, paragraph(isolated(name), words));
    onDone();
  });
}

/** As `unlock`, after asking. */
export async function erase(name, notices, onDone) {
  const agreed = await confirmed({
    title: ["Delete ", isolated(name), "?"],
    lines: [paragraph("The voiceprint is erased for good. The audit trail keeps the name.")],
    safe: "Keep",
    risky: "Delete for good",
  });
  if (!agreed) return;
  await notices.attempt(async () => {
    try {
      await call("DELETE", speakerPath(name));
      notices.tell("accept", "Deleted", paragraph("The voiceprint of ", isolated(name), " is erased."));
    } catch (error) {
      if (error.code !== "unknown_speaker") throw error;
      notices.tell("info", "Already deleted", paragraph("No voiceprint was held for ", isolated(name), " any more."));
    }
    notices.focus();
    onDone();
  });
}
