// Stands in for a live Node service, with one worker from the start and one more for each line of input.
const { Worker, isMainThread } = require("node:worker_threads");

function serveRequests() { for (const end = Date.now() + 10; Date.now() < end; ); }
function resizeImages() { for (const end = Date.now() + 10; Date.now() < end; ); }

setInterval(isMainThread ? serveRequests : resizeImages, 30);
if (isMainThread) {
  const addWorker = () => new Worker(__filename).on("online", () => console.log("ready"));
  addWorker();
  process.stdin.on("data", addWorker);
  process.stdin.on("end", () => process.exit());
}
