// The videos of the latest matches, each under its match's id, in IndexedDB.

/** A three-round fight can take 40 MB. */
const KEPT = 5;

/** @typedef {{ match: string, video: Blob, savedAtMs: number }} Recording */

/** @type {Recording | null} Serves the latest one while it is being written, and where storage is blocked or full. */
let latest = null;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function answer(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Answers undefined where storage is refused. @template T @param {(store: IDBObjectStore) => Promise<T>} use */
async function withStore(use) {
  let database;
  try {
    const opening = indexedDB.open('ringside', 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore('recordings', { keyPath: 'match' });
    database = await answer(opening);
    return await use(database.transaction('recordings', 'readwrite').objectStore('recordings'));
  } catch {
    return undefined;
  } finally {
    database?.close();
  }
}

/** @param {string} match @param {Blob} video */
export async function saveRecording(match, video) {
  const recording = (latest = { match, video, savedAtMs: Date.now() });
  await withStore(async store => {
    /** @type {Recording[]} */
    const earlier = await answer(store.getAll());
    for (const old of earlier.sort((a, b) => b.savedAtMs - a.savedAtMs).slice(KEPT - 1)) store.delete(old.match);
    await answer(store.put(recording));
  });
}

/** @param {string} match @returns {Promise<Blob | null>} */
export async function findRecording(match) {
  const recording = latest?.match === match ? latest : await withStore(store => answer(store.get(match)));
  return recording?.video ?? null;
}
