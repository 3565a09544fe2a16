// The fleet at a glance.

import { alertCount, alertTable } from './alerts.js';
import { call } from './api.js';
import { drainButton } from './dialogs.js';
import { h } from './dom.js';
import { address, count, plural, shortId } from './format.js';
import { badge, bar, card, facts, known, linkTo, table, unseen } from './parts.js';
import { roundTable } from './rounds.js';
import { streamTable } from './streams.js';
import { trafficCards } from './traffic.js';

const ROWS = 5;
const NEARLY_FULL = 0.85;
const TOPOLOGIES = { single: 'One server', sentinel: 'Sentinel', cluster: 'Cluster' };

const carried = (node) => node.load + node.reserved;
const isFull = (node) => node.capacity > 0 && carried(node) >= node.capacity;
const isOpen = (node) => !node.draining && !isFull(node);
const seeAll = (view) => h('a', { href: linkTo(view) }, 'See all');

function tile(id, view, title, data, describe) {
  const [figure, note, tone = ''] = data ? describe(data) : ['–', '\u00a0'];
  return h(`${view ? 'a' : 'div'}.card.tile`, { id, href: view && linkTo(view) },
    h('span.muted', title), h(`strong.${tone}`, figure), h('span.muted', note));
}

const tiles = (streams, { control, media, alerts }) => h('div.tiles',
  tile('device-count', 'devices', 'Devices online', control, ({ nodes }) => [
    count(control.total_devices), `at ${plural(nodes.filter((node) => !node.old).length, 'control node')}`]),
  tile('stream-count', 'streams', 'Live streams', streams,
    () => [count(streams.total_streams), `with ${plural(streams.total_viewers, 'viewer')}`]),
  tile('media-count', null, 'Media nodes', media, ({ nodes }) => [
    count(nodes.length), `${count(nodes.filter(isOpen).length)} taking streams`,
    nodes.length > 0 && !nodes.some(isOpen) ? 'bad' : '']),
  tile('alert-count', 'alerts', 'Alerts', alerts, () => (alerts.alerts.length === 0 ? ['0', 'at any site']
    : [alertCount(alerts), `at ${plural(new Set(alerts.alerts.map(({ site }) => site)).size, 'site')}`, 'bad'])));

// A node without a capacity is drawn against the busiest.
function loadGauge(node, busiest) {
  const isTight = node.capacity > 0 && carried(node) >= NEARLY_FULL * node.capacity;
  const tone = (node.draining && 'plain') || (isFull(node) && 'bad') || (isTight && 'warn') || 'accent';
  const title = `${count(node.load)} reported and ${count(node.reserved)} reserved; weight ${node.weight}`;
  return h('div.gauge', { title },
    bar(tone, node.capacity || busiest, node.load, node.reserved),
    h('span', count(node.load), node.reserved > 0 && ` + ${count(node.reserved)}`,
      node.capacity > 0 && ` of ${count(node.capacity)}`));
}

function mediaTable({ nodes }) {
  const busiest = Math.max(...nodes.map(carried));
  const open = nodes.filter(isOpen);
  return table(nodes, ({ node }) => node, [
    ['Node', (node) => [h('strong', node.node), ' ',
      node.draining ? badge('warn', 'Draining') : isFull(node) && badge('bad', 'Full')]],
    ['Address', (node) => h('span', { title: node.kind }, address(node.ip, node.rtsp_port)), '.wide'],
    ['Load', (node) => loadGauge(node, busiest), '.fill'],
    [unseen('Drain'), (node) => drainButton(node, open.length === 1 && open[0] === node), '.action'],
  ], 'No media node is alive.');
}

function readiness(status, isAway) {
  if (isAway || !status) return badge('plain', 'Not known');
  return status.ready ? badge('good', 'Ready') : badge('bad', 'Not ready');
}

const healthCard = ({ status, metrics, isAway }) => card('health', 'Redis and the pool', readiness(status, isAway),
  known(status, () => facts([
    ['Topology', TOPOLOGIES[status.topology] ?? 'Not known yet'],
    ['Masters', count(status.masters)],
    ['Caching', status.tracking ? 'On' : h('span.warn', 'Off')],
    ['Handlers', `${count(status.handlers - status.idle_handlers)} busy of ${count(status.handlers)}`],
    ['Calls waiting', count(status.pending_calls)],
    ['Connections lost', count(metrics.lost_connections)],
  ])));

const controlTable = ({ control, status }) => table(control.nodes, ({ node }) => node, [
  ['Node', (node) => [h('span', { title: node.node }, shortId(node.node)), ' ',
    node.node === status?.node && badge('plain', 'This one'), node.old && badge('plain', 'EasyCMS')]],
  ['Address', (node) => address(node.ip, node.port)],
  ['Connections', (node) => count(node.load), '.number.wide'],
  ['Devices', (node) => (node.old ? '–' : count(node.devices)), '.number'],
], 'No control node is alive.');

export const overview = {
  title: 'Overview',
  sources: {
    streams: (params, fleet, signal) => call('ListStreams', { limit: ROWS }, signal),
    rounds: (params, fleet, signal) => call('ListRounds', {}, signal),
  },
  draw: ({ streams, rounds }, params, fleet) => [
    tiles(streams, fleet),
    h('div.halves', trafficCards()),
    h('div.halves.overview',
      h('div.stack',
        card('media', 'Media nodes', null, known(fleet.media, mediaTable)),
        card('streams', 'Live streams', seeAll('streams'),
          known(streams, () => streamTable(streams.streams, fleet.media, 'No stream is live.'))),
        card('rounds', 'Rounds', seeAll('rounds'), known(rounds, () => roundTable(
          rounds.rounds.filter(({ state }) => state !== 'closed' && state !== 'retired').slice(0, ROWS),
          rounds.next_cursor ? 'None of the first 100 is open or to come.' : 'None is open or to come.')))),
      h('div.stack',
        card('alerts', 'Alerts', seeAll('alerts'), known(fleet.alerts, ({ alerts }) => alertTable(alerts, ROWS))),
        healthCard(fleet),
        card('control', 'Control nodes', null, known(fleet.control, () => controlTable(fleet))))),
  ],
};
