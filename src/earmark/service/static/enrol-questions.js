// What the operator is asked before an enrolment overwrites a voiceprint or skips a check.

import { findSpeaker } from "./api.js";
import { confirmed } from "./confirm.js";
import { element } from "./dom.js";
import { isolated, paragraph, seconds, terms } from "./page.js";

const caption = (text) => paragraph(element("strong", {}, text));

/** What a replacement would erase: a speaker, null for nothing, or undefined if nobody can tell. */
export const atStake = (name) => findSpeaker(name).catch(() => undefined);

export function confirmReplacing(name, old, wanted) {
  const lost = old
    ? [caption(`The old voiceprint (${seconds(old.speech_seconds)}) is erased with`), ...terms(old)]
    : [paragraph("The name could not be looked up. Any voiceprint, consent note and expiry that it has are erased.")];
  return confirmed({
    title: ["Replace the voiceprint of ", isolated(name), "?"],
    lines: [...lost, caption("The new voiceprint gets"), ...terms(wanted)],
    safe: "Keep",
    risky: "Replace for good",
  });
}

export function confirmVouching(name) {
  return confirmed({
    title: ["Vouch that this is ", isolated(name), "?"],
    lines: [
      paragraph("The voices are not compared, so whoever spoke may be accepted under this name from now on."),
      paragraph("The audit trail records that your key vouched."),
    ],
    safe: "Cancel",
    risky: "Vouch and enrol",
  });
}

export function vouchingOffer(name, onclick) {
  return [
    paragraph("The speech for ", isolated(name), " does not all sound like one person, so nothing was changed."),
    paragraph(
      "Try another recording. Vouch for this one only if you have checked who is speaking by other means. ",
      "That is recorded in the audit trail.",
    ),
    element("button", { onclick }, "Vouch for the speaker…"),
  ];
}
