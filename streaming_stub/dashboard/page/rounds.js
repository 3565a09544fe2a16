// Flash rounds, and the codes that they have left.

import { call } from './api.js';
import { h } from './dom.js';
import { count, moment } from './format.js';
import { Pager, badge, bar, card, known, table } from './parts.js';

const PAGE_ROWS = 20;
const TONES = { open: 'good', loading: 'warn' };
const pager = new Pager();

function stock(round) {
  const all = round.codes + round.reserved_codes;
  const left = round.codes_left + round.reserved_codes_left;
  const title = `${count(round.codes_left)} general and ${count(round.reserved_codes_left)} reserved`;
  return h('div.gauge', { title },
    bar(round.state === 'open' ? 'accent' : 'plain', all, round.codes_left, round.reserved_codes_left),
    h('span', `${count(left)} of ${count(all)}`));
}

function state(round) {
  if (round.state === 'open' && round.codes_left + round.reserved_codes_left === 0) return badge('warn', 'Sold out');
  return badge(TONES[round.state] ?? 'plain', round.state[0].toUpperCase() + round.state.slice(1));
}

const total = (field) => ({ counts }) => count(counts.reduce((sum, rank) => sum + rank[field], 0));

export const roundTable = (rounds, whenEmpty, moreColumns = []) => table(rounds, ({ round }) => round, [
  ['Round', ({ round }) => round], ['State', state], ['Codes left', stock, '.fill'], ...moreColumns,
], whenEmpty);

async function readPage(params, fleet, signal) {
  const { trail, cursor } = pager.place();
  return { trail, ...await call('ListRounds', { cursor, limit: PAGE_ROWS }, signal) };
}

export const roundsView = {
  title: 'Rounds',
  sources: { page: readPage },
  draw: ({ page }) => card('rounds', 'Rounds', null, known(page, () => [
    roundTable(page.rounds, 'No round has been made.', [
      ['Winners', total('accounts_won'), '.number.wide'],
      ['Visits', total('visits'), '.number.wide'],
      ['Opens', (round) => moment(round.opens_at), '.number.wide'],
      ['Closes', (round) => moment(round.closes_at), '.number.wide'],
    ]),
    pager.controls(page),
  ])),
};
