// Building elements. Children that are not nodes become text, so a shopper's words can never become markup.

/** h("a.button", {href, onclick}, "More"). Attributes and children that are null or false are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

const isGiven = (value) => value != null && value !== false;

export const heading = (text) => h("h1", { dir: "auto" }, text);
export const picture = (address) => /^(https:|\/)/.test(address) && h("img.picture", { src: address, alt: "", onerror: ({ target }) => target.remove() });
export const address = (path, query) => `${path}?${new URLSearchParams(query)}`;
