// Builds elements. A string always becomes text, never markup.

/**
 * @typedef {Node | string | null | undefined | false} Child
 * @typedef {{[E in keyof HTMLElementEventMap as `on${E}`]?: (event: HTMLElementEventMap[E]) => void}} Listeners
 * @typedef {Listeners & Record<string, unknown>} Attributes
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  setAttributes(element, attributes);
  element.append(...present(children));
  return element;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  element.append(...present(children));
  return element;
}

/**
 * A function becomes a listener, and `false`, `null` and `undefined` take an attribute off.
 * @param {Element} element
 * @param {Attributes} attributes
 */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.slice("on".length), /** @type {EventListener} */ (value));
    } else if (value === false || value === null || value === undefined) {
      element.removeAttribute(name);
    } else {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
}

/**
 * Replaces the children. The focus stays where it was, or goes to the heir with the same `id`.
 * @param {Element} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  const focused = document.activeElement;
  const hadFocus = focused instanceof HTMLElement && focused !== parent && parent.contains(focused);
  parent.replaceChildren(...present(children));
  if (hadFocus) {
    const heir = focused.isConnected ? focused : document.getElementById(focused.id);
    heir?.focus({ preventScroll: true });
  }
}

/** @type {WeakMap<Element, Map<string, Element>>} */
const rendered = new WeakMap();

/**
 * Shows an element for each item. Those of unchanged items are kept, so that pictures do not
 * flicker and no click is lost while a live site changes.
 * @template Item
 * @param {Element} parent
 * @param {Item[]} items
 * @param {(item: Item) => Element} render
 */
export function fillList(parent, items, render) {
  const before = rendered.get(parent);
  /** @type {Map<string, Element>} */
  const now = new Map();
  for (const item of items) {
    const key = JSON.stringify(item);
    now.set(key, before?.get(key) ?? render(item));
  }
  rendered.set(parent, now);
  const children = [...now.values()];
  const isSame = children.every((child, index) => child === parent.children[index]);
  if (!isSame || children.length !== parent.children.length) {
    fill(parent, ...children);
  }
}

/** @param {Child[]} children */
function present(children) {
  return children.filter((child) => child !== false && child !== null && child !== undefined);
}
