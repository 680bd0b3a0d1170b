/** A machine's clocks, for a `SteadyClock`. */
export function fakeMachine(start = "2027-01-15T12:00:00Z") {
  let [awake, asleep, setTo] = [0, 0, Date.parse(start)];
  return {
    wall: () => setTo + awake + asleep,
    monotonic: () => awake,
    uptime: () => awake + asleep,
    pass(ms) {
      awake += ms;
    },
    sleep(ms) {
      asleep += ms;
    },
    /** Someone sets the time of day. */
    jump(ms) {
      setTo += ms;
    },
  };
}
