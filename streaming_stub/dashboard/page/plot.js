// A small plot of the last minutes, with a read-out that follows the pointer.

import { h, redraw } from './dom.js';
import { moment } from './format.js';
import { card } from './parts.js';

const LEAST_SPAN_MS = 60000;
// Of the drawing, which is stretched to its box.
const SIZE = 1000;

// When the pointer is over any plot: how far along. They all mark the same moment.
let pointer = null;

function point(event) {
  const { left, width } = event.currentTarget.getBoundingClientRect();
  pointer = event.type === 'pointerleave' ? null : (event.clientX - left) / width;
  redraw();
}

function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 8, 10].find((step) => step * power >= value);
}

// The stretches in which `field` has a value, so that what was not measured stays blank.
function runsOf(samples, field) {
  const runs = [[]];
  for (const sample of samples) {
    if (sample[field] === undefined) runs.push([]);
    else runs.at(-1).push(sample);
  }
  return runs.filter((run) => run.length > 0);
}

// A sample has `at`, and may have each line's `field`. A line also has a `name` and a `tone`; the first is filled.
export function plotCard(id, title, samples, lines, format) {
  const end = samples.at(-1)?.at ?? Date.now();
  const span = Math.max(LEAST_SPAN_MS, end - (samples[0]?.at ?? end));
  const top = roundUp(Math.max(1, ...samples.flatMap((sample) => lines.map(({ field }) => sample[field] ?? 0))));
  const x = ({ at }) => SIZE * (1 - (end - at) / span);
  const y = (value) => SIZE * (1 - value / top);
  const marked = pointer !== null && samples.find((sample) => x(sample) >= SIZE * pointer);
  const shown = marked || samples.at(-1);

  const shapes = lines.map(({ field, tone }, index) => runsOf(samples, field).map((run) => {
    const path = `M${run.map((sample) => `${x(sample).toFixed(1)},${y(sample[field]).toFixed(1)}`).join('L')}h0`;
    return [index === 0 && h(`path.area.${tone}`, { d: `${path}V${SIZE}H${x(run[0]).toFixed(1)}z` }),
      h(`path.${tone}`, { d: path })];
  }));
  const legend = lines.map(({ field, name, tone }) => h('span.legend', h(`i.${tone}`), `${name} `,
    h('b', shown?.[field] === undefined ? '–' : format(shown[field]))));
  return card(id, title, legend, h('div.plot',
    h('div.scale', [top, top / 2].map((value) => h('span', format(value))), h('span', '0')),
    h('svg', {
      viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: 'none', role: 'img', 'aria-label': title,
      onpointermove: point, onpointerleave: point,
    },
    [0, SIZE / 2, SIZE].map((level) => h('line', { x2: SIZE, y1: level, y2: level })), shapes.reverse(),
    marked && h('line.mark', { x1: x(marked), x2: x(marked), y2: SIZE })),
    h('div.times', h('span', moment(end - span)), h('b', marked && moment(marked.at)), h('span', moment(end)))));
}
