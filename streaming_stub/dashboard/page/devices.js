// The devices that are online, a page at a time, and one device with its channels.

import { call } from './api.js';
import { playButton } from './dialogs.js';
import { h } from './dom.js';
import { address, bitrate, count, moment, plural, shortId } from './format.js';
import { Pager, badge, card, deviceLink, empty, facts, known, linkTo, searchBox, table, unseen } from './parts.js';
import { snapshot } from './snapshots.js';

const PAGE_ROWS = 20;
const PAGE_CHANNELS = 12;
// What one call of ListDevices searches by content.
const SMALL_FLEET = 2000;

const devicePager = new Pager();
const channelPager = new Pager();
let longSearch = null;

async function readDevice({ serial = '' }, fleet, signal) {
  try {
    return await call('GetDevice', { serial }, signal);
  } catch (failure) {
    if (failure.code === 'not_found' || failure.code === 'bad_argument') return null;
    throw failure;
  }
}

// The index finds the start of a serial at once. Anything else is looked for in every record.
async function filterFor(text, fleet, signal) {
  if (text === '') return {};
  if (fleet.control?.total_devices <= SMALL_FLEET) return { contains: text };
  const { devices } = await call('ListDevices', { prefix: text, limit: 1 }, signal);
  return devices.length > 0 ? { prefix: text } : { contains: text };
}

async function readPage({ q = '' }, fleet, signal) {
  const { trail, cursor } = devicePager.place(q);
  if (longSearch?.trail === trail) {
    const found = longSearch;
    const devices = await Promise.all(found.devices.map((device) => readDevice(device, fleet, signal)));
    return { ...found, devices: devices.filter(Boolean) };
  }
  const filter = await filterFor(q, fleet, signal);
  const page = { trail, filter, devices: [], next_cursor: cursor };
  let calls = 0;
  do {
    const limit = PAGE_ROWS - page.devices.length;
    const part = await call('ListDevices', { ...filter, cursor: page.next_cursor, limit }, signal);
    page.devices.push(...part.devices);
    page.next_cursor = part.next_cursor;
    calls += 1;
  } while (page.next_cursor && page.devices.length < PAGE_ROWS);
  // A walk through a large fleet is too dear to repeat at every poll, so only what it found is read again.
  longSearch = filter.contains && calls > 2 ? Object.assign(page, { readAt: Date.now() }) : null;
  return page;
}

function caption({ filter, readAt }, q = '') {
  if (q !== (filter.prefix ?? filter.contains ?? '')) return 'Searching…';
  if (filter.prefix) return `Serials that begin with “${q}”`;
  return filter.contains && `With “${q}” in the serial, name or tag${readAt ? `, found at ${moment(readAt)}` : ''}`;
}

// A camera lists none, and has channel 1.
const channelsOf = (device) => (device.channels.length > 0 || device.type === 'EasyNVR'
  ? device.channels : [{ channel: 1, name: '', online: true }]);

function channelCount(device) {
  const channels = channelsOf(device);
  const online = channels.filter((channel) => channel.online).length;
  return online === channels.length ? count(online) : badge('warn', `${count(online)} of ${count(channels.length)}`);
}

function nodeName(id, control) {
  const node = control?.nodes.find((candidate) => candidate.node === id);
  return node ? address(node.ip, node.port) : shortId(id);
}

export const devicesView = {
  title: 'Devices',
  sources: { page: readPage },
  draw: ({ page }, params, { status, control }) => card('devices',
    ['Devices online ', control && h('span.muted', count(control.total_devices))],
    searchBox('devices', params, 'Search by serial, name or tag'),
    known(page, () => [
      h('p.caption', caption(page, params.q)),
      table(page.devices, (device) => device.serial, [
        [unseen('Snapshot'), (device) => snapshot(device, channelsOf(device)[0]?.channel ?? 1, status), '.thumb'],
        ['Serial', (device) => deviceLink(device.serial), '.serial'],
        ['Name', (device) => h('span.clipped', { title: device.name }, device.name)],
        ['Tag', (device) => h('span.clipped', { title: device.tag }, device.tag), '.wide'],
        ['Type', (device) => device.type, '.wide'],
        ['Node', (device) => nodeName(device.node, control), '.wide'],
        ['Channels', channelCount, '.number'],
      ], params.q ? 'No device that is online matches.' : 'No device is online.'),
      devicePager.controls(page),
    ])),
};

function channelTile(device, { channel, name, online }, streams, status) {
  const stream = streams?.streams.find((live) => live.channel === channel);
  return h('figure', { 'data-key': channel }, snapshot(device, channel, status), h('figcaption',
    h('div', h('strong.clipped', name || `Channel ${channel}`), h('div.muted', name && `Channel ${channel} `,
      stream ? badge('good', 'Live') : badge(online ? 'plain' : 'bad', online ? 'Idle' : 'Offline')),
    stream && h('div.muted', `${plural(stream.viewers, 'viewer')} on ${stream.node}, ${bitrate(stream.bitrate)}`)),
    playButton(device.serial, channel)));
}

function channelsCard(device, streams, status) {
  const channels = channelsOf(device);
  const { trail, cursor } = channelPager.place(device.serial);
  const end = Number(cursor) + PAGE_CHANNELS;
  const tiles = channels.slice(Number(cursor), end).map((channel) => channelTile(device, channel, streams, status));
  return card('channels', ['Channels ', h('span.muted', count(channels.length))], null,
    tiles.length > 0 ? h('div.channels', tiles) : empty('No channels.'),
    channelPager.controls({ trail, next_cursor: end < channels.length ? end : '' }));
}

export const deviceView = {
  title: 'Device',
  tab: 'devices',
  sources: {
    device: readDevice,
    streams: ({ serial = '' }, fleet, signal) => call('ListStreams', { prefix: `${serial}/`, limit: 1000 }, signal),
  },
  draw: ({ device, streams }, { serial }, { status, control }) => [
    card('device', [serial, ' ', device !== undefined && (device ? badge('good', 'Online') : badge('bad', 'Offline'))],
      h('a', { href: linkTo('devices') }, 'All devices'),
      known(device, () => (device === null ? empty('It will show here when it registers.') : facts([
        ['Name', device.name], ['Tag', device.tag], ['Type', device.type], ['Runs on', device.device_type],
        ['Node', nodeName(device.node, control)],
      ].filter(([, value]) => value))))),
    device && channelsCard(device, streams, status),
  ],
};
