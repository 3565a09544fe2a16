// Today's calls by API, the latest and the slowest of them, and the module's two boards of what is slow.

import { call } from './api.js';
import { h } from './dom.js';
import { count, duration, moment, percent } from './format.js';
import { badge, card, known, linkTo, table } from './parts.js';
import { trafficCards } from './traffic.js';

const ROWS = 10;
const MOST_APIS = 50;
// The latest calls are kept for each API, so "all" asks about the busiest, and those that have been slowest.
const BUSIEST = 12;
const SLOWEST = 4;

async function readCalls({ api }, fleet, signal) {
  const { apis } = await call('ListCallStats', { days: 1 }, signal);
  const slow = apis.filter((stats) => stats.slow > 0).sort((left, right) => right.slow - left.slow);
  const names = api ? [api] : [...apis.slice(0, BUSIEST), ...slow.slice(0, SLOWEST)].map((stats) => stats.api);
  const lists = await Promise.all([...new Set(names)].map(async (name) => (
    (await call('ListLatestCalls', { api: name }, signal)).calls.map((one) => ({ ...one, api: name })))));
  return { apis, latest: lists.flat() };
}

const apiLink = ({ api }) => h('a', { href: linkTo('calls', { api }) }, api);
const marked = (tone, number) => (number > 0 ? h(`span.${tone}`, count(number)) : h('span.muted', '0'));

const callTable = (calls, field) => table(calls.toSorted((a, b) => b[field] - a[field]).slice(0, ROWS), null, [
  ['Ended', (one) => moment(one.at_ms), '.time'],
  ['API', (one) => [apiLink(one), ' ', one.failed && badge('bad', 'Failed'), one.cached && badge('plain', 'Cached')]],
  ['Client', (one) => one.client, '.wide'],
  ['Took', (one) => duration(one.duration_us), '.number'],
], 'No call has been timed.');

const readBoard = (board) => (params, fleet, signal) => call('ListSlowest', { board, limit: ROWS }, signal);
const boardCard = (id, title, noun, board) => card(id, title, 'In the last day', known(board, () => table(
  board.entries, null,
  [[noun, ({ name }) => name], ['Took', (entry) => duration(1000 * entry.duration_ms), '.number']], 'None.')));

export const callsView = {
  title: 'Calls',
  sources: { calls: readCalls, starts: readBoard('camera_starts'), pages: readBoard('pages') },
  draw: ({ calls, starts, pages }, { api }) => h('div.halves',
    trafficCards(),
    card('latest', `Latest calls${api ? ` of ${api}` : ''}`, api && h('a', { href: linkTo('calls') }, 'All APIs'),
      known(calls, ({ latest }) => callTable(latest, 'at_ms'))),
    card('slowest', `Slowest calls${api ? ` of ${api}` : ''}`, `Of ${api ? 'its' : 'each API’s'} latest 30`,
      known(calls, ({ latest }) => callTable(latest, 'duration_us'))),
    card('apis', 'Calls today', 'At all nodes, since midnight UTC', known(calls, ({ apis }) => table(
      apis.slice(0, MOST_APIS), (stats) => stats.api, [
        ['API', apiLink],
        ['Calls', (stats) => count(stats.calls), '.number'],
        ['Failed', (stats) => marked('bad', stats.failures), '.number'],
        ['Slow', (stats) => marked('warn', stats.slow), '.number'],
        ['Cached', (stats) => percent(stats.cache_hits, stats.calls), '.number.wide'],
      ], 'No call has been counted today.'))),
    h('div.stack', boardCard('starts', 'Slowest cameras to start', 'Camera', starts),
      boardCard('pages', 'Slowest pages to build', 'Page', pages))),
};
