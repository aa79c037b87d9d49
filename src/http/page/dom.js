// Builds elements. Text only ever becomes text nodes.

const SVG_TAGS = new Set(["svg", "path", "line", "rect"]);

// An attribute or child that is null, undefined or false is left out. Children may be nested lists.
export function h(tag, attributes, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (isShown(value)) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity).filter(isShown)) element.append(child);
  return element;
}

function isShown(value) {
  return value !== null && value !== undefined && value !== false;
}
