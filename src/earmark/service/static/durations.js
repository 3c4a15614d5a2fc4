// Lengths of time as text, and a wait that counts down for as long as it is shown.

import { element } from "./dom.js";

/** As 2:05. */
export const clockText = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

function waitText(seconds) {
  if (seconds < 100) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** It reads `during(wait)`, and then `after`. A screen reader does not announce a timer's ticks. */
export function countdown(seconds, { during, after, onEnd }) {
  const timer = element("span", { role: "timer", ariaLive: "off" });
  const end = Date.now() + seconds * 1000;
  const tick = () => {
    const left = Math.ceil((end - Date.now()) / 1000);
    timer.textContent = left > 0 ? during(waitText(left)) : after;
    if (left > 0) setTimeout(() => timer.isConnected && tick(), 1000);
    else onEnd?.();
  };
  tick();
  return timer;
}

export const tryAgainIn = (seconds) =>
  countdown(seconds, { during: (wait) => `Try again in ${wait}.`, after: "You can try again now." });
