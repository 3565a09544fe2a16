// Signs in, follows the address to a view, and keeps that view fresh.
//
// A view has a `title`, `sources` that each read something from the server, and a `draw` that makes elements of what
// they last gave. A source that fails keeps its last answer, which stays on the page under a notice.

import { alertCount, alertsView } from './alerts.js';
import { call, isSignedIn, signIn, signOut } from './api.js';
import { callsView } from './calls.js';
import { deviceView, devicesView } from './devices.js';
import { byId, h, patch } from './dom.js';
import { moment } from './format.js';
import { overview } from './overview.js';
import { badge, linkTo } from './parts.js';
import { roundsView } from './rounds.js';
import { streamsView } from './streams.js';
import { markGap, sampleTraffic } from './traffic.js';

const POLL_MS = 2000;
const HIDDEN_POLL_MS = 10000;
const THEMES = ['Auto', 'Light', 'Dark'];
const VIEWS = new Map([
  ['', overview], ['devices', devicesView], ['device', deviceView], ['streams', streamsView], ['alerts', alertsView],
  ['calls', callsView], ['rounds', roundsView],
]);
// What every view is given.
const FLEET_SOURCES = {
  control: (params, known, signal) => call('ListControlNodes', {}, signal),
  media: (params, known, signal) => call('ListMediaNodes', {}, signal),
  alerts: (params, known, signal) => call('ListAlerts', {}, signal),
};

const fleet = {};
let shown = { name: '', params: {}, data: {} };
let trouble = null; // while the page cannot be kept fresh
let freshAt = null;
let polling = new AbortController();
let timer;

function draw() {
  if (!isSignedIn()) return;
  const view = VIEWS.get(shown.name);
  const alerts = fleet.alerts?.alerts.length > 0 && alertCount(fleet.alerts);
  const state = trouble?.label ?? (alerts && `(${alerts})`);
  document.title = `${state ? `${state} ` : ''}${view.title} · EasyRedisModule`;
  patch(byId('tabs'), [...VIEWS].filter(([, { tab }]) => !tab).map(([name, { title }]) => h('a', {
    href: linkTo(name), 'aria-current': name === (view.tab ?? shown.name) && 'page',
  }, title, name === 'alerts' && alerts && h('span.count', alerts))));
  patch(byId('state'), trouble ? badge('bad', trouble.label) : freshAt && badge('good', 'Live'));
  patch(byId('notices'),
    trouble && h('p.notice.bad', h('strong', trouble.headline), ` ${trouble.detail}`,
      freshAt && ` The fleet is shown as it was at ${moment(freshAt)}.`),
    fleet.status?.warning && h('p.notice.warn', h('strong', 'To put right: '), fleet.status.warning));
  byId('view').classList.toggle('stale', trouble !== null);
  patch(byId('view'), view.draw(shown.data, shown.params, fleet));
}

function showSignIn(isNeeded, refusal = '') {
  byId('sign-in').hidden = !isNeeded;
  byId('sign-out').hidden = isNeeded;
  byId('refusal').textContent = refusal;
  if (!isNeeded) return;
  polling.abort();
  signOut();
  byId('dialog').close();
  for (const id of ['tabs', 'state', 'notices', 'view']) patch(byId(id));
  document.title = 'Sign in · EasyRedisModule';
  byId('token').focus();
}

const troubleOf = (label, headline, detail) => ({ label, headline, detail });
const sentence = (text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

// Gives the failures.
async function read(sources, into, signal) {
  const outcomes = await Promise.allSettled(Object.entries(sources).map(async ([name, source]) => {
    const answer = await source(shown.params, fleet, signal);
    if (!signal.aborted) into[name] = answer;
  }));
  return outcomes.filter(({ reason }) => reason).map(({ reason }) => reason);
}

// The server answers the first two calls without Redis, which tells the absence of one from that of the other.
async function readAll(signal) {
  [fleet.status, fleet.metrics] = await Promise.all([call('GetStatus', {}, signal), call('GetMetrics', {}, signal)]);
  sampleTraffic(fleet.metrics);
  fleet.isAway = false;
  const { ready, reason } = fleet.status;
  if (!ready) {
    trouble = troubleOf('Redis away', 'Redis is away.', sentence(reason));
    draw();
  }
  const [failure] = (await Promise.all([
    read(FLEET_SOURCES, fleet, signal), document.hidden ? [] : read(VIEWS.get(shown.name).sources, shown.data, signal),
  ])).flat();
  if (signal.aborted) return;
  if (!failure) freshAt = Date.now();
  if (ready) trouble = failure ? troubleOf('Not live', 'A call failed.', sentence(failure.message)) : null;
}

function followAddress() {
  const [, wanted, query] = /^#?\/?([^?]*)\??(.*)/s.exec(location.hash);
  const name = VIEWS.has(wanted) ? wanted : '';
  const params = Object.fromEntries(new URLSearchParams(query));
  const isSame = name === shown.name && params.serial === shown.params.serial;
  if (!isSame) {
    byId('dialog').close();
    window.scrollTo(0, 0);
  }
  shown = { name, params, data: isSame ? shown.data : {} };
}

async function poll() {
  polling.abort();
  polling = new AbortController();
  const { signal } = polling;
  clearTimeout(timer);
  showSignIn(!isSignedIn(), byId('refusal').textContent);
  if (!isSignedIn()) return;
  followAddress();
  draw();
  try {
    await readAll(signal);
  } catch (failure) {
    if (signal.aborted) return;
    // A key is refused in the second way when its address has failed too often.
    if (failure.code === 'unauthorized' || failure.code === 'too_many_requests') {
      showSignIn(true, 'The session has ended.');
      return;
    }
    markGap();
    fleet.isAway = true;
    trouble = troubleOf('Server away', 'The server is away.', 'Trying again every few seconds.');
  }
  if (signal.aborted) return;
  timer = setTimeout(poll, document.hidden ? HIDDEN_POLL_MS : POLL_MS);
  draw();
}

async function enter(secret, whenRefused) {
  try {
    await signIn(secret);
    showSignIn(false);
  } catch (failure) {
    if (!isSignedIn()) showSignIn(true, failure.code === 'unauthorized' ? whenRefused : sentence(failure.message));
  }
  poll();
}

function navigate() {
  const code = /^#code=(\w+)/.exec(location.hash)?.[1];
  if (!code) return poll();
  history.replaceState(null, '', linkTo(''));
  return enter(code, 'That link has been used, or is too old.');
}

function setTheme(theme) {
  localStorage.setItem('easyredis theme', theme);
  document.documentElement.dataset.theme = theme;
  byId('theme').textContent = `Theme: ${theme}`;
}

let isDrawDue = false;
window.addEventListener('redraw', () => {
  if (isDrawDue) return;
  isDrawDue = true;
  requestAnimationFrame(() => {
    isDrawDue = false;
    draw();
  });
});
window.addEventListener('refresh', poll);
window.addEventListener('hashchange', navigate);
document.addEventListener('visibilitychange', () => document.hidden || poll());
byId('sign-out').onclick = () => showSignIn(true);
byId('theme').onclick = () => setTheme(THEMES[THEMES.indexOf(document.documentElement.dataset.theme) + 1] ?? THEMES[0]);
byId('sign-in').onsubmit = (event) => {
  event.preventDefault();
  enter(byId('token').value.trim(), 'That is not the API token.');
  byId('token').value = '';
};

setTheme(localStorage.getItem('easyredis theme') ?? THEMES[0]);
navigate();
