// Builds elements. Text only ever enters the page as text nodes or attribute values.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {Child[]} children
 * @returns {(Node | string)[]}
 */
const present = (children) => children.flatMap((child) => (child ? [child] : []));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function html(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} [attributes]
 * @param {...Child} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...present(children));
  return element;
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @param {string} className
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export const div = (className, ...children) => html("div", { className }, ...children);

/**
 * @param {string} text
 * @param {string} [className]
 * @returns {HTMLElement}
 */
export const paragraph = (text, className = "muted") => html("p", { className }, text);

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {string} [className]
 * @returns {HTMLButtonElement}
 */
export const button = (label, onclick, className = "") => html("button", { type: "button", className, onclick }, label);

/**
 * @param {[string, string][]} rows
 * @returns {HTMLElement}
 */
export const facts = (rows) =>
  html("dl", { className: "facts" }, ...rows.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));

/**
 * A container's controls, each by its label and by how many before it have the same.
 * @param {HTMLElement} container
 * @returns {Map<string, HTMLElement>}
 */
export function controlsOf(container) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return new Map([.../** @type {NodeListOf<HTMLElement>} */ (container.querySelectorAll("input, select, button"))].map((control) => {
    const label = `${control.closest("[role=group]")?.ariaLabel}/${control.ariaLabel ?? (control.closest("label") ?? control).textContent}`;
    seen.set(label, (seen.get(label) ?? 0) + 1);
    return [`${label}/${seen.get(label)}`, control];
  }));
}

/**
 * Replaces a container's content, and keeps the focus and the scrolling where they were.
 * @param {HTMLElement} container
 * @param {...Child} children
 * @returns {void}
 */
export function fill(container, ...children) {
  const scrollers = () => [container, ...container.querySelectorAll(".list")];
  const offsets = scrollers().map((scroller) => scroller.scrollTop);
  const [focused] = [...controlsOf(container)].find(([, control]) => control === document.activeElement) ?? [];
  container.replaceChildren(...present(children));
  scrollers().forEach((scroller, index) => (scroller.scrollTop = offsets[index] ?? 0));
  if (focused) controlsOf(container).get(focused)?.focus({ preventScroll: true });
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
