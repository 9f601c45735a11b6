// The server's JSON API. Every URL is relative, so it carries the secret and a proxy's prefix.

/** @import * as Json from "./types.js" */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Parameters */

/** The server refused a request, or gave no answer. */
export class ApiError extends Error {
  /**
   * @param {number} status 0 if there was no answer
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {unknown} error
 * @param {number} status
 */
export function hasStatus(error, status) {
  return error instanceof ApiError && error.status === status;
}

/** @param {unknown} error */
export function messageOf(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}

/**
 * `?a=1&b=2`, without what is not set.
 * @param {Parameters} parameters
 */
export function queryText(parameters) {
  const set = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  const text = new URLSearchParams(set.map(([name, value]) => [name, String(value)])).toString();
  return text && `?${text.replaceAll("%2C", ",").replaceAll("%3A", ":")}`;
}

/**
 * @param {string} route
 * @param {Parameters} [parameters]
 */
export function apiUrl(route, parameters = {}) {
  return `api/${route}${queryText(parameters)}`;
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function request(url, options = {}) {
  const silence = new ApiError(0, "The server does not answer. Is reid serve still running?");
  const response = await fetch(url, options).catch((error) => {
    throw error.name === "AbortError" ? error : silence;
  });
  if (response.ok) return response;

  // An answer without JSON is a proxy's.
  const { error } = await response.json().catch(() => ({}));
  if (!error && response.status >= 502) throw silence;
  throw new ApiError(response.status, error ?? `The request was refused (${response.status})`);
}

/**
 * @param {string} route
 * @param {Parameters} [parameters]
 * @param {AbortSignal} [signal]
 */
async function get(route, parameters, signal) {
  return (await request(apiUrl(route, parameters), { signal })).json();
}

/**
 * @param {string} route
 * @param {object} body
 */
async function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  const options = { method: "POST", headers, body: JSON.stringify(body) };
  return (await request(apiUrl(route), options)).json();
}

/**
 * @template Answer
 * @typedef {(parameters: Parameters, signal?: AbortSignal) => Promise<Answer>} Get
 */

export const api = {
  /** @type {() => Promise<Json.Summary>} */
  site: () => get("site"),
  /** @type {(signal: AbortSignal) => Promise<{version: string}>} */
  version: (signal) => get("version", {}, signal),
  /** @type {Get<Json.Counts>} */
  counts: (parameters, signal) => get("counts", parameters, signal),
  /** @type {Get<Json.Page>} */
  people: (parameters, signal) => get("people", parameters, signal),
  /** @type {Get<Json.Journey>} */
  journey: (parameters, signal) => get("journey", parameters, signal),
  /** @type {Get<Json.Playback>} */
  playback: (parameters, signal) => get("playback", parameters, signal),
  /** @type {Get<Json.Review>} */
  review: (parameters, signal) => get("review", parameters, signal),
  /** @type {(signal: AbortSignal) => Promise<Json.Cameras>} */
  cameras: (signal) => get("cameras", {}, signal),
  /** @type {(parameters: Parameters, signal?: AbortSignal, picture?: Blob) => Promise<{hits: Json.Hit[]}>} */
  search: async (parameters, signal, picture) =>
    (await request(apiUrl("search", parameters), { method: "POST", body: picture, signal })).json(),
  /** @type {(change: Json.Change) => Promise<Json.Changed>} */
  change: (change) => post("change", change),
  /** @type {(change: string | null) => Promise<Json.Changed>} */
  undo: (change) => post("undo", { change }),
  /** @type {(person: Json.Person) => Promise<{erased_visits: number}>} */
  erase: ({ key, visit_count }) => post("erase", { person: key, visit_count }),
  /** @type {(camera: string, zones: Json.Zone[], replaced: Json.Zone[]) => Promise<Json.Cameras>} */
  setZones: (camera, zones, replaced) => post("zones", { camera, zones, replaced }),
};
