// Makes elements, and brings those on the page up to date. Data only ever becomes text or an attribute's value.

const SVG_TAGS = new Set(['svg', 'path', 'rect', 'line']);
const HANDLERS = ['onclick', 'oninput', 'onerror', 'onpointermove', 'onpointerleave'];

const isGiven = (value) => value !== undefined && value !== null && value !== false;
const nodesOf = (children) => children.flat(Infinity).filter(isGiven)
  .map((child) => (child instanceof Node ? child : document.createTextNode(child)));

export const byId = (id) => document.getElementById(id);

// h('td.number.wide', {title: 'Calls'}, 12). The attributes may be left out, and so is whatever is false or null.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.').filter(Boolean);
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);
  if (classes.length > 0) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) {
      element[name] = value;
    } else if (isGiven(value)) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  element.append(...nodesOf(children));
  return element;
}

function update(old, fresh) {
  // With another key it stands for another thing, so a click that began on the old one must not land on it.
  if (old.nodeName !== fresh.nodeName || old.dataset?.key !== fresh.dataset?.key) {
    old.replaceWith(fresh);
  } else if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
  } else {
    // Once typed in, a field no longer follows its attribute.
    if (old.defaultValue !== fresh.defaultValue && old !== document.activeElement) old.value = fresh.value;
    for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    for (const name of HANDLERS) old[name] = fresh[name];
    patch(old, ...fresh.childNodes);
  }
}

// Gives `parent` these children, changing only what differs: focus, selection and typing outlast a refresh.
export function patch(parent, ...children) {
  const fresh = nodesOf(children);
  const old = [...parent.childNodes];
  fresh.forEach((node, index) => (index < old.length ? update(old[index], node) : parent.append(node)));
  for (const node of old.slice(fresh.length)) node.remove();
}

// Any part may ask for the page to be drawn again from what is known, or after asking the server anew.
export const redraw = () => window.dispatchEvent(new Event('redraw'));
export const refresh = () => window.dispatchEvent(new Event('refresh'));
