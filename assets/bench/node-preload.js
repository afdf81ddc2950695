// `flamereport bench` loads this into every Node process of a command, through NODE_OPTIONS, which before Node 22.15
// may not hold --cpu-prof. It leaves a .cpuprofile for each thread in the directory FLAMEREPORT_PROFILES.
"use strict";

const PACKAGE_MANAGER = /(^|\/)(npm|npx|yarn|yarnpkg|pnpm|pnpx|corepack)(-cli|-[\d.]+)?(\.[cm]?js)?$/;
const INTERVAL_US = 400;
const threads = require("worker_threads");

/**
 * Node's own flags also save the profile of a worker that is terminated, which a script in it could not.
 * @param {string} directory
 */
function profileWorkers(directory) {
  const flags = ["--cpu-prof", `--cpu-prof-dir=${directory}`, `--cpu-prof-interval=${INTERVAL_US}`];
  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [script, options], subclass) {
      /** @type {string[]} */
      const own = options?.execArgv ?? process.execArgv;
      /** @param {string[]} execArgv */
      const start = (execArgv) =>
        Reflect.construct(Worker, [script, { ...options, execArgv: [...execArgv, ...flags] }], subclass);
      try {
        return start(own);
      } catch (error) {
        // A worker refuses the flags that hold for the whole process, and the message lists them.
        const { code, message } = /** @type {{code: string, message: string}} */ (error);
        if (code !== "ERR_WORKER_INVALID_EXEC_ARGV" || options?.execArgv) throw error;
        return start(own.filter((flag) => !message.split(/[:,] /).includes(flag)));
      }
    },
  });
  require("module").syncBuiltinESMExports();
}

/** @param {string} directory */
function profileMainThread(directory) {
  const { writeFileSync } = require("fs");
  const session = new (require("inspector").Session)();
  const save = () =>
    session.post("Profiler.stop", (error, result) => {
      if (!error) writeFileSync(`${directory}/main-${process.pid}.cpuprofile`, JSON.stringify(result.profile));
    });
  process.on("exit", save);

  // A script ends its server with a signal. Listening waits for the event loop, since until that turns a listener
  // would only keep the signal from working.
  setImmediate(() => {
    for (const signal of ["SIGINT", "SIGTERM"]) {
      process.prependListener(/** @type {"SIGINT"} */ (signal), function onSignal() {
        save();
        process.removeListener(signal, onSignal);
        if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
      });
    }
  }).unref();

  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.setSamplingInterval", { interval: INTERVAL_US });
  session.post("Profiler.start");
}

const directory = process.env.FLAMEREPORT_PROFILES;
// The test runner has no inspector when it only starts a process for each file.
const startsTests = process.execArgv.includes("--test") && !/test-isolation[= ]none/.test(process.execArgv.join(" "));
if (directory && threads.isMainThread && !startsTests && !PACKAGE_MANAGER.test(process.argv[1] ?? "")) {
  profileWorkers(directory);
  profileMainThread(directory);
}
