// Builds the page's elements. Text is always put in as text, never as HTML.

/**
 * A new element, as in `element("a", { href, "aria-label": name }, "text", icon)`.
 * `role` and names with a hyphen are attributes, and the others properties. Children that are null or false are left out.
 */
export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (name === "role" || name.includes("-")) node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.filter((child) => child !== null && child !== undefined && child !== false));
  return node;
}

/** Set an element's text only if it differs, since screen readers read it again each time that it is set. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Add a style sheet to the page. The promise settles once it applies, or has failed to load. */
export function loadStyle(address) {
  return new Promise((resolve) => {
    document.head.append(element("link", { rel: "stylesheet", href: address, onload: resolve, onerror: resolve }));
  });
}
