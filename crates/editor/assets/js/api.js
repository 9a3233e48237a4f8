// Talks to the server. Addresses are relative, so each carries the token in the page's own.

/** A request that the server refused, or never got. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {{stamp?: string | null, losses?: string[]}} [details] What a refused save needs agreed.
   */
  constructor(message, details = {}) {
    super(message);
    this.details = details;
  }
}

/**
 * @param {string} name
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call(name, body = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${name}`, request).catch(() => {
    throw new Refusal("The editor's server has stopped. Start it again; unsaved work stays in this browser.");
  });
  const answer = await response.json().catch(() => ({ message: response.statusText }));
  if (!response.ok) throw new Refusal(answer.message, answer);
  return answer;
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Makes a function that runs `task` once things have been still for a moment, one at a time.
 * The task learns through `isCurrent` whether it has been overtaken.
 * @param {number} delay In milliseconds.
 * @param {(isCurrent: () => boolean) => Promise<void>} task
 * @returns {() => void}
 */
export function whenSettled(delay, task) {
  let latest = 0;
  let running = Promise.resolve();
  return () => {
    const turn = ++latest;
    const isCurrent = () => turn === latest;
    setTimeout(() => {
      running = running.then(() => (isCurrent() ? task(isCurrent) : undefined)).catch(reportError);
    }, delay);
  };
}
