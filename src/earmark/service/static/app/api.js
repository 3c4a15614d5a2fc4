// Calls to the service, with the key that this tab signed in with.

import { request } from "../http.js";
import { session } from "./session.js";
import { withWayOut } from "./waiting.js";

/** A name as one part of a path. */
export function segment(name) {
  const trimmed = name.trim();
  // A browser would resolve the dots, and call another route.
  if (["", ".", ".."].includes(trimmed)) throw new Error("That cannot be a name.");
  return encodeURIComponent(trimmed);
}

export const speakerPath = (name) => `speakers/${segment(name)}`;

/**
 * Empty `options` are left out, and a list repeats its option. `audio` is a list of recordings or
 * files. A caller that gives a `signal` offers its own way to cancel.
 */
export async function call(method, path, { options = {}, audio, signal } = {}) {
  const pairs = Object.entries(options).flatMap(([name, given]) => [given].flat().map((value) => [name, value]));
  const query = new URLSearchParams(pairs.filter(([, value]) => value));
  const body = audio && new FormData();
  for (const blob of audio ?? []) body.append("audio", blob, blob.name ?? "the recording");
  const send = (signal) => request(method, `${path}?${query}`, session.secret, { body, signal });
  try {
    return await (signal ? send(signal) : withWayOut(send));
  } catch (error) {
    if (error.code === "unauthorized" && session.key) session.end({ revoked: true });
    throw error;
  }
}

/** Null if the name is not enrolled. */
export async function findSpeaker(name, signal) {
  try {
    return await call("GET", speakerPath(name), { signal });
  } catch (error) {
    if (error.code === "unknown_speaker") return null;
    throw error;
  }
}
