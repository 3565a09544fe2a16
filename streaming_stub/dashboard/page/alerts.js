// What the health checks have found.

import { call } from './api.js';
import { h } from './dom.js';
import { age, count, moment } from './format.js';
import { Pager, badge, card, deviceLink, known, searchBox, table } from './parts.js';

const MOST_ROWS = 500;
const KINDS = {
  device_offline: ['bad', 'Device offline'],
  channel_offline: ['warn', 'Channel offline'],
  flapping: ['warn', 'Flapping'],
  stream_absent: ['bad', 'Stream absent'],
  stream_stalled: ['warn', 'Stream stalled'],
};

const pager = new Pager();

// A page has only so many sites.
export const alertCount = ({ alerts, next_cursor: more }) => `${count(alerts.length)}${more ? '+' : ''}`;

export function alertTable(alerts, most) {
  const newest = alerts.toSorted((left, right) => right.since_ms - left.since_ms).slice(0, most);
  return [
    table(newest, null, [
      ['Problem', ({ kind }) => badge(...KINDS[kind] ?? ['warn', kind])],
      ['Camera', ({ serial, channel }) => [deviceLink(serial), channel > 0 && h('span.muted', ` / ${channel}`)]],
      ['Site', ({ site }) => site],
      ['For', ({ since_ms: since }) => h('span', { title: `Since ${moment(since)}` }, age(since)), '.number'],
    ], 'No alerts.'),
    alerts.length > most && h('p.caption', `And ${count(alerts.length - most)} older.`),
  ];
}

async function readPage({ q = '' }, fleet, signal) {
  const { trail, cursor } = pager.place(q);
  return { trail, ...await call('ListAlerts', { site: q, cursor }, signal) };
}

export const alertsView = {
  title: 'Alerts',
  sources: { page: readPage },
  draw: ({ page }, params) => card('alerts', ['Alerts ', page && h('span.muted', alertCount(page))],
    searchBox('alerts', params, 'A site’s whole name'),
    known(page, () => [alertTable(page.alerts, MOST_ROWS), pager.controls(page)])),
};
