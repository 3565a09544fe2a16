// The pictures of the channels that are on show. They load two at a time, so that polls never wait behind them.

import { fetchSnapshot } from './api.js';
import { h, redraw } from './dom.js';

const AT_ONCE = 2;
const RELOAD_MS = 15000;
const ON_SHOW_MS = 3000;
const KEPT_MS = 60000;

const pictures = new Map();
let loading = 0;

function replace(picture, url) {
  if (picture.url) URL.revokeObjectURL(picture.url);
  picture.url = url;
}

async function load(picture) {
  loading += 1;
  picture.dueAt = Infinity;
  try {
    const blob = await fetchSnapshot(picture.serial, picture.channel);
    replace(picture, blob.size > 0 ? URL.createObjectURL(blob) : null);
  } catch {
    // The last picture stays, and the next poll says what is wrong.
  }
  picture.dueAt = Date.now() + (picture.url ? RELOAD_MS : RELOAD_MS / 3);
  loading -= 1;
  loadMore();
  if (picture.url) redraw();
}

function loadMore() {
  const now = Date.now();
  for (const [key, picture] of pictures) {
    if (now - picture.shownAt > KEPT_MS && picture.dueAt !== Infinity) {
      replace(picture, null);
      pictures.delete(key);
    } else if (loading < AT_ONCE && now >= picture.dueAt && now - picture.shownAt < ON_SHOW_MS) {
      load(picture);
    }
  }
}

// Only the node that a device is connected to has its pictures.
export function snapshot(device, channel, status) {
  if (device.node !== status?.node) return h('div.snapshot', h('span', 'Kept by another node'));
  const key = `${device.serial}/${channel}`;
  if (!pictures.has(key)) pictures.set(key, { serial: device.serial, channel, dueAt: 0 });
  const picture = pictures.get(key);
  picture.shownAt = Date.now();
  loadMore();
  if (!picture.url) return h('div.snapshot', h('span', 'No snapshot'));
  const onerror = ({ target }) => {
    if (target.src === picture.url) replace(picture, null);
    redraw();
  };
  return h('div.snapshot', h('img', { src: picture.url, alt: `Snapshot of ${key}`, onerror }));
}
