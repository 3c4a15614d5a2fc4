// Figures, times and terms in plain words.

import { element } from "../dom.js";
import { detail } from "./markup.js";

// No calibration has the trials to support longer odds.
const LONGEST_ODDS = 10_000;
const EVEN_ODDS = 1.5;

const DAY = { year: "numeric", month: "short", day: "numeric" };
const MOMENT = { ...DAY, hour: "numeric", minute: "2-digit" };

export const timeText = (time, parts) => new Date(time).toLocaleString(undefined, parts);
export const day = (time) => timeText(time, DAY);
export const moment = (time) => timeText(time, MOMENT);
export const zonedMoment = (time) => timeText(time, { ...MOMENT, timeZoneName: "short" });
export const seconds = (value) => `${value.toFixed(1)} s`;
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString()} ${count === 1 ? one : many}`;

/** A log-likelihood ratio, as odds. */
export function evidence(llr) {
  const odds = Math.exp(Math.abs(llr));
  if (odds < EVEN_ODDS) return "no evidence either way";
  const rounded = Number(odds.toPrecision(odds < 10 ? 1 : 2));
  const size = odds > LONGEST_ODDS ? `over ${LONGEST_ODDS.toLocaleString()}` : `about ${rounded.toLocaleString()}`;
  return `evidence of ${size} to 1 ${llr > 0 ? "for" : "against"} a match`;
}

export const consentNote = (note) => detail("Consent: ", element("span", { dir: "auto" }, note));

/** The note and the expiry of a voiceprint. That there is none is said too. */
export const terms = ({ consent, expires }) => [
  consent ? consentNote(consent) : detail("No consent note"),
  detail(expires ? `Expires ${zonedMoment(expires)}` : "No expiry"),
];
