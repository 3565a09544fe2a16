// What the operator does to the fleet: takes a play URL, or drains a node.

import { call } from './api.js';
import { byId, h, refresh } from './dom.js';
import { moment } from './format.js';
import { button } from './parts.js';

const close = () => byId('dialog').close();

function show(title, body, ...actions) {
  byId('dialog').replaceChildren(h('h2', { id: 'dialog-title' }, title), h('div.body', body),
    h('div.actions', button(actions.length > 0 ? 'Cancel' : 'Close', close, { name: 'close' }), actions));
  if (!byId('dialog').open) byId('dialog').showModal();
}

function copyable(name, url) {
  const field = h('input', { value: url, readonly: true, 'aria-label': `${name} URL` });
  const copy = async ({ target }) => {
    field.select();
    // Over plain HTTP, browsers have only the old way.
    const copied = await navigator.clipboard?.writeText(url).then(() => true, () => false)
      || document.execCommand('copy');
    target.textContent = copied ? 'Copied' : 'Selected';
  };
  return h('div.copyable', h('span', name), field, button('Copy', copy, { name: 'copy' }));
}

async function offerPlayUrls(serial, channel) {
  try {
    const pass = await call('IssueToken', { serial, channel });
    show(`Play ${serial}, channel ${channel}`, [
      copyable('RTSP', pass.rtsp_url), copyable('HLS', pass.hls_url),
      h('p.muted', `Anyone who has one can start to watch until ${moment(pass.expires_at_ms)},`,
        ' as the viewer “dashboard”.'),
    ]);
  } catch (failure) {
    show('No play URL', h('p.bad', failure.message));
  }
}

export const playButton = (serial, channel) => button('Play URL', () => offerPlayUrls(serial, channel), {
  name: 'play',
});

async function drain(node, draining) {
  close();
  try {
    await call('DrainMediaNode', { node, draining });
  } catch (failure) {
    show(`${draining ? 'Draining' : 'Resuming'} ${node} failed`, h('p.bad', failure.message));
  }
  refresh();
}

// A drain is undone by a click, so it asks first only when it would leave new streams nowhere to go.
export function drainButton({ node, draining }, isLastOpen) {
  const ask = () => show(`Drain ${node}?`, h('p', 'No other media node has room, so no new stream could start.'),
    button('Drain', () => drain(node, true), { name: 'confirm', class: 'primary' }));
  return button(draining ? 'Resume' : 'Drain', isLastOpen ? ask : () => drain(node, !draining), {
    name: 'drain', title: draining ? 'Let new streams come again' : 'Keep new streams away; those that it has stay',
  });
}
