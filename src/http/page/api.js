// Asks lagwatch.

// Absolute, because fetch refuses a relative address on a page that was opened with a password in its own.
const API = new URL("api/v1/", location.origin + location.pathname);
const PATIENCE_MS = 10_000;

// A parameter that is null or undefined is left out.
export function apiPath(path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value !== null && value !== undefined);
  return `${path}?${new URLSearchParams(given)}`;
}

// Gives the API's answer or its error. Throws if something else answers, or nothing.
async function ask(path) {
  const response = await fetch(new URL(path, API), { signal: AbortSignal.timeout(PATIENCE_MS) });
  const body = await response.json();
  if (!response.ok && !body.error?.message) throw new Error(response.statusText);
  return body;
}

// The answers to `paths`, under the same keys. Null if lagwatch cannot be reached.
export async function askAll(paths) {
  const asked = Object.entries(paths).map(async ([key, path]) => [key, await ask(path)]);
  return Promise.all(asked).then(Object.fromEntries, () => null);
}
