// This node's call rate and latency, from the differences between its running counts.

import { approximate, duration } from './format.js';
import { plotCard } from './plot.js';

const KEPT_MS = 10 * 60000;
// Each sample looks back this far, or a few calls would make a saw of the plot.
const WINDOW_MS = 10000;
const LEAST_STEP_MS = 1000;
// It takes as long as its caller asks it to wait.
const UNTIMED_ROLE = 'ListEvents';

let readings = [];
let samples = [];

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);

function readingOf({ roles }) {
  const timed = roles.filter(({ role }) => role !== UNTIMED_ROLE);
  return {
    tick: performance.now(),
    calls: sum(roles, (role) => role.calls),
    failures: sum(roles.flatMap((role) => role.errors), (error) => error.calls),
    timed: sum(timed, (role) => role.timed_calls),
    buckets: (timed[0]?.durations ?? []).map((bucket, index) => ({
      bound: bucket.up_to_us, calls: sum(timed, (role) => role.durations[index].calls),
    })),
  };
}

// Takes the calls of a bucket to be spread evenly over it. Past the last bucket, gives that one's bound.
function quantile(share, first, last) {
  const rank = share * (last.timed - first.timed);
  if (rank <= 0) return undefined;
  let below = { bound: 0, calls: 0 };
  for (const [index, { bound, calls: all }] of last.buckets.entries()) {
    const calls = all - (first.buckets[index]?.calls ?? 0);
    if (calls >= rank) return below.bound + (bound - below.bound) * (rank - below.calls) / (calls - below.calls);
    below = { bound, calls };
  }
  return below.bound;
}

function add(sample) {
  const at = Date.now();
  samples = [...samples.filter((old) => old.at > at - KEPT_MS && old.at <= at), { at, ...sample }];
}

// The server did not answer, or has begun its counts again.
export function markGap() {
  readings = [];
  add({});
}

// Takes what GetMetrics gave just now.
export function sampleTraffic(metrics) {
  const last = readingOf(metrics);
  if (last.tick - readings.at(-1)?.tick < LEAST_STEP_MS) return;
  if (last.calls < readings.at(-1)?.calls) markGap();
  while (readings.length > 1 && last.tick - readings[0].tick > WINDOW_MS) readings.shift();
  const [first] = readings;
  readings.push(last);
  if (!first) return;
  const rate = (field) => 1000 * (last[field] - first[field]) / (last.tick - first.tick);
  add({
    calls: rate('calls'), failures: rate('failures'),
    median: quantile(0.5, first, last), tail: quantile(0.99, first, last),
  });
}

export const trafficCards = () => [
  plotCard('rate', 'Calls a second at this node', samples, [
    { field: 'calls', name: 'All', tone: 'accent' }, { field: 'failures', name: 'Failed', tone: 'bad' },
  ], approximate),
  plotCard('latency', 'Latency of uncached calls', samples, [
    { field: 'median', name: 'Median', tone: 'accent' }, { field: 'tail', name: '99%', tone: 'warn' },
  ], duration),
];
