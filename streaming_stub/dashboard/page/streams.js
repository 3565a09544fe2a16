// The streams that are live, and who last began to watch.

import { call } from './api.js';
import { playButton } from './dialogs.js';
import { h } from './dom.js';
import { bitrate, count, moment, plural } from './format.js';
import { Pager, badge, card, deviceLink, known, searchBox, table, unseen } from './parts.js';

const PAGE_ROWS = 20;
const pager = new Pager();

async function readPage({ q = '' }, fleet, signal) {
  const { trail, cursor } = pager.place(q);
  return { trail, ...await call('ListStreams', { prefix: q, cursor, limit: PAGE_ROWS }, signal) };
}

const totals = (page) => `${count(page.total_streams)}, with ${plural(page.total_viewers, 'viewer')}`;
const camera = ({ serial, channel }) => [deviceLink(serial), h('span.muted', ` / ${channel}`)];

export function streamTable(streams, media, whenEmpty) {
  const isGone = (name) => media?.nodes.every(({ node }) => node !== name);
  return table(streams, ({ serial, channel }) => `${serial}/${channel}`, [
    ['Camera', camera],
    ['Node', ({ node }) => [node, isGone(node) && [' ', badge('bad', 'Gone')]]],
    ['Bitrate', (stream) => bitrate(stream.bitrate), '.number.wide'],
    ['Viewers', (stream) => count(stream.viewers), '.number'],
    [unseen('Play'), ({ serial, channel }) => playButton(serial, channel), '.action'],
  ], whenEmpty);
}

export const streamsView = {
  title: 'Streams',
  sources: {
    page: readPage,
    views: (params, fleet, signal) => call('ListViews', { limit: PAGE_ROWS }, signal),
  },
  draw: ({ page, views }, params, { media }) => h('div.halves',
    card('streams', ['Live streams ', page && h('span.muted', totals(page))],
      searchBox('streams', params, 'Serial begins with'),
      known(page, () => [
        streamTable(page.streams, media, params.q ? 'No live stream matches.' : 'No stream is live.'),
        pager.controls(page),
      ])),
    card('views', 'Latest viewers', null, known(views, () => table(views.views, null, [
      ['Began', (view) => moment(view.started_at_ms)],
      ['Viewer', (view) => view.viewer],
      ['Camera', camera],
      ['From', (view) => view.address, '.wide'],
      ['By', (view) => view.protocol, '.wide'],
    ], 'Nobody has watched yet.')))),
};
