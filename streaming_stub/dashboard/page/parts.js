// What the views are put together from.

import { h, refresh } from './dom.js';

export const linkTo = (view, params = {}) => `#/${view}${Object.keys(params).length > 0 ? '?' : ''}${
  new URLSearchParams(params)}`;
export const deviceLink = (serial) => h('a', { href: linkTo('device', { serial }) }, serial);

export const card = (id, title, aside, ...body) => h('section.card', { id, 'data-key': id },
  h('div.heading', h('h2', title), aside && h('div.aside', aside)), body);

// `tone` is good, warn, bad or plain.
export const badge = (tone, text) => h(`span.badge.${tone}`, text);
// For screen readers alone.
export const unseen = (text) => h('span.unseen', text);
export const empty = (...text) => h('p.empty', text);
export const button = (text, onclick, attributes = {}) => h('button', { type: 'button', onclick, ...attributes }, text);

// Draws `data` once the server has given it.
export const known = (data, draw) => (data === undefined ? empty('No answer yet.') : draw(data));

export const facts = (pairs) => h('dl', pairs.map(([name, value]) => h('div', h('dt', name), h('dd', value))));

// `solid` and then `faint` parts of `all`.
export function bar(tone, all, solid, faint = 0) {
  const share = (part) => `${Math.min(100, 100 * part / Math.max(all, 1))}%`;
  return h(`svg.bar.${tone}`, { 'aria-hidden': 'true' },
    h('rect.faint', { width: share(solid + faint), height: '100%' }),
    h('rect', { width: share(solid), height: '100%' }));
}

// A column is [title, cell of a row, classes]. One with the class .wide is left out on a phone.
export function table(rows, keyOf, columns, whenEmpty) {
  if (rows.length === 0) return empty(whenEmpty);
  return h('table',
    h('thead', h('tr', columns.map(([title, , classes = '']) => h(`th${classes}`, { scope: 'col' }, title)))),
    h('tbody', rows.map((row, index) => h('tr', { 'data-key': keyOf?.(row) ?? index },
      columns.map(([, cell, classes = '']) => h(`td${classes}`, cell(row)))))));
}

// Keeps its text in the address as `q`, so that going back to the view finds the search as it was.
export function searchBox(view, params, placeholder) {
  const oninput = ({ target }) => {
    clearTimeout(target.timer);
    target.timer = setTimeout(() => {
      if (!target.isConnected) return;
      history.replaceState(null, '', linkTo(view, target.value ? { q: target.value } : {}));
      refresh();
    }, 200);
  };
  return h('input', {
    type: 'search', value: params.q ?? '', placeholder, 'aria-label': placeholder, maxlength: 40,
    autocapitalize: 'off', spellcheck: 'false', oninput,
  });
}

// The way through a list whose pages each name the next.
export class Pager {
  constructor() {
    this.search = undefined;
    this.trail = [];
  }

  // Where the page in hand starts. Another search begins at the first page.
  place(search = '') {
    if (search !== this.search) this.trail = [];
    this.search = search;
    return { trail: this.trail, cursor: this.trail.at(-1) ?? '' };
  }

  // For a page that was read at a place(), and has its `trail`.
  controls({ trail, next_cursor: next }) {
    if (trail.length === 0 && !next) return null;
    const go = (to) => () => {
      this.trail = to;
      refresh();
    };
    return h('div.pager', h('span.muted', `Page ${trail.length + 1}`),
      button('First', go([]), { disabled: trail.length === 0 }),
      button('Previous', go(trail.slice(0, -1)), { disabled: trail.length === 0, name: 'previous' }),
      button('Next', go([...trail, next]), { disabled: !next, name: 'next' }));
  }
}
