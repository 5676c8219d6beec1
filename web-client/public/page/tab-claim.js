// Which of a guest's tabs should take the seat: the one that claimed it last.

/** @param {string} game */
export function createTabClaim(game) {
  const channel = new BroadcastChannel(`ringside.${game}`);
  let isSuperseded = false;
  channel.onmessage = () => (isSuperseded = true);
  return {
    claim() {
      isSuperseded = false;
      channel.postMessage(null);
    },
    isSuperseded: () => isSuperseded,
  };
}
