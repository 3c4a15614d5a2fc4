// Calls to the service, with the key that this tab signed in with.

import { request } from "./http.js";

const STORED_KEY = "earmark-key";

export const key = {
  get: () => sessionStorage.getItem(STORED_KEY),
  set: (value) => sessionStorage.setItem(STORED_KEY, value),
  forget: () => sessionStorage.removeItem(STORED_KEY),
};

export function speakerPath(name) {
  const trimmed = name.trim();
  // A browser would resolve the dots, and call another route.
  if (["", ".", ".."].includes(trimmed)) throw new Error("That cannot be a name.");
  return `speakers/${encodeURIComponent(trimmed)}`;
}

/** Options that are empty are left out. `audio` is a list of recordings or files. */
export async function call(method, path, { options = {}, audio } = {}) {
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value));
  const body = audio && new FormData();
  for (const blob of audio ?? []) body.append("audio", blob, blob.name ?? "the recording");
  return request(method, `${path}?${query}`, key.get(), body);
}

/** Null if the name is not enrolled. */
export async function findSpeaker(name) {
  try {
    return await call("GET", speakerPath(name));
  } catch (error) {
    if (error.code === "unknown_speaker") return null;
    throw error;
  }
}
