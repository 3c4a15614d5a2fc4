// What the operator is asked before an enrolment overwrites a voiceprint, doubles a name or skips a check.

import { element } from "../../dom.js";
import { call, findSpeaker } from "../api.js";
import { confirmed } from "../confirm.js";
import { button, isolated, paragraph, strong } from "../markup.js";
import { seconds, terms } from "../wording.js";

const caption = (text) => paragraph(strong(text));

/** The enrolled names that a new one differs from only in case, accents or spacing. */
export async function lookAlikes(name, signal) {
  const { speakers } = await call("GET", "speakers", { options: { spelt_like: name }, signal });
  const names = speakers.map((speaker) => speaker.name);
  return names.includes(name) ? [] : names;
}

export function confirmNewName(name, others) {
  return confirmed({
    title: ["Enrol ", isolated(name), " as another person?"],
    lines: [
      ...others.map((other) => paragraph(strong(isolated(other)), " is enrolled already.")),
      paragraph("Case, accents and spacing count, so each spelling would have a voiceprint of its own."),
    ],
    safe: "Do not enrol",
    risky: "Enrol as another person",
  });
}

export function lookAlikeOffer(name, others, addTo) {
  const offers = others.map((other) => button(element("span", {}, "Add it to ", isolated(other)), () => addTo(other)));
  return [paragraph("The speech was not enrolled as ", isolated(name), "."), ...offers];
}

/** What a replacement would erase: a speaker, null for nothing, or undefined if nobody can tell. */
export const atStake = (name, signal) =>
  findSpeaker(name, signal).catch((error) => (signal.aborted ? Promise.reject(error) : undefined));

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
    button("Vouch for the speaker…", onclick),
  ];
}
