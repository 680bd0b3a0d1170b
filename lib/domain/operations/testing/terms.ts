// The routes, limits and times that the model and the store are both given.

export const LEASE = 10;
export const TIMEOUT = 8;
export const TTL = 100;
export const RETENTION = 250;
export const JOB_KEEP = 150;
export const BACKOFF = [5];
export const SEATS = 3;
export const GRANT = 9;
export const PREPAID = [true, false];
/** For the postpaid customer. */
export const CONCURRENCY = [undefined, 3];
/** Unfinished jobs of one customer. */
export const MAX_QUEUED = 2;
export const UNCLAIMED = 120_000;
export const ESTIMATE = 5;
export const ROUTES = {
  order: { price: 2, seats: 1 },
  search: { price: 1, seats: 0, retrySafe: true },
  signup: { price: 3, seats: 0, once: true },
  import: { price: 1, seats: 1, once: true, retrySafe: true },
  report: { price: 2, seats: 1, job: true, retrySafe: true },
  // Without a key, an `sdk` route's calls have a retry count.
  chat: { metered: true, seats: 0, sdk: true, retrySafe: true },
  transcript: { metered: true, seats: 0, sdk: true },
  summary: { metered: true, seats: 1, job: true, retrySafe: true },
};

/** The endings that are successes: what each reports on a priced route, and on a metered one. */
export const REPORTS = {
  success: { charge: null, used: 4 },
  cheap: { charge: 1, used: 1 },
  fraction: { charge: 0.5, used: 0 },
  heavy: { charge: 50, used: 30 },
  cut_by_caller: { charge: null, used: 2 },
  cut_by_backend: { charge: 0, used: 0 },
};

/** In tenths of a unit. It changes from one call to the next, as a config may. */
export const rateOf = ({ name }) => (Number(name.slice(1)) % 2 === 0 ? 3 : 7);
export const priceOf = (call) => ROUTES[call.route].price ?? Math.ceil((ESTIMATE * rateOf(call)) / 10);

/** Bodies 0 and 2 are different requests with one `once` value. */
export const onceOf = ({ route, body }) => (ROUTES[route].once ? `${route} ${body % 2}` : null);
export const requestOf = ({ route, body }) => `${route} ${body}`;

/** Whether a caller without a key is there for its answer, or for the start of it. */
export const getsAnswer = ({ call, hungUp }, ending) =>
  call.retryCount !== undefined && !hungUp && ending !== "dropped";
