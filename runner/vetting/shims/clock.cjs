// Cuts Node's long timers short in a trial. Whenever the process has nothing else to wait for,
// its clock jumps to the next timer, so timers keep their order and time-outs let the work finish.
'use strict';
const timers = require('timers');
const promises = require('timers/promises');
const { promisify } = require('util');

const SHORTEST = 2, AFTER_WORK = 100, PER_CONTACT = 20, BESIDE_INPUT = 500, PATIENCE = 3000;
const TICK = 20;
const LISTENING = /^(Timeout|TTYWrap|PipeWrap|TCPServerWrap|PipeServerWrap|UDPWrap|FSEventWrap)$/;
const real = { ...timers, Date, now: performance.now.bind(performance) };
const pending = new Map();
let ahead = 0, contacts = 0, worked = true, ticker = null, quiet = 0, waited = 0;

const now = () => real.now() + ahead;

function watch(start) {
  return Object.assign(function (callback, delay, ...given) {
    if (typeof callback !== 'function' || !(delay > SHORTEST && delay < 2 ** 31)) {
      return start(callback, delay, ...given);
    }
    const arm = () => {
      pending.set(timer, { due: now() + Number(delay), fire });
      quiet = waited = real.now();
      ticker ??= real.setTimeout(tick, SHORTEST).unref();
    };
    const fire = () => {
      if (start === real.setInterval) arm();
      else pending.delete(timer);
      callback.apply(timer, given);
    };
    const timer = start(fire, delay);
    const refresh = timer.refresh;
    timer.refresh = () => (arm(), refresh.call(timer));
    arm();
    return timer;
  }, { [promisify.custom]: start === real.setTimeout ? sleep : undefined });
}

function tick() {
  for (const timer of pending.keys()) if (timer._destroyed) pending.delete(timer);
  ticker = null;
  if (!pending.size) return;
  const active = process.getActiveResourcesInfo();
  const busy = active.some((kind) => !LISTENING.test(kind));
  if (busy) [quiet, worked] = [real.now(), true];
  const serving = active.some((kind) => /Server/.test(kind)) || reading();
  // A countdown hardly waits. A poller waits ever longer, so that it becomes no flood.
  const pause = Math.max(worked ? AFTER_WORK + PER_CONTACT * contacts : 0, serving * BESIDE_INPUT);
  const ready = real.now() - quiet >= pause || real.now() - waited >= PATIENCE + pause;
  // A timer that keeps no process alive is mostly a library's time-out.
  const wanted = ready && [...pending.keys()].some((timer) => serving || timer.hasRef());
  ticker = real.setTimeout(tick, wanted ? 1 : TICK).unref();
  if (wanted) jump();
}

function jump() {
  const [timer, { due, fire }] = [...pending].reduce((a, b) => (b[1].due < a[1].due ? b : a));
  ahead += Math.max(0, due - now());
  worked = false;
  quiet = waited = real.now();
  if (timer._repeat) timer.refresh();
  else real.clearTimeout(timer);
  fire();
}

function reading() {
  return process._getActiveHandles().some((stream) => stream.fd === 0 && stream._handle?.reading);
}

function sleep(delay, value, options) {
  if (options?.signal) return real.sleep(delay, value, options);
  return new Promise((resolve) => {
    const timer = timers.setTimeout(resolve, delay, value);
    if (options?.ref === false) timer.unref();
  });
}

function count(owner, name, isContact) {
  owner[name] = new Proxy(owner[name], {
    apply(call, self, given) {
      worked = true;
      contacts += isContact;
      return Reflect.apply(call, self, given);
    },
  });
}

if (process.getActiveResourcesInfo) {
  real.sleep = promises.setTimeout;
  globalThis.setTimeout = timers.setTimeout = watch(real.setTimeout);
  globalThis.setInterval = timers.setInterval = watch(real.setInterval);
  promises.setTimeout = sleep;
  promises.scheduler.wait = (delay, options) => sleep(delay, undefined, options);
  const realDate = Date.now;
  Date.now = () => realDate() + Math.ceil(ahead);
  globalThis.Date = new Proxy(Date, {
    construct: (type, given, as) => Reflect.construct(type, given.length ? given : [Date.now()], as),
  });
  Date.prototype.constructor = globalThis.Date;
  performance.now = now;
  const children = require('child_process');
  count(require('net').Socket.prototype, 'connect', true);
  count(children.ChildProcess.prototype, 'spawn', true);
  for (const name of ['execSync', 'execFileSync', 'spawnSync']) count(children, name, true);
  if (globalThis.fetch) count(globalThis, 'fetch', true);
  for (const name of ['writeFileSync', 'readFileSync']) count(require('fs'), name, false);
}
