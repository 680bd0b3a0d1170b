/**
 * How long to wait for one of a host's addresses before trying the next. Node gives up on each but the last after
 * 250 ms, which is less than a round trip between continents. This also leaves time for a lost first packet.
 */
export const ADDRESS_ATTEMPT_MS = 1500;

/** The same as an option of `net.connect`, for where the process is not ours to configure. */
export const PATIENT_CONNECT = { autoSelectFamilyAttemptTimeout: ADDRESS_ATTEMPT_MS };
