// How the site's open tabs work together. Where the browser forbids it, each tab is on its own.

const TURN_PATIENCE_MS = 3_000;

/** Calls `onMessage` with what other tabs post, and returns the function that posts to them. */
export function joinTabs(onMessage) {
  try {
    const channel = new BroadcastChannel("whyso");
    channel.onmessage = ({ data }) => onMessage(data);
    return (message) => channel.postMessage(message);
  } catch {
    return () => {}; // Firefox throws where cookies are blocked
  }
}

/** Runs `act` while no other tab is running its own, or after a short wait anyway. */
export async function inTurn(act) {
  const release = await new Promise((onTurn, onRefusal) => {
    const holdUntilReleased = () => new Promise(onTurn);
    navigator.locks.request("whyso", { signal: AbortSignal.timeout(TURN_PATIENCE_MS) }, holdUntilReleased).catch(onRefusal);
  }).catch(() => null); // there are no locks without HTTPS, or where cookies are blocked
  try {
    return await act();
  } finally {
    release?.();
  }
}
