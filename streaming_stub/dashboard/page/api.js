// The server, and this browser's session with it. Paths are relative, so that a proxy may put them under a prefix.

const PATIENCE_MS = 8000;
const KEY_NAME = `easyredis session ${location.pathname}`;

// `code` is one of the API's, or 'away' when the server itself did not answer.
export class Failure extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

async function request(path, { credential = localStorage.getItem(KEY_NAME), signal, ...options }) {
  const signals = [AbortSignal.timeout(PATIENCE_MS), signal].filter(Boolean);
  let error;
  try {
    const response = await fetch(`dashboard/${path}`, {
      ...options, headers: { Authorization: `Bearer ${credential}` }, signal: AbortSignal.any(signals),
    });
    if (response.ok) return await response.blob();
    error = (await response.json()).error;
  } catch {
    // No reply, or a proxy's own page.
  }
  throw new Failure(error?.code ?? 'away', error?.message ?? 'the server does not answer');
}

const post = async (path, options) => JSON.parse(await (await request(path, { method: 'POST', ...options })).text());

export const call = (role, params = {}, signal = undefined) => post(`call/${role}`, {
  body: JSON.stringify(params), signal,
});

// The picture is empty when the channel has none.
export const fetchSnapshot = (serial, channel) => request(`snapshot?${new URLSearchParams({ serial, channel })}`, {});

export const isSignedIn = () => localStorage.getItem(KEY_NAME) !== null;
export const signOut = () => localStorage.removeItem(KEY_NAME);

// `secret` is the API token or the code of a link. Only the key that it buys is kept.
export async function signIn(secret) {
  // A header is bytes, and the token may be any UTF-8.
  const credential = String.fromCharCode(...new TextEncoder().encode(secret));
  localStorage.setItem(KEY_NAME, (await post('session', { credential })).key);
}
