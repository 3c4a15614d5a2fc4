// Calls to the service. Addresses are relative, so that a proxy may serve it under any path.

const STORED_KEY = "earmark-key";

/** A refusal by the service, with its stable `code`, and a `reason` if speech was unusable. */
export class Problem extends Error {
  constructor({ code, detail, reason }, waitSeconds) {
    super(detail.replace(/^the recording: /, ""));
    this.code = code;
    this.reason = reason;
    this.waitSeconds = waitSeconds;
  }
}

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
  let response;
  try {
    const headers = { Authorization: `Bearer ${key.get()}` };
    response = await fetch(`v1/${path}?${query}`, { method, headers, body });
  } catch {
    throw new Error("The service cannot be reached. Check the connection, and try again.");
  }
  if (response.ok) return response.status === 204 ? null : response.json();
  const fromProxy = { detail: `The service answered with HTTP ${response.status}.` };
  const problem = await response.json().catch(() => fromProxy);
  throw new Problem(problem, Number(response.headers.get("Retry-After")));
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
